#pragma once

#include <string>
#include <string_view>

#include "query/machine.hpp"

namespace wg {

// The device that any DEVICE spelling names, with `question` answered for it.
Result<const Device*> find_device(Machine& machine, std::string_view spelling, Question question);

// The value of the variable for "$NAME", and any other text as it is.
Result<std::string> expand_variable(std::string_view spelling);

}  // namespace wg
