#include "platform/entry.hpp"

namespace wg::platform {

std::vector<std::string> start_program(int count, char** arguments) {
    return {arguments + 1, arguments + count};
}

}  // namespace wg::platform
