#include "platform/windows/system.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"

namespace wg::platform {

std::wstring widen(std::string_view utf8) {
    const int size = static_cast<int>(utf8.size());
    std::wstring wide(utf8.size(), L'\0');
    wide.resize(::MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size));
    return wide;
}

std::string narrow(std::wstring_view utf16) {
    std::string text(3 * utf16.size(), '\0');
    text.resize(::WideCharToMultiByte(CP_UTF8, 0, utf16.data(), static_cast<int>(utf16.size()), text.data(),
                                      static_cast<int>(text.size()), nullptr, nullptr));
    return text;
}

std::wstring native_path(std::string_view path) {
    std::wstring wide = widen(path);
    std::ranges::replace(wide, L'/', L'\\');
    return wide;
}

std::string error_text(DWORD error) {
    std::array<wchar_t, 512> buffer{};
    const DWORD length = ::FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
        error, 0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
    std::string text(trim(narrow({buffer.data(), length})));
    if (text.ends_with('.')) text.pop_back();
    return text.empty() ? wg::format("error {:#x}", error) : text;
}

std::string module_path(HMODULE module) {
    constexpr DWORD longest_path = 32768;
    std::wstring path(longest_path, L'\0');
    path.resize(::GetModuleFileNameW(module, path.data(), longest_path));
    return narrow(path);
}

std::string system_folder() {
    std::array<wchar_t, MAX_PATH> path{};
    ::GetSystemDirectoryW(path.data(), MAX_PATH);
    return narrow(path.data());
}

Ticks ticks_of(FILETIME time) { return Ticks(std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime); }

DWORD milliseconds_until(std::chrono::steady_clock::time_point deadline) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    return static_cast<DWORD>(std::clamp<std::int64_t>(left.count(), 0, INFINITE - 1));
}

}  // namespace wg::platform
