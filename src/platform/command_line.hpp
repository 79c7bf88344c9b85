#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

// Windows gives a program one line of text, and each program splits it into arguments.
namespace wg::platform {

// The line that the C runtime splits into these words. The first is the program.
std::string join_command_line(const std::vector<std::string>& words);

// The same for a batch file, which cmd reads by other rules. It fails for a word that no quoting keeps safe.
Result<std::string> join_batch_line(const std::vector<std::string>& words);

}  // namespace wg::platform
