#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.hpp"

namespace wg::platform {

struct HostMemory {
    std::int64_t total = 0;
    std::optional<std::int64_t> available;
};

// The whole machine's, whatever limits this process has.
Result<HostMemory> host_memory(const std::string& sysroot);
// From the /proc/meminfo under `sysroot`.
Result<HostMemory> read_meminfo(const std::string& sysroot);

}  // namespace wg::platform
