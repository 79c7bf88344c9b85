#include "platform/cancellation.hpp"

#include <pthread.h>

namespace wg::platform {

CancellationDelay::CancellationDelay() { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_state_); }

CancellationDelay::~CancellationDelay() { ::pthread_setcancelstate(earlier_state_, &earlier_state_); }

}  // namespace wg::platform
