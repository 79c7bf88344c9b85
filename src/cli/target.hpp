#pragma once

#include "cli/command.hpp"
#include "query/machine.hpp"

// The machine that a command is about, by the common options.
namespace wg::cli {

Result<Settings> settings_from(const Arguments& arguments);

// Opens the machine and gives it to `answer`. The answer does not wait for the drivers to shut down.
Outcome with_machine(const Arguments& arguments,
                     Outcome (*answer)(Machine& machine, const Arguments& arguments));

}  // namespace wg::cli
