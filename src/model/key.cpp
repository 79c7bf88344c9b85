#include "model/key.hpp"

#include <array>
#include <string>

#include "base/text.hpp"

namespace wg {
namespace {

constexpr KeyInfo key_table[key_count] = {
#define KEY(identifier, name, type, unit, presence, traits, sources, meaning) \
    {Key::identifier, name, Type::type, Unit::unit, Presence::presence, traits, sources, meaning},
#include "model/keys.def"
#undef KEY
};

// People drop the group ("free") or swap the halves ("free_memory"), as well as mistype.
std::optional<std::string> nearest_key(const std::string& typed) {
    std::vector<std::string> names;
    for (const KeyInfo& row : key_table) {
        const auto dot = row.name.find('.');
        if (dot != std::string_view::npos) {
            const std::string_view last = row.name.substr(dot + 1);
            if (typed == last || (typed.starts_with(last) && typed.ends_with(row.name.substr(0, dot)))) {
                return std::string(row.name);
            }
        }
        names.emplace_back(row.name);
    }
    for (const std::string& name : names) {
        if (typed.size() >= 3 && name.starts_with(typed)) return name;
    }
    if (auto close = nearest(typed, names)) return close;
    for (const std::string& name : names) {
        if (typed.size() >= 3 && contains(name, typed)) return name;
    }
    return std::nullopt;
}

}  // namespace

std::span<const KeyInfo> all_keys() { return key_table; }

const KeyInfo& info(Key key) { return key_table[static_cast<std::size_t>(key)]; }

const std::vector<Source>& sources_of(Key key) {
    // Never destroyed, so that a thread which is still asking at exit finds it.
    static const auto* const parsed = [] {
        auto* lists = new std::array<std::vector<Source>, key_count>;
        for (const KeyInfo& row : key_table) {
            for (const std::string_view name : split_words(row.source_names)) {
                lists->at(static_cast<std::size_t>(row.key)).push_back(find_source(name).value());
            }
        }
        return lists;
    }();
    return parsed->at(static_cast<std::size_t>(key));
}

bool is_host_key(Key key) { return info(key).name.starts_with("host."); }

std::optional<Key> find_key(std::string_view exact_name) {
    for (const KeyInfo& row : key_table) {
        if (row.name == exact_name) return row.key;
    }
    return std::nullopt;
}

Result<Key> parse_key(std::string_view typed) {
    const std::string name = lower(trim(typed));
    if (const auto key = find_key(name)) return *key;
    const auto close = nearest_key(name);
    return fail(Failure::invalid, "there is no key '{}'{} `whichgpu explain` lists the keys.",
                printable(typed), close ? wg::format("; did you mean {}?", *close) : ".");
}

std::string_view name_of(Type type) {
    constexpr std::string_view names[] = {"boolean", "integer", "real", "text", "version", "triple"};
    return names[static_cast<std::size_t>(type)];
}

std::string_view name_of(Unit unit) {
    constexpr std::string_view names[] = {"", "bytes", "percent", "celsius", "watts", "kHz", "bytes/s"};
    return names[static_cast<std::size_t>(unit)];
}

KeySet KeySet::all() {
    KeySet keys;
    keys.bits_.set();
    return keys;
}

std::vector<Key> KeySet::list() const {
    std::vector<Key> keys;
    for (const KeyInfo& row : key_table) {
        if (has(row.key)) keys.push_back(row.key);
    }
    return keys;
}

}  // namespace wg
