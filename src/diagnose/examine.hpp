#pragma once

#include "query/machine.hpp"

namespace wg {

// All that every source can tell, with the evidence that a diagnosis needs. The machine's inventory fits it.
Result<Snapshot> examine(Machine& machine);

}  // namespace wg
