#pragma once

namespace wg::platform {

// While one exists, a request to cancel this thread waits. Acted on inside the C API, it would end the
// program.
class CancellationDelay {
public:
    CancellationDelay();
    CancellationDelay(const CancellationDelay&) = delete;
    CancellationDelay& operator=(const CancellationDelay&) = delete;
    ~CancellationDelay();

private:
    [[maybe_unused]] int earlier_state_ = 0;
};

}  // namespace wg::platform
