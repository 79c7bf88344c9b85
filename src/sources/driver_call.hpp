#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"
#include "platform/library.hpp"

namespace wg {

// What a call gives in place of the driver's own code when the library lacks the function.
constexpr int function_missing = -9999;

// A function of a driver's library. Calling one that is missing is just another error.
template <typename Signature>
class DriverCall;

template <typename... Parameters>
class DriverCall<int(Parameters...)> {
public:
    using Function = int(Parameters...);

    DriverCall(const platform::Library& library, const char* name)
        : name_(name), function_(library.function<Function>(name)) {}

    int operator()(Parameters... arguments) const {
        return function_ ? function_(arguments...) : function_missing;
    }
    explicit operator bool() const { return function_ != nullptr; }
    [[nodiscard]] const char* name() const { return name_; }

private:
    const char* name_;
    Function* function_;
};

// The text that a driver wrote into a buffer, whether or not it ended it.
template <std::size_t size>
std::string text_in(const std::array<char, size>& buffer) {
    const auto length =
        static_cast<std::size_t>(std::find(buffer.begin(), buffer.end(), '\0') - buffer.begin());
    return std::string(trim({buffer.data(), length}));
}

}  // namespace wg
