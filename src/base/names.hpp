#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace wg {

// For an enumeration whose names stand in an array, in the order of its values.
template <typename Enum, std::size_t count>
std::optional<Enum> find_by_name(const std::string_view (&names)[count], std::string_view name) {
    for (std::size_t i = 0; i < count; ++i) {
        if (names[i] == name) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

}  // namespace wg
