#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace wg::cli {

struct Invocation {
    const Command* command = nullptr;  // null where `text` is the whole answer, as for --help
    Arguments arguments;
    std::string text;
};

// `words` is the command line without the program's name.
Result<Invocation> parse_command_line(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace wg::cli
