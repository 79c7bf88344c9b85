#pragma once

#include <windows.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

// What all the Windows code needs: text in both encodings, errors, and handles.
namespace wg::platform {

std::wstring widen(std::string_view utf8);
std::string narrow(std::wstring_view utf16);
// With backslashes, which some functions insist on.
std::wstring native_path(std::string_view path);

std::string error_text(DWORD error);
// Of the program, for a null `module`.
std::string module_path(HMODULE module);
std::string system_folder();

using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
Ticks ticks_of(FILETIME time);
// For the functions that wait.
DWORD milliseconds_until(std::chrono::steady_clock::time_point deadline);

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

// Empty for either of the two values that stand for a failure.
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

}  // namespace wg::platform
