#include "support/memory.hpp"

#include <fstream>

#include "support/call.hpp"

namespace fake {

void hold_memory(const Node& device, std::int64_t bytes) {
    append_line(machine()["ledger"].text,
                std::to_string(process_id()) + " " + device["uuid"].text + " " + std::to_string(bytes));
}

std::map<int, std::int64_t> memory_holders(const Node& device) {
    std::map<int, std::int64_t> holders;
    std::ifstream ledger(machine()["ledger"].text);
    int pid = 0;
    std::string uuid;
    std::int64_t bytes = 0;
    while (ledger >> pid >> uuid >> bytes) {
        if (uuid == device["uuid"].text) holders[pid] = bytes;
    }
    std::erase_if(holders,
                  [](const auto& holder) { return holder.second == 0 || !is_running(holder.first); });
    return holders;
}

std::int64_t used_memory(const Node& device) {
    std::int64_t used = device["memory"]["used"].number;
    for (const auto& [pid, bytes] : memory_holders(device)) used += bytes;
    return used;
}

std::int64_t free_memory(const Node& device) {
    return device["memory"]["total"].number - device["memory"]["reserved"].number - used_memory(device);
}

}  // namespace fake
