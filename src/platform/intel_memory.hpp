#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace wg::platform {

struct MemoryRegion {
    bool on_device = false;  // else it is the host's memory
    std::uint64_t size = 0;
    std::uint64_t used = 0;  // 0 also where the driver does not tell
};

enum class IntelDriver { i915, xe };

// Opens the render node, which wakes the GPU.
Result<std::vector<MemoryRegion>> query_memory_regions(const std::string& render_node, IntelDriver driver);

}  // namespace wg::platform
