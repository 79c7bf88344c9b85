#include "platform/host_memory.hpp"

namespace wg::platform {

Result<HostMemory> host_memory(const std::string& sysroot) { return read_meminfo(sysroot); }

}  // namespace wg::platform
