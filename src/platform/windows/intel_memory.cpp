#include "platform/intel_memory.hpp"

namespace wg::platform {

Result<std::vector<MemoryRegion>> query_memory_regions(const std::string& render_node, IntelDriver) {
    return fail(Failure::system, "cannot open {}: render nodes exist on Linux only", render_node);
}

}  // namespace wg::platform
