#pragma once

#include "model/device.hpp"
#include "model/snapshot.hpp"

namespace wg {

// Pure: a live machine and its recording go through the same steps, and give the same answers.
Inventory build_inventory(const Snapshot& snapshot);

}  // namespace wg
