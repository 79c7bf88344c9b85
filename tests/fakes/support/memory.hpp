#pragma once

#include <cstdint>
#include <map>

#include "support/description.hpp"

// What processes allocate through a fake goes into a ledger file, so that every fake in every process sees
// it. `device` is any node with a "uuid" and a "memory".
namespace fake {

// Records all that this process now holds on the device.
void hold_memory(const Node& device, std::int64_t bytes);
// By pid, for the processes that still run.
std::map<int, std::int64_t> memory_holders(const Node& device);

// The description's "used", and what the ledger adds to it.
std::int64_t used_memory(const Node& device);
// Below zero when more is held than there is.
std::int64_t free_memory(const Node& device);

}  // namespace fake
