#pragma once

#include <string>
#include <tl/expected.hpp>

#include "base/format.hpp"

namespace wg {

// The numbers are the C API's statuses, and the first three are also the command's exit statuses.
enum class Failure {
    no_match = 1,       // the answer is no
    invalid = 2,        // bad usage or input
    unknown = 3,        // the answer needs a value that cannot be had
    system = 4,         // the operating system or a driver refused
    wrong_type = 5,     // a key read through the getter of another type
    too_small = 6,      // the caller's buffer
    out_of_memory = 7,  // on the host or on a GPU
};

struct Error {
    Failure failure;
    std::string message;  // what was asked, what was found and what to do next
};

template <typename T = void>
using Result = tl::expected<T, Error>;

template <typename... Args>
tl::unexpected<Error> fail(Failure failure, fmt::format_string<const Args&...> pattern,
                           const Args&... arguments) {
    return tl::unexpected(Error{failure, format_erased(pattern, fmt::make_format_args(arguments...))});
}

// Passes on the error of a result of another type.
template <typename T>
tl::unexpected<Error> fail(const Result<T>& failed) {
    return tl::unexpected(failed.error());
}

}  // namespace wg
