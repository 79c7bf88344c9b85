#include "query/find.hpp"

#include <algorithm>
#include "base/text.hpp"
#include "inventory/merge.hpp"
#include "inventory/runtime.hpp"
#include "platform/process.hpp"
#include "query/caller/own_runtime.hpp"
#include "query/spelling.hpp"

namespace wg {
namespace {

// Asks no more than it takes for `match` to find a device: first for `keys`, then for what only a management
// library lists, such as MIG instances, and last of every API, which alone know CPU devices.
template <typename Match>
Result<const Device*> search(Machine& machine, const KeySet& keys, const Question& question, Match match) {
    Question looking{.needed = keys, .optional_keys = question.needed, .with_hidden = false};
    looking.optional_keys.add(question.optional_keys);
    Question with_partitions = looking;
    with_partitions.needed.add(Key::usable);
    with_partitions.may_wake = false;
    with_partitions.with_hidden = true;
    Question everywhere = with_partitions;
    everywhere.every_source = true;

    Result<const Device*> found;
    for (const Question* step : {&looking, &with_partitions, &everywhere}) {
        if (const auto asked = machine.ask(*step); !asked) return fail(asked);
        found = match(machine.inventory());
        if (found || found.error().failure == Failure::invalid) break;
    }
    return found;
}

Result<const Device*> find_spelled(Machine& machine, std::string_view spelling, const Question& question) {
    auto found = search(machine, keys_to_match(spelling), question,
                        [&](const Inventory& inventory) { return match_device(inventory, spelling); });
    // On a machine with no GPU, device 0 may be the processor, and its memory would pass for a GPU's.
    const bool takes_any = question.all_devices || machine.settings().all_devices;
    if (!found || (*found)->is_gpu() || takes_any || !our_number(spelling)) return found;
    return fail(Failure::no_match, "there is no GPU {}. Device {} is no GPU; to ask about it, use its id, {}",
                spelling, (*found)->label(), printable((*found)->id()));
}

Result<const Device*> match_used(const Machine& machine, const CurrentDevice& used) {
    const Inventory& inventory = machine.inventory();
    // By UUID first, since a MIG instance has its parent's address.
    const auto by_uuid = match_device(inventory, used.identity.text(Key::uuid));
    const Device* gpu = by_uuid.value_or(nullptr);
    for (const Device& device : inventory.devices) {
        if (!gpu && is_same_device(device.facts, used.identity)) gpu = &device;
    }
    // AMD's partitions can share both, and only their number tells them apart.
    for (const Runtime* runtime : all_runtimes()) {
        const auto number = used.identity.integer(runtime->index);
        if (!number || (gpu && gpu->partitions.empty())) continue;
        if (!used.is_offloading)
            return match_device(inventory, wg::format("{}:{}", info(runtime->source).name, *number));
        const Units units = caller::units_beneath(*runtime, inventory, machine.snapshot());
        if (*number >= 0 && *number < std::ssize(units)) return units[static_cast<std::size_t>(*number)];
    }
    if (gpu) return gpu;
    return fail(Failure::unknown, "this thread uses a GPU through {}, but no source lists that GPU",
                used.runtime);
}

Result<const Device*> find_in_use(Machine& machine, const CurrentDevice& used, const Question& question) {
    KeySet keys{Key::id};
    for (const Runtime* runtime : all_runtimes()) {
        if (used.identity.knows(runtime->index)) keys.add(runtime->index);
    }
    return search(machine, keys, question,
                  [&](const Inventory& /*inventory*/) { return match_used(machine, used); });
}

Result<const Device*> answer_for(Machine& machine, Result<const Device*> found, Question question) {
    if (!found) return found;
    const std::string id((*found)->id());
    question.about = {id};
    if (const auto asked = machine.ask(question); !asked) return fail(asked);
    return match_device(machine.inventory(), id);
}

Result<const Device*> find_default(Machine& machine, const Question& question) {
    if (!machine.snapshot().replayed) {
        if (const auto current = current_device()) return find_in_use(machine, *current, question);
    }
    if (const auto named = device_named_in(machine.snapshot().environment)) {
        return find_spelled(machine, named->spelling, question).map_error([&](Error error) {
            error.message = wg::format("{}={}: {}", named->variable, printable(named->value), error.message);
            return error;
        });
    }
    const Question looking{.needed = {Key::visible, Key::usable, all_runtimes().front()->index},
                           .optional_keys = question.needed,
                           .with_hidden = false};
    return machine.ask(looking).and_then([&] { return first_of_runtime(machine.inventory()); });
}

// A runtime's bare name means what it does to PyTorch: the runtime's GPU that this thread uses, else its
// first.
Result<const Device*> find_for_runtime(Machine& machine, const Runtime& runtime, const Question& question) {
    if (!machine.snapshot().replayed) {
        if (const auto current = current_device()) {
            auto used = find_in_use(machine, *current, question);
            if (!used || runtime_of(**used) == &runtime) return used;
        }
    }
    return find_spelled(machine, wg::format("{}:0", info(runtime.source).name), question);
}

Result<const Device*> resolve(Machine& machine, const std::string& spelling, const Question& question) {
    if (lower(spelling) == "default") return find_default(machine, question);
    for (const Runtime* runtime : all_runtimes()) {
        if (find_source(spelling) == runtime->source) return find_for_runtime(machine, *runtime, question);
    }
    if (lower(spelling) != "current") return find_spelled(machine, spelling, question);
    if (machine.snapshot().replayed) {
        return fail(Failure::invalid,
                    "'current' is a GPU of this machine, and cannot be asked of a replayed one");
    }
    const auto current = current_device();
    if (!current) return fail(current);
    return find_in_use(machine, *current, question);
}

}  // namespace

Result<std::string> expand_variable(std::string_view spelling) {
    spelling = trim(spelling);
    if (!spelling.starts_with('$')) return std::string(spelling);
    const std::string value(trim(platform::get_variable(std::string(spelling.substr(1))).value_or("")));
    if (value.empty())
        return fail(Failure::invalid, "the variable {} is not set, or is empty", printable(spelling));
    return value;
}

Result<const Device*> find_device(Machine& machine, std::string_view spelling, const Question& question) {
    const auto expanded = expand_variable(spelling);
    if (!expanded) return fail(expanded);
    if (expanded->empty()) return fail(Failure::invalid, "the name of the device is empty");
    machine.use_api(api_in(*expanded));
    return answer_for(machine, resolve(machine, *expanded, question), question);
}

Result<const Device*> find_used_device(Machine& machine, const CurrentDevice& used,
                                       const Question& question) {
    machine.use_api(std::nullopt);
    return answer_for(machine, find_in_use(machine, used, question), question);
}

}  // namespace wg
