#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"
#include "select/selection.hpp"

// Whether each device is what a selection asks for, and why not. Pure.
namespace wg::select {

// Best first.
enum class Match : std::uint8_t { yes, not_now, cannot_tell, never };

struct Candidate {
    const Device* device = nullptr;
    Match match = Match::yes;
    std::string reason;                  // printable
    std::size_t jobs = 0;                // the reservations of others on it
    std::optional<std::int64_t> memory;  // what the selection asks for here, without a context
    std::int64_t allocated = 0;          // what the process holds here already
    // What it can give toward a total memory, now and once others have left it.
    std::int64_t room = 0;
    std::int64_t room_when_idle = 0;
    std::optional<Value> order_value;  // of the key that the selection orders by
    std::string warning;               // for a rank that gets it
};

// A candidate for each thing that a program can run on: a GPU, or each partition of a divided one. It fails
// only for a name that is an index, an address or a UUID, and that no one device has.
Result<std::vector<Candidate>> judge(const Selection& selection, const Inventory& inventory,
                                     const Snapshot& snapshot);

// Whether a process that holds `allocated` there, its context included, can bring its memory up to `memory`.
bool has_room(const Device& device, std::int64_t memory, std::int64_t allocated);

// The key that an API tells of each device that it offers. Nothing for one that need not be asked.
std::optional<Key> key_that_shows(Source api);

}  // namespace wg::select
