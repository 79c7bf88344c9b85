#include "platform/terminal.hpp"

#include <cstdio>

#include "platform/windows/system.hpp"

namespace wg::platform {
namespace {

HANDLE handle_of(Stream stream) {
    return ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

}  // namespace

std::optional<int> terminal_width(Stream stream) {
    CONSOLE_SCREEN_BUFFER_INFO console{};
    if (!::GetConsoleScreenBufferInfo(handle_of(stream), &console)) return std::nullopt;
    return console.srWindow.Right - console.srWindow.Left + 1;
}

// A console reads bytes in its code page, which is the user's to choose, so it is given UTF-16.
void write_text(Stream stream, std::string_view text) {
    DWORD ignored = 0;
    if (::GetConsoleMode(handle_of(stream), &ignored)) {
        const std::wstring wide = widen(text);
        ::WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()), &ignored, nullptr);
    } else if (stream == Stream::output) {
        std::fwrite(text.data(), 1, text.size(), stdout);
    } else {
        // This C runtime buffers standard error too, unless it is a console.
        std::fwrite(text.data(), 1, text.size(), stderr);
        std::fflush(stderr);
    }
}

}  // namespace wg::platform
