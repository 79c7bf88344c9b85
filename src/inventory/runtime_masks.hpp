#pragma once

#include <vector>

#include "model/device.hpp"

// The masks of the runtimes that count a GPU's partitions as devices of their own.
namespace wg {

// Sets `visible` and `hip.index` of AMD's GPUs.
void apply_amd_masks(std::vector<Device>& devices, const Snapshot& snapshot);
// Sets `visible` and `level_zero.index` of Intel's.
void apply_level_zero_mask(std::vector<Device>& devices, const Snapshot& snapshot);

}  // namespace wg
