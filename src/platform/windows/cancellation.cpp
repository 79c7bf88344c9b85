#include "platform/cancellation.hpp"

namespace wg::platform {

// Windows does not cancel threads.
CancellationDelay::CancellationDelay() = default;
CancellationDelay::~CancellationDelay() = default;

}  // namespace wg::platform
