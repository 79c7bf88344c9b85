#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace wg {

// Without the names of the host, users and processes, also where they are part of a path. `own_names` are
// further ones to hide, such as that of the user who asks.
Snapshot anonymous(Snapshot snapshot, const std::vector<std::string>& own_names);

}  // namespace wg
