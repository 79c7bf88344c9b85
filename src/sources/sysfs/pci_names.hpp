#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace wg::sysfs {

// Names from the system's pci.ids, which is read only if one is asked for.
class PciNames {
public:
    // "NVIDIA GH100 [H100 SXM5 80GB]", or "NVIDIA device 2941" for a chip newer than the list.
    const std::string& name_of(std::uint32_t vendor, std::uint32_t device);

private:
    std::optional<std::string> catalogue_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> found_;
};

}  // namespace wg::sysfs
