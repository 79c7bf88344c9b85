#pragma once

#include <string>

#include "base/result.hpp"

namespace wg::platform {

// Starts a process that keeps `file` open until this process ends, through any exec, and then removes `name`
// from `folder`. A descriptor that the command inherited would not do: it may close it, or leave it to a
// daemon.
Result<> start_keeper(int file, int folder, const std::string& name);

}  // namespace wg::platform
