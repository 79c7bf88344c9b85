#include "platform/become.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/text.hpp"
#include "platform/posix/descriptor.hpp"

namespace wg::platform {

CommandEnd become_command(const std::vector<std::string>& words, const EnvironmentChanges& changes) {
    for (const auto& [name, value] : changes) {
        if (value) {
            ::setenv(name.c_str(), value->c_str(), 1);
        } else {
            ::unsetenv(name.c_str());
        }
    }
    std::vector<std::string> arguments = words;
    std::vector<char*> pointers(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
    ::execvp(words.front().c_str(), pointers.data());
    const int error = errno;
    return {error == ENOENT ? 127 : 126,
            wg::format("cannot run '{}': {}", printable(words.front()), error_text(error))};
}

}  // namespace wg::platform
