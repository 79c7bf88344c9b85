#include "base/text.hpp"
#include "platform/child.hpp"

namespace wg::platform {

std::optional<std::string> ParentChannel::read_line() {
    while (!contains(unread_, "\n")) {
        if (!receive()) return std::nullopt;
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

}  // namespace wg::platform
