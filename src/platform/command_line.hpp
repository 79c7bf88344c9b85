#pragma once

#include <string>
#include <vector>

// Windows gives a program one line of text, and each program splits it into arguments.
namespace wg::platform {

// The line that the C runtime splits into these words. The first is the program.
std::string join_command_line(const std::vector<std::string>& words);

}  // namespace wg::platform
