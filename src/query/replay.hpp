#pragma once

#include "model/snapshot.hpp"
#include "query/settings.hpp"

namespace wg {

// The machine that the files of `settings.from` describe.
Result<Snapshot> load_replay(const Settings& settings);

}  // namespace wg
