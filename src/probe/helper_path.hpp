#pragma once

#include <string>

#include "base/result.hpp"

namespace wg {

// In WHICHGPU_HELPER, beside the library or the program, at the install path, then on PATH.
Result<std::string> find_helper();

// The advice that ends every error about a helper that cannot be had.
extern const char* const helper_advice;

}  // namespace wg
