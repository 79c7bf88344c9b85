#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "model/key.hpp"

namespace wg {

using Triple = std::array<std::int64_t, 3>;
// A version is held as its text.
using Value = std::variant<bool, std::int64_t, double, std::string, Triple>;

// Whether the value has the key's type, and is one that the key can really take.
bool is_possible(Key key, const Value& value);

// As `get` prints it: bytes as an integer, true or false, three numbers with spaces.
std::string bare_text(const Value& value);
// For people: with its unit, and safe for a terminal.
std::string readable_text(Key key, const Value& value);

struct Version {
    int major = 0;
    int minor = 0;
    auto operator<=>(const Version&) const = default;
};

// "9.0", or "9" for the same.
std::optional<Version> parse_version(std::string_view text);
std::string to_text(Version version);

}  // namespace wg
