#pragma once

#include <string>
#include <vector>

namespace wg::vulkan {

// The manifest files of the drivers that Vulkan's loader would use, in its order.
std::vector<std::string> find_manifests();

}  // namespace wg::vulkan
