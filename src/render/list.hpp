#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"
#include "render/table.hpp"

namespace wg {

// The GPUs, and with `all` the other devices too. With no GPU, the CPU devices stand in.
std::vector<const Device*> listed_devices(const Inventory& inventory, bool all);

std::vector<Column> list_columns();
Row list_row(const Device& device);

// The table, its notes and the host's memory.
std::string render_list(const Inventory& inventory, bool all, const Style& style);

// "Replayed from a recording of node7, made 3 min ago; not this machine now."
std::string replay_notice(const Inventory& inventory);

}  // namespace wg
