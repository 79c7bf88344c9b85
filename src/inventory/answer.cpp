#include "inventory/answer.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wg {
namespace {

bool could_tell(const SourceOutcome& outcome, const Device* device, Key key) {
    const std::vector<Source>& sources = sources_of(key);
    const bool knows_device =
        !device || device->seen_by.has(outcome.source) ||
        (device->is_gpu() ? serves(outcome.source, device->vendor()) : info(outcome.source).vendor.empty());
    return knows_device && std::count(sources.begin(), sources.end(), outcome.source) > 0;
}

std::string reason_from_sources(const Inventory& inventory, const Device* device, Key key) {
    std::vector<std::string> troubles;
    std::vector<std::string> silences;
    std::vector<std::string> absences;
    for (const SourceOutcome& outcome : inventory.sources) {
        if (!could_tell(outcome, device, key) || outcome.reason == Reason::other_system) continue;
        if (is_trouble(outcome.status)) {
            troubles.push_back(describe(outcome));
        } else if (outcome.status != Status::ok) {
            absences.push_back(describe(outcome));
        } else {
            const bool lists_it = !device || device->seen_by.has(outcome.source);
            const std::string silence =
                outcome.name + (lists_it ? " does not tell it" : " does not list this device");
            if (std::count(silences.begin(), silences.end(), silence) == 0) silences.push_back(silence);
        }
    }
    if (!troubles.empty()) return join(troubles, "; ");
    // What was left out of a pasted report is no news to the person who pasted it.
    if (!inventory.pasted || silences.empty())
        silences.insert(silences.end(), absences.begin(), absences.end());
    return silences.empty() ? "it does not apply to this device" : join(silences, "; ");
}

std::string reason_for(const Inventory& inventory, const Device* device, Key key) {
    if (device && device->is_unusable()) return std::string(device->facts.note(Key::usable));
    if (device && device->is_suspended()) return "the GPU is suspended, and was left asleep";
    std::string reason = reason_from_sources(inventory, device, key);
    if (device && device->is_hidden()) reason += wg::format("; it is {}", device->facts.note(Key::visible));
    return reason;
}

std::optional<Key> nearest_known(const Device& device, Key key) {
    const KeySet capacities{Key::memory_available, Key::memory_free, Key::memory_total, Key::memory_used};
    if (!capacities.has(key)) return std::nullopt;
    if (device.facts.knows(Key::memory_free)) return Key::memory_free;
    for (const Fact& fact : device.facts) {
        if (fact.value && info(fact.key).name.ends_with(".global_memory")) return fact.key;
    }
    if (device.facts.knows(Key::memory_total)) return Key::memory_total;
    return std::nullopt;
}

}  // namespace

Fact answer(const Inventory& inventory, const Device* device, Key key) {
    if (is_host_key(key)) device = nullptr;
    const Fact* fact = (device ? device->facts : inventory.host).find(key);
    if (fact && (fact->value || !fact->note.empty())) return *fact;
    return {key, Quality::exact, std::nullopt, reason_for(inventory, device, key)};
}

bool applies(const Inventory& inventory, const Device& device, Key key) {
    if (is_host_key(key)) return false;
    if (info(key).presence == Presence::always || device.facts.find(key)) return true;
    // The keys of an API whose driver is in trouble are unknown, and not beside the point.
    const std::string_view group = split(info(key).name, '.').front();
    const auto api = has_trait(key, vendors_own) ? sources_of(key).front() : find_source(group);
    return api && !device.seen_by.has(*api) &&
           std::any_of(inventory.sources.begin(), inventory.sources.end(), [&](const SourceOutcome& outcome) {
               return outcome.source == api && is_trouble(outcome.status) &&
                      could_tell(outcome, &device, key);
           });
}

std::string unknown_message(const Inventory& inventory, const Device* device, Key key) {
    const bool of_device = device && !is_host_key(key);
    std::string message =
        wg::format("{}{} is unknown: {}", info(key).name, of_device ? " of " + device->label() : "",
                   printable(answer(inventory, device, key).note));
    if (const auto near = of_device ? nearest_known(*device, key) : std::nullopt) {
        message += wg::format(". The nearest that is known: {} is {}", info(*near).name,
                              readable_text(*near, *device->facts.find(*near)->value));
    }
    return message;
}

std::string why_different(const Fact& chosen, const Fact& other) {
    if (other.value == chosen.value) return {};
    if (source_name(other) == source_name(chosen)) return "a second driver for the same device";
    if (!other.note.empty()) return other.note;
    if (other.quality == Quality::at_least) return "an API counts only what it may use";
    if (other.quality == Quality::estimate) return "an estimate";
    if (info(other.key).unit != Unit::none) return "read at another moment, or counted in another way";
    return "each source has its own";
}

std::string describe(const SourceOutcome& outcome) {
    const std::string driver = outcome.driver.empty() ? "" : " (" + outcome.driver + ")";
    const std::string_view what = outcome.message.empty() ? name_of(outcome.status) : outcome.message;
    return printable(wg::format("{}{}: {}", outcome.name, driver, what));
}

std::vector<std::string> caveats(const Inventory& inventory) {
    std::vector<std::string> lines;
    for (const SourceOutcome& outcome : inventory.sources) {
        if (is_trouble(outcome.status)) lines.push_back(describe(outcome));
    }
    for (const std::string& warning : inventory.warnings) lines.push_back(printable(warning));
    return lines;
}

Error no_gpu_error(const Inventory& inventory) {
    std::vector<std::string> lines;
    bool all_are_hidden = true;
    for (const Device& device : inventory.devices) {
        if (!device.is_gpu()) continue;
        const Fact visible = answer(inventory, &device, Key::visible);
        if (!visible.value) return {Failure::unknown, unknown_message(inventory, &device, Key::visible)};
        all_are_hidden = all_are_hidden && device.is_hidden();
        const std::string_view why = device.facts.note(device.is_hidden() ? Key::visible : Key::usable);
        lines.push_back(wg::format("  {}  {}  {}", device.number(), device.display_name(), printable(why)));
    }
    if (!lines.empty()) {
        return {Failure::no_match, wg::format("no GPU {}\n{}", all_are_hidden ? "is visible" : "can be used",
                                              join(lines, "\n"))};
    }

    bool is_sure = true;
    for (const SourceOutcome& outcome : inventory.sources) {
        is_sure = is_sure && !is_trouble(outcome.status);
        const bool tells_of_gpus = outcome.source != Source::host && outcome.status != Status::skipped;
        if (tells_of_gpus && !outcome.message.empty()) lines.push_back("\n  " + describe(outcome));
    }
    if (is_sure && inventory.replayed && !inventory.warnings.empty())
        return {Failure::unknown, "no GPU was found in what could be read"};
    if (is_sure) return {Failure::no_match, "no GPU was found" + join(lines, "")};
    return {Failure::unknown, "no GPU was found, but not every driver answered" + join(lines, "")};
}

}  // namespace wg
