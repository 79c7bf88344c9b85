#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wg::platform {

struct Group {
    std::string name;  // its number, if it has none
    std::int64_t number = 0;
    bool lists_this_user = false;  // in the system's records, which a session reads only at its start
};

// The file's group, if its members may read and write it. Never root's, which nobody should join.
std::optional<Group> group_that_may_use(const std::string& path);

}  // namespace wg::platform
