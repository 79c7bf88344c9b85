#pragma once

#include <fmt/core.h>

#include <string>

namespace wg {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with its machinery compiled once and not in every file that uses it.
template <typename... Args>
std::string format(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
    return format_erased(pattern, fmt::make_format_args(arguments...));
}

}  // namespace wg
