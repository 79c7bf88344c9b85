#include "platform/imports.hpp"

namespace wg::platform {

// It is asked only about GCC's offloading, which Windows does not have.
bool program_imports(const Library& /*owner*/, std::string_view /*function*/) { return false; }

}  // namespace wg::platform
