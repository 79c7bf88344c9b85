#pragma once

#include <vector>

#include "model/device.hpp"

namespace wg {

// What follows from NVIDIA's sources together: the architecture, and which cards the driver withholds.
void derive_nvidia_facts(std::vector<Device>& devices, const Snapshot& snapshot);

// Sets `visible` and `cuda.index`. Where they depend on an order that only CUDA knows and CUDA was not asked,
// they are unknown. `devices` must be in PCI order.
void apply_cuda_masks(std::vector<Device>& devices, const Snapshot& snapshot);

}  // namespace wg
