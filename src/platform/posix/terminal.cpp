#include "platform/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace wg::platform {

std::optional<int> terminal_width(Stream stream) {
    winsize size{};
    if (::ioctl(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
        return std::nullopt;
    }
    constexpr int serial_console_width = 80;
    return size.ws_col > 0 ? size.ws_col : serial_console_width;
}

void write_text(Stream stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream == Stream::output ? stdout : stderr);
}

}  // namespace wg::platform
