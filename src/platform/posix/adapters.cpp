#include "platform/adapters.hpp"

namespace wg::platform {

Result<std::vector<Adapter>> list_adapters() { return fail(Failure::no_match, "only Windows has DXGI"); }

std::vector<std::string> registered_opencl_drivers() { return {}; }

std::vector<std::string> registered_vulkan_drivers() { return {}; }

}  // namespace wg::platform
