#pragma once

#include <functional>

#include "cli/command.hpp"
#include "query/machine.hpp"

// The machine that a command is about, by the common options.
namespace wg::cli {

Result<Settings> settings_from(const Arguments& arguments);

using HostAnswer = std::function<Outcome(Machine& machine, const Arguments& arguments)>;

// Opens the machine and gives it to `answer`. The answer does not wait for the drivers to shut down.
Outcome with_machine(const Arguments& arguments, const HostAnswer& answer);

}  // namespace wg::cli
