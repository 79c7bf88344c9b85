#pragma once

#include <string>

#include "sources/reader.hpp"

namespace wg::sysfs {

// Adds the sensors that were asked for, from the folder of one PCI device. Reading one wakes a suspended GPU
// on many kernels, so there they stay unknown.
void add_sensors(const std::string& folder, const Request& request, Facts& facts);

}  // namespace wg::sysfs
