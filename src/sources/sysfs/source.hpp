#pragma once

#include "sources/reader.hpp"

// What Linux tells of PCI devices in /sys, and NVIDIA's module in /proc/driver/nvidia.
namespace wg::sysfs {

std::unique_ptr<Reader> open(const std::string& driver);

}  // namespace wg::sysfs
