#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"
#include "render/style.hpp"

namespace wg {

// Every property of the devices and their partitions, with unit and source; then the host and the sources.
std::string render_show(const Inventory& inventory, const std::vector<const Device*>& devices,
                        const Style& style);

// Why another source gives another value than the chosen one. Empty where they agree.
std::string why_different(const Fact& chosen, const Fact& other);

}  // namespace wg
