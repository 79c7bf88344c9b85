#pragma once

#include <string_view>

#include "platform/library.hpp"

namespace wg::platform {

// Whether the program, or a library that it has loaded, is linked to this function of `owner`.
bool program_imports(const Library& owner, std::string_view function);

}  // namespace wg::platform
