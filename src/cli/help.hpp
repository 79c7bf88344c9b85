#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace wg::cli {

// The parser answers these itself, before any command.
constexpr Option help_options[] = {
    {"help", Takes::nothing, "", "Show the help of whichgpu, or of a command", 'h'},
    {"version", Takes::nothing, "", "Show the release"},
};

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

// "get KEY [DEVICE]"
std::string synopsis(const Command& command);
// "-n, --count N"
std::string synopsis(const Option& option);

}  // namespace wg::cli
