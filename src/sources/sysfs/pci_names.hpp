#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace wg::sysfs {

// "NVIDIA GH100 [H100 SXM5 80GB]", or "NVIDIA device 2941" for a chip newer than this text of a pci.ids.
std::string name_in_catalogue(std::string_view catalogue, std::uint32_t vendor, std::uint32_t device);

// Names from the system's pci.ids, which is read only if one is asked for.
class PciNames {
public:
    const std::string& name_of(std::uint32_t vendor, std::uint32_t device);

private:
    std::map<std::uint32_t, std::string> parts_;  // of the file, by vendor
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> found_;
};

}  // namespace wg::sysfs
