#include "platform/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace wg::platform {

std::optional<int> terminal_width(Stream stream) {
    winsize size{};
    if (::ioctl(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
        return std::nullopt;
    }
    constexpr int serial_console_width = 80;
    return size.ws_col > 0 ? size.ws_col : serial_console_width;
}

}  // namespace wg::platform
