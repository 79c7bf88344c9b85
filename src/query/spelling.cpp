#include "query/spelling.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "inventory/answer.hpp"
#include "inventory/runtime.hpp"
#include "model/identity.hpp"

namespace wg {
namespace {

using Devices = std::vector<const Device*>;

template <typename Condition>
Devices those_of(Devices devices, Condition condition) {
    std::erase_if(devices, [&](const Device* device) { return !condition(*device); });
    return devices;
}

std::string listed(const Devices& devices) {
    constexpr std::size_t most_lines = 16;
    std::string lines;
    for (std::size_t i = 0; i < std::min(devices.size(), most_lines); ++i) {
        lines += wg::format("\n  {}  {}  {}", devices[i]->number(), devices[i]->display_name(),
                            printable(devices[i]->id()));
    }
    if (devices.size() > most_lines) lines += wg::format("\n  and {} more", devices.size() - most_lines);
    return lines;
}

struct ApiIndex {
    Key key;
    std::int64_t index;
    std::optional<std::int64_t> platform;
};

// "cuda:0", or "opencl:0:1".
std::optional<ApiIndex> parse_api_index(std::string_view spelling) {
    const auto fields = split(spelling, ':');
    const auto api = find_source(fields.front());
    const auto key = api ? find_key(wg::format("{}.index", info(*api).name)) : std::nullopt;
    const auto index = parse_integer(fields.back());
    if (!key || !index || fields.size() != (api == Source::opencl ? 3U : 2U)) return std::nullopt;
    if (api != Source::opencl) return ApiIndex{*key, *index};
    const auto platform = parse_integer(fields[1]);
    return platform ? std::optional(ApiIndex{*key, *index, platform}) : std::nullopt;
}

// With two drivers for one card, the second one's numbers are among the other values, in step with each
// other.
std::vector<Value> all_values(const Device& device, Key key) {
    std::vector<Value> values;
    if (device.facts.knows(key)) values.push_back(*device.facts.find(key)->value);
    for (const Fact& fact : device.others) {
        if (fact.key == key) values.push_back(*fact.value);
    }
    return values;
}

bool has_api_index(const Device& device, const ApiIndex& wanted) {
    if (wanted.key != Key::opencl_index && wanted.key != Key::vulkan_index) {
        return device.facts.integer(wanted.key) == wanted.index;
    }
    const auto indices = all_values(device, wanted.key);
    const auto platforms = all_values(device, Key::opencl_platform);
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const bool on_platform =
            !wanted.platform || (i < platforms.size() && platforms[i] == Value(*wanted.platform));
        if (on_platform && indices[i] == Value(wanted.index)) return true;
    }
    return false;
}

// Nothing if the spelling cannot be a UUID.
std::optional<std::string> uuid_start(std::string_view spelling) {
    constexpr std::size_t fewest_bare_digits = 8;
    const std::string digits = uuid_digits(spelling);
    const bool has_prefix = !lower(spelling).starts_with(digits.substr(0, 1));
    if (digits.size() < (has_prefix ? 1 : fewest_bare_digits)) return std::nullopt;
    return std::all_of(digits.begin(), digits.end(), is_hex_digit) ? std::optional(digits) : std::nullopt;
}

// " nvidia a100 sxm4 80gb ", so that a search for words cannot begin or end inside one.
std::string spaced_words(std::string_view text) {
    std::string words = " ";
    for (const char c : lower(text) + ' ') {
        const bool is_in_word =
            is_digit(c) || (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
        if (is_in_word || words.back() != ' ') words += is_in_word ? c : ' ';
    }
    return words;
}

std::string without_spaces(std::string words) {
    std::erase(words, ' ');
    return words;
}

Result<const Device*> one_model(Devices matches, std::string_view spelling) {
    // In a container the bus shows other tenants' cards too.
    const Devices given = those_of(
        matches, [](const Device& device) { return !device.is_hidden() || !device.hidden_by.empty(); });
    if (!given.empty()) matches = given;
    const auto is_like_first = [&](const Device* device) {
        return device->display_name() == matches.front()->display_name();
    };
    if (!std::all_of(matches.begin(), matches.end(), is_like_first)) {
        return fail(Failure::invalid,
                    "'{}' is ambiguous: it fits different models{}\nGive more of the name, or a number.",
                    printable(spelling), listed(matches));
    }
    const Devices visible = those_of(matches, [](const Device& device) { return !device.is_hidden(); });
    const Devices ready = those_of(visible, [](const Device& device) { return !device.is_unusable(); });
    return !ready.empty() ? ready.front() : !visible.empty() ? visible.front() : matches.front();
}

tl::unexpected<Error> no_such_device(const Inventory& inventory, std::string_view spelling) {
    if (inventory.devices.empty()) {
        const Error none = no_gpu_error(inventory);
        return fail(none.failure, "there is no device '{}': {}", printable(spelling), none.message);
    }
    const Devices all = with_partitions(inventory.devices);
    std::vector<std::string> spellings{"current", "default"};
    for (const Device* device : all) {
        spellings.insert(spellings.end(), {device->display_name(), printable(device->id())});
        const std::string words = spaced_words(device->display_name());
        for (const std::string_view word : split_words(words)) spellings.emplace_back(word);
        const Runtime* runtime = runtime_of(*device);
        if (const auto index = runtime ? device->facts.integer(runtime->index) : std::nullopt)
            spellings.push_back(wg::format("{}:{}", info(runtime->source).name, *index));
    }
    const auto close = our_number(spelling) ? std::nullopt : nearest(spelling, spellings);
    std::string unheard;
    for (const std::string& caveat : caveats(inventory))
        unheard += "\nIt may be missing because of " + caveat;
    return fail(Failure::no_match, "there is no device '{}'{} There are:{}{}", printable(spelling),
                close ? "; did you mean " + *close + "?" : ".", listed(all), unheard);
}

// The index that was asked for may be that of a GPU whose place in its runtime's order is unknown.
std::optional<Error> unknown_index(const Inventory& inventory, Key key) {
    for (const Device& gpu : inventory.devices) {
        const Fact* fact = gpu.facts.find(key);
        if (fact && !fact->value && fact->reason != Reason::masked && !gpu.is_hidden() &&
            gpu.partitions.empty()) {
            return Error{Failure::unknown, unknown_message(inventory, &gpu, key)};
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<const Device*> match_name(const std::vector<const Device*>& devices, std::string_view text) {
    using Fits = bool (*)(const std::string& name, const std::string& wanted);
    constexpr Fits best_first[] = {
        [](const std::string& name, const std::string& wanted) { return name == wanted; },
        [](const std::string& name, const std::string& wanted) { return contains(name, wanted); },
        [](const std::string& name, const std::string& wanted) {
            return contains(without_spaces(name), without_spaces(wanted));
        },
    };
    const std::string wanted = spaced_words(text);
    if (trim(wanted).empty()) return {};
    for (const Fits fits : best_first) {
        Devices matches = those_of(devices, [&](const Device& device) {
            return fits(spaced_words(device.facts.text(Key::name)), wanted);
        });
        if (!matches.empty()) return matches;
    }
    return {};
}

std::optional<std::string> our_number(std::string_view spelling) {
    const auto parts = split(spelling, '.');
    const auto index = parse_unsigned(parts.front());
    const auto partition = parse_unsigned(parts.back());
    if (!index || *index >= 100 || !partition || parts.size() > 2) return std::nullopt;
    return parts.size() == 1 ? std::to_string(*index) : wg::format("{}.{}", *index, *partition);
}

std::optional<Source> api_in(std::string_view spelling) {
    return parse_api_index(spelling) ? find_source(split(spelling, ':').front()) : std::nullopt;
}

KeySet keys_to_match(std::string_view spelling) {
    if (const auto api = parse_api_index(spelling)) return {api->key};
    if (parse_pci(spelling) || our_number(spelling)) return {Key::index};
    if (uuid_start(spelling)) return {Key::id};
    return {Key::name, Key::visible};
}

Result<const Device*> match_device(const Inventory& inventory, std::string_view spelling) {
    if (parse_integer(spelling).value_or(0) < 0)
        return fail(Failure::invalid, "there is no device {}: their numbers start at 0", printable(spelling));
    const Devices all = with_partitions(inventory.devices);
    const auto first_that = [&](auto condition) -> Result<const Device*> {
        const Devices matches = those_of(all, condition);
        if (matches.empty()) return no_such_device(inventory, spelling);
        return matches.front();
    };
    if (const auto api = parse_api_index(spelling)) {
        auto found = first_that([&](const Device& device) { return has_api_index(device, *api); });
        if (auto unknown = found ? std::nullopt : unknown_index(inventory, api->key))
            return tl::unexpected(*unknown);
        return found;
    }
    if (const auto address = parse_pci(spelling)) {
        return first_that(
            [&](const Device& device) { return device.facts.text(Key::pci) == to_text(*address); });
    }
    const Devices by_id = those_of(all, [&](const Device& device) { return device.id() == spelling; });
    if (!by_id.empty()) return by_id.front();

    if (const auto start = uuid_start(spelling)) {
        Devices matches = those_of(all, [&](const Device& device) {
            // Partitions that share their GPU's UUID are not named by it.
            const bool is_its_own = !device.is_partition() || device.id() == device.facts.text(Key::uuid);
            return is_its_own && uuid_digits(device.facts.text(Key::uuid)).starts_with(*start);
        });
        if (matches.size() == 1) return matches.front();
        if (!matches.empty()) {
            return fail(Failure::invalid, "'{}' is ambiguous: several UUIDs start with it{}",
                        printable(spelling), listed(matches));
        }
    }
    if (const auto number = our_number(spelling)) {
        return first_that([&](const Device& device) { return device.number() == *number; });
    }
    // "radeon" means the card, and not the processor "with Radeon Graphics" or one of the card's partitions.
    const Devices gpus =
        those_of(all, [](const Device& device) { return device.is_gpu() && !device.is_partition(); });
    for (const Devices* candidates : {&gpus, &all}) {
        if (const Devices matches = match_name(*candidates, spelling); !matches.empty())
            return one_model(matches, spelling);
    }
    return no_such_device(inventory, spelling);
}

std::optional<NamedDevice> device_named_in(const TextMap& environment) {
    for (const Runtime* runtime : all_runtimes()) {
        const std::string value(trim(lookup(environment, runtime->device_variable).value_or("")));
        if (value.empty()) continue;
        const bool is_number = parse_unsigned(value).value_or(100) < 100;
        return NamedDevice{runtime->device_variable, value,
                           is_number ? wg::format("{}:{}", info(runtime->source).name, value) : value};
    }
    return std::nullopt;
}

Result<const Device*> first_of_runtime(const Inventory& inventory) {
    Devices gpus = those_of(with_partitions(inventory.devices), [](const Device& device) {
        return device.is_gpu() && !device.is_hidden() && device.partitions.empty();
    });
    for (const Runtime* runtime : all_runtimes()) {
        // An index that only a started runtime tells would make the answer depend on what was asked before.
        if (info(sources_of(runtime->index).front()).cost == Cost::runtime) continue;
        for (const Device* gpu : gpus) {
            if (gpu->facts.integer(runtime->index) == 0) return gpu;
        }
        if (auto unknown = unknown_index(inventory, runtime->index)) return tl::unexpected(*unknown);
    }
    if (gpus.empty()) return tl::unexpected(no_gpu_error(inventory));
    const auto drawbacks = [](const Device* gpu) {
        return std::pair(gpu->is_unusable(), gpu->facts.boolean(Key::integrated) == true);
    };
    return *std::min_element(gpus.begin(), gpus.end(),
                             [&](auto* a, auto* b) { return drawbacks(a) < drawbacks(b); });
}

}  // namespace wg
