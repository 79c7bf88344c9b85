#pragma once

#include <cstdint>

#include "model/device.hpp"

namespace wg {

// Fills in the memory figures that follow from others, `memory.available` last.
void derive_memory(Device& device, const Facts& host, const Snapshot& snapshot);

// `memory.available` as it is for a process that has, or has not, paid for its context already.
Fact available_memory(const Device& device, const Facts& host, const Snapshot& snapshot, bool has_context);

// The most that `memory.available` can come to, with nothing in use or reserved.
std::optional<std::int64_t> available_when_idle(const Device& device, const Facts& host);

// `memory.budget`, if it is the one that DXGI gives.
std::optional<std::int64_t> budget_from_windows(const Device& device);

// Intel's kernel drivers can hide what is in use. Every runtime, and Vulkan's budget, goes by the same
// figure.
bool hides_its_use(const Device& device);

// What a context is taken to cost on a card of this size that has not been measured.
std::int64_t estimate_context_cost(std::int64_t total);

}  // namespace wg
