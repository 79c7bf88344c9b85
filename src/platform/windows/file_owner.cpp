#include "platform/file_owner.hpp"

namespace wg::platform {

// GPUs have no device files here.
std::optional<Group> group_that_may_use(const std::string& /*path*/) { return std::nullopt; }

}  // namespace wg::platform
