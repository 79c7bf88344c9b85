#pragma once

#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "model/source.hpp"

namespace wg {

enum class Key : std::uint8_t {
#define KEY(identifier, ...) identifier,
#include "model/keys.def"
#undef KEY
};
constexpr std::size_t key_count = static_cast<std::size_t>(Key::host_memory_available) + 1;

enum class Type : std::uint8_t { boolean, integer, real, text, version, triple };
enum class Unit : std::uint8_t { none, bytes, percent, celsius, watts, kilohertz, bytes_per_second };
enum class Presence : std::uint8_t { always, unshown, optional };

enum Trait : std::uint8_t {
    plain = 0,
    inherited = 1,     // a partition has its GPU's value, unless it tells its own
    changes = 2,       // a refresh reads it again
    sensor = 4,        // slow to read, and so read only when asked for
    ordinal = 8,       // it follows from a runtime's numbering, and so depends on the other GPUs
    vendors_own = 16,  // it belongs to its first source, though its name does not say so
    on_request = 32,   // it does not change, and few questions need it, so it is read only when asked for
    amount = 64,       // it tells how much of the device's memory is where
    numbering = 128,   // it is the device's number in an API
};

struct KeyInfo {
    Key key;
    std::string_view name;
    Type type;
    Unit unit;
    Presence presence;
    unsigned traits;
    std::string_view source_names;
    std::string_view meaning;
};

std::span<const KeyInfo> all_keys();
const KeyInfo& info(Key key);
// Cheapest first.
const std::vector<Source>& sources_of(Key key);
bool is_host_key(Key key);

inline bool has_trait(Key key, Trait trait) { return (info(key).traits & trait) != 0; }

std::optional<Key> find_key(std::string_view exact_name);
// For what a person typed: takes any case, and suggests the nearest key for a slip.
Result<Key> parse_key(std::string_view typed);

std::string_view name_of(Type type);
std::string_view name_of(Unit unit);

class KeySet {
public:
    static KeySet all();
    KeySet() = default;
    KeySet(std::initializer_list<Key> keys) {
        for (const Key key : keys) add(key);
    }

    void add(Key key) { bits_.set(static_cast<std::size_t>(key)); }
    void add(const KeySet& other) { bits_ |= other.bits_; }
    [[nodiscard]] bool has(Key key) const { return bits_.test(static_cast<std::size_t>(key)); }
    [[nodiscard]] bool has_any(const KeySet& other) const { return (bits_ & other.bits_).any(); }
    [[nodiscard]] bool empty() const { return bits_.none(); }
    // In the table's order.
    [[nodiscard]] std::vector<Key> list() const;
    bool operator==(const KeySet&) const = default;

private:
    std::bitset<key_count> bits_;
};

}  // namespace wg
