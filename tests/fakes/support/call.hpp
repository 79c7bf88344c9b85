#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>

#include "support/description.hpp"
#include "support/system.hpp"

namespace fake {

// The fake's name in the log and in faults. Each fake defines it.
std::string driver_name();

constexpr int no_gpu = -1;

// One call into a fake: it is logged, and suffers the faults that the description has for it.
class Call {
public:
    Call(const char* function, int gpu);
    // The code to return in place of doing the work.
    [[nodiscard]] std::optional<int> failure() const { return failure_; }

private:
    void suffer(const Node& fault);

    std::unique_lock<std::recursive_mutex> lock_;
    std::optional<int> failure_;
};

// The hook that every entry point goes through. `gpu` is the place in "gpus" of the device that it is about.
template <typename Body>
int call(const char* function, int gpu, Body body) {
    const Call entered(function, gpu);
    return entered.failure() ? *entered.failure() : static_cast<int>(body());
}

template <typename Body>
int call(const char* function, Body body) {
    return call(function, no_gpu, body);
}

// Results go out through these, which write bytes of all ones under the fault "nonsense". They return 0,
// which is success in every API.
int put_bytes(void* out, const void* bytes, std::size_t size);
// Cuts the text to fit. Nonsense fills the whole buffer, and has no terminator.
int put_text(char* out, std::size_t capacity, const std::string& text);

template <typename T, typename Value>
int put(T* out, const Value& value) {
    const T converted = static_cast<T>(value);
    return put_bytes(static_cast<void*>(out), static_cast<const void*>(&converted), sizeof(T));
}

}  // namespace fake
