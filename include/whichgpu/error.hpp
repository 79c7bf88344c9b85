// The exception of whichgpu's C++ headers.
#ifndef WHICHGPU_ERROR_HPP
#define WHICHGPU_ERROR_HPP

#include <stdexcept>
#include <string>

#include "whichgpu.h"

namespace whichgpu {

class Error : public std::runtime_error {
public:
    Error(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
    // WHICHGPU_NO_MATCH, WHICHGPU_OUT_OF_MEMORY and so on.
    [[nodiscard]] int status() const noexcept { return status_; }

private:
    int status_;
};

namespace detail {

inline void check(int status) {
    if (status != WHICHGPU_OK) throw Error(status, whichgpu_last_error());
}

}  // namespace detail
}  // namespace whichgpu

#endif
