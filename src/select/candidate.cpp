#include "select/candidate.hpp"

#include <algorithm>
#include <set>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "inventory/answer.hpp"
#include "inventory/memory.hpp"
#include "inventory/runtime.hpp"
#include "inventory/vulkan_masks.hpp"
#include "query/spelling.hpp"
#include "select/occupants.hpp"
#include "select/portable_masks.hpp"
#include "select/traits.hpp"

namespace wg::select {
namespace {

using Devices = std::vector<const Device*>;

// Unlike a DEVICE, a filter may name several models.
Result<Devices> devices_named(const Inventory& inventory, const std::string& name) {
    const Devices all = with_partitions(inventory.devices);
    if (!keys_to_match(name).has(Key::name) || std::ranges::count(all, name, &Device::id) > 0)
        return match_device(inventory, name).map([](const Device* device) { return Devices{device}; });
    Devices gpus = all;
    std::erase_if(gpus, [](const Device* device) { return !device->is_gpu() || device->is_partition(); });
    const Devices matches = match_name(gpus, name);
    return matches.empty() ? match_name(all, name) : matches;
}

// A share includes the job's context, so that two halves fit. It leaves out the few MiB that a display
// server or the driver keeps on an idle GPU, or 100% would never be available.
std::optional<std::int64_t> memory_wanted(const Selection& selection, const Device& device,
                                          const Facts& host) {
    if (selection.total_memory) return 1;  // any part helps
    if (!selection.memory_share) return selection.memory;
    const auto idle = available_when_idle(device, host, selection.api);
    if (!idle) return std::nullopt;
    const std::int64_t context = device.facts.integer(Key::memory_context).value_or(0);
    const double share = *selection.memory_share * static_cast<double>(*idle + context - 64 * MiB);
    return static_cast<std::int64_t>(share) / MiB * MiB - context;
}

// The most memory that a process can have there, given what it holds already, its context included.
std::int64_t room_on(const Device& device, std::int64_t allocated) {
    const std::int64_t available = device.facts.integer(Key::memory_available).value_or(0);
    if (available > 0 || allocated == 0) return available + allocated;
    // A figure of 0 hides how much is lacking.
    return allocated - device.facts.integer(Key::memory_context).value_or(0);
}

// Until its devices are chosen, a total memory stands in the queue as an even part on each that might do.
void ask_for_even_parts(std::int64_t total, std::vector<Candidate>& candidates) {
    const auto possible = std::ranges::count_if(
        candidates, [](const Candidate& candidate) { return candidate.match <= Match::not_now; });
    for (Candidate& candidate : candidates) candidate.memory = total / std::max<std::int64_t>(possible, 1);
}

struct Objection {
    Match match;
    std::string reason;
};
using Check = std::optional<Objection>;

// A selection's filters, applied to one device.
class Filters {
public:
    Filters(const Selection& selection, const Inventory& inventory, const Snapshot& snapshot,
            const Device& device)
        : selection_(selection),
          inventory_(inventory),
          snapshot_(snapshot),
          device_(device),
          others_(device, snapshot),
          memory_(memory_wanted(selection, device, inventory.host)) {}

    // The gravest objection decides, and of equal ones the first.
    [[nodiscard]] Candidate apply(bool is_named) const {
        std::vector<Check> checks{check_identity(is_named), check_access(), check_api(),
                                  check_vulkan_masks()};
        for (const Expression& expression : selection_.where) checks.push_back(check_where(expression));
        checks.insert(checks.end(),
                      {check_admission(), check_unused(), check_jobs(), check_memory(), check_order()});
        Candidate candidate{.device = &device_,
                            .jobs = others_.reservations.size(),
                            .memory = memory_,
                            .allocated = allocated()};
        if (selection_.order)
            candidate.order_value = answer(inventory_, &device_, selection_.order->key).value;
        for (const Check& check : checks) {
            if (!check || check->match <= candidate.match) continue;
            candidate.match = check->match;
            candidate.reason = printable(check->reason);
        }
        if (selection_.total_memory) add_room(candidate);
        return candidate;
    }

private:
    void add_room(Candidate& candidate) const {
        candidate.room = std::max<std::int64_t>(0, room_on(device_, allocated()));
        const auto idle = available_when_idle(device_, inventory_.host, selection_.api);
        candidate.room_when_idle = std::max(candidate.room, idle.value_or(*selection_.total_memory));
        if (candidate.match == Match::yes)
            candidate.reason = format_bytes(candidate.room) + " available" + others_.describe();
    }

    [[nodiscard]] Check check_identity(bool is_named) const {
        if (!is_named) return Objection{Match::never, wg::format("not named '{}'", selection_.name)};
        if (!selection_.vendor.empty() && device_.vendor() != selection_.vendor)
            return Objection{Match::never, wg::format("made by {}", device_.vendor())};
        return std::nullopt;
    }

    // Vulkan reads no compute runtime's mask. OpenCL reads only the first of several: ROCr's, and not HIP's.
    [[nodiscard]] bool escapes_mask() const {
        if (selection_.keeps_to_masks) return false;
        if (selection_.api != Source::opencl && !selection_.first_mask_decides)
            return selection_.api == Source::vulkan;
        const Runtime* runtime = runtime_of(device_);
        return runtime && runtime->opencl_skips_later_masks && device_.hidden_by != runtime->masks.front();
    }

    [[nodiscard]] Check check_access() const {
        if (device_.is_unusable())
            return Objection{Match::never, wg::format("unusable: {}", device_.facts.note(Key::usable))};
        if (escapes_mask()) return std::nullopt;
        if (device_.is_hidden())
            return Objection{Match::never, std::string(device_.facts.note(Key::visible))};
        return device_.facts.knows(Key::visible) ? Check() : unknown(Key::visible);
    }

    [[nodiscard]] Check check_vulkan_masks() const {
        if (!device_.seen_by.has(Source::vulkan) || !keeps_to_vulkan_masks(selection_, snapshot_.environment))
            return std::nullopt;
        if (auto why = why_hidden_from_vulkan(device_, snapshot_.environment))
            return Objection{Match::never, std::move(*why)};
        return device_.facts.knows(Key::vulkan_index) ? Check() : unknown(Key::vulkan_index);
    }

    // What the runtime itself said outweighs what files and other libraries suggest.
    [[nodiscard]] Check check_runtime(const RuntimeTraits& traits) const {
        const Response* own = response_of(snapshot_, traits.source);
        if (!own || !covers(*own, device_.facts) || !serves(own->source, device_.vendor()))
            return std::nullopt;
        // A runtime that is no part of the driver may come with the program.
        const bool is_missing = own->status == Status::absent && traits.offers;
        const bool lists_none = own->status == Status::ok && own->error != 0 && own->devices.empty() &&
                                !own->ran_masked && !device_.is_partition();
        if (!is_trouble(own->status) && !is_missing && !lists_none) return std::nullopt;
        return Objection{own->status == Status::timeout ? Match::cannot_tell : Match::never,
                         wg::format("{}: {}", name_of(*own), own->message)};
    }

    [[nodiscard]] Check check_api() const {
        if (!selection_.api) return std::nullopt;
        const Source api = *selection_.api;
        const auto key = key_that_shows(api);
        const RuntimeTraits traits = traits_of(info(api).vendor);
        if (Check broken = traits.proof_of_start ? check_runtime(traits) : Check()) return broken;
        if (key ? device_.seen_by.has(api) || device_.facts.knows(*key)
                : traits.offers && traits.offers(device_))
            return std::nullopt;
        for (const SourceOutcome& outcome : inventory_.sources) {
            const bool is_silent = is_trouble(outcome.status) || outcome.status == Status::skipped;
            if (key && outcome.source == api && is_silent && serves(api, device_.vendor()))
                return Objection{Match::cannot_tell, wg::describe(outcome)};
        }
        return Objection{Match::never, wg::format("not offered by {}", info(api).name)};
    }

    [[nodiscard]] Check check_where(const Expression& expression) const {
        const Truth truth = evaluate(expression, device_.facts, inventory_.host);
        if (truth == Truth::yes) return std::nullopt;
        std::vector<std::string> values;
        Check lacking;
        for (const Key key : expression.keys.list()) {
            if (answer(inventory_, &device_, key).value) {
                values.push_back(figure(key));
            } else if (!lacking || lacking->match == Match::never) {
                lacking = unknown(key);
            }
        }
        if (truth == Truth::unknown) {
            if (!could_hold_above_bounds(expression, device_.facts, inventory_.host)) return lacking;
            return Objection{Match::cannot_tell, join(values, ", ")};
        }
        const bool may_change = could_ever_hold(expression, device_.facts, inventory_.host);
        return Objection{may_change ? Match::not_now : Match::never, join(values, ", ")};
    }

    [[nodiscard]] Check check_admission() const {
        if (device_.admits == Admits::none) return Objection{Match::never, "its compute mode is prohibited"};
        for (const Reservation& held : others_.reservations) {
            if (held.exclusive)
                return Objection{Match::not_now, mention(held.holder) + " has reserved it exclusively"};
        }
        const auto computes = [](const Process& process) { return process.kind != ProcessKind::graphics; };
        if (device_.admits == Admits::one &&
            (!others_.reservations.empty() || std::ranges::any_of(others_.processes, computes)))
            return Objection{Match::not_now, "its compute mode admits one process" + others_.describe()};
        return std::nullopt;
    }

    // A display server keeps a few MiB on every card, and a container hides the processes of others.
    [[nodiscard]] Check check_unused() const {
        if (!selection_.exclusive) return std::nullopt;
        const auto computes = [](const Process& process) {
            // Windows lists its desktop's programs as drawing and computing both, and tells none's memory.
            return process.bytes ? *process.bytes > 64 * MiB
                                 : process.kind != ProcessKind::graphics && process.kind != ProcessKind::both;
        };
        if (!others_.reservations.empty() || std::ranges::any_of(others_.processes, computes))
            return Objection{Match::not_now, "in use" + others_.describe()};
        const std::int64_t used = device_.facts.integer(Key::memory_used).value_or(0) - others_.own_bytes;
        const std::int64_t total = device_.facts.integer(Key::memory_total).value_or(0);
        const std::int64_t for_desktop =
            device_.is_under_wddm() ? std::max(2 * GiB, total / 4) : std::max(GiB, total / 10);
        if (!others_.has_own_reservation && used > for_desktop)
            return Objection{Match::not_now, format_bytes(used) + " of it is in use"};
        if (device_.facts.knows(Key::memory_used) || device_.processes) return std::nullopt;
        // Where no driver ever tells of use, the reservations decide. One in trouble may have had to tell.
        for (const SourceOutcome& outcome : inventory_.sources) {
            if (is_trouble(outcome.status) &&
                std::ranges::count(sources_of(Key::memory_used), outcome.source) > 0 &&
                serves(outcome.source, device_.vendor()))
                return Objection{Match::cannot_tell,
                                 "whether it is in use is unknown: " + wg::describe(outcome)};
        }
        return std::nullopt;
    }

    [[nodiscard]] Check check_jobs() const {
        const std::size_t jobs = others_.reservations.size();
        if (!selection_.jobs || jobs < *selection_.jobs) return std::nullopt;
        return Objection{Match::not_now,
                         wg::format("{} job{}{}", jobs, jobs == 1 ? "" : "s", others_.describe())};
    }

    [[nodiscard]] std::int64_t allocated() const {
        const auto found = selection_.allocated.find(device_.id());
        return found == selection_.allocated.end() ? 0 : found->second;
    }

    [[nodiscard]] Check check_memory() const {
        if (!selection_.wants_memory()) return std::nullopt;
        if (!memory_) return unknown(Key::memory_total);
        if (selection_.memory_share && *memory_ <= 0)
            return Objection{Match::never, "that share is less than a context takes"};
        const auto available = device_.facts.integer(Key::memory_available);
        if (!available) return selection_.total_memory ? unknown(Key::memory_available) : check_capacity();
        if (has_room(device_, *memory_, allocated())) return std::nullopt;
        if (is_bound(Key::memory_available))
            return Objection{Match::cannot_tell, figure(Key::memory_available)};
        const std::string now = format_bytes(*available) + " available";
        const auto most = available_when_idle(device_, inventory_.host, selection_.api);
        // A card may hold more than its bound. A share of the host's memory is all that is ever counted.
        const bool may_hold_more = is_bound(Key::memory_total) && !device_.facts.knows(Key::memory_shared);
        if (most && *most < *memory_ && !may_hold_more)
            return Objection{Match::never,
                             wg::format("{}, and never more than {}", now, format_bytes(*most))};
        return Objection{Match::not_now, now + others_.describe()};
    }

    // With nothing known of what is in use, the capacity can still say no.
    [[nodiscard]] Objection check_capacity() const {
        const bool asks_opencl = selection_.api == Source::opencl || !selection_.api;
        const bool is_opencls = asks_opencl && device_.facts.knows(Key::opencl_global_memory);
        const Key key = is_opencls ? Key::opencl_global_memory : Key::memory_total;
        const auto capacity = device_.facts.integer(key);
        if (!capacity) return unknown(Key::memory_available);
        // What OpenCL may use of a card of unknown size limits only a program that uses OpenCL.
        const bool is_limit = !is_bound(key) && !device_.facts.knows(Key::memory_shared) &&
                              (selection_.api || !is_bound(Key::memory_total));
        if (is_limit && *capacity < *memory_) return {Match::never, figure(key)};
        return {Match::cannot_tell,
                wg::format("{}. Its {}: --where '{} >= {}' asks about that",
                           unknown(Key::memory_available).reason, figure(key), info(key).name,
                           selection_.memory ? selection_.memory_as_typed : format_bytes(*memory_))};
    }

    [[nodiscard]] Check check_order() const {
        if (!selection_.order || answer(inventory_, &device_, selection_.order->key).value)
            return std::nullopt;
        return unknown(selection_.order->key);
    }

    // An AMD card has no compute capability, and that is an answer. A pasted report that leaves out an NVIDIA
    // card's is none.
    [[nodiscard]] Objection unknown(Key key) const {
        const std::vector<Source>& sources = sources_of(key);
        const bool was_not_asked = !sources.empty() && info(sources.front()).vendor == device_.vendor() &&
                                   !device_.seen_by.has(sources.front());
        const bool was_not_pasted =
            inventory_.pasted && !sources.empty() && serves(sources.front(), device_.vendor());
        const auto api = find_source(split(info(key).name, '.').front());
        const bool was_not_told =
            info(key).presence == Presence::unshown && (!api || device_.seen_by.has(*api));
        if (!is_host_key(key) && !applies(inventory_, device_, key) && !was_not_asked && !was_not_pasted &&
            !was_not_told)
            return {Match::never, wg::format("it has no {}", info(key).name)};
        return {Match::cannot_tell,
                wg::format("{} is unknown: {}", info(key).name, answer(inventory_, &device_, key).note)};
    }

    [[nodiscard]] bool is_bound(Key key) const {
        return answer(inventory_, &device_, key).quality == Quality::at_least;
    }

    // "memory.total is at least 3.0 GiB", for a key that is known.
    [[nodiscard]] std::string figure(Key key) const {
        return wg::format("{} is {}{}", info(key).name, is_bound(key) ? "at least " : "",
                          readable_text(key, *answer(inventory_, &device_, key).value));
    }

    const Selection& selection_;
    const Inventory& inventory_;
    const Snapshot& snapshot_;
    const Device& device_;
    Occupants others_;
    std::optional<std::int64_t> memory_;
};

}  // namespace

Result<std::vector<Candidate>> judge(const Selection& selection, const Inventory& inventory,
                                     const Snapshot& snapshot) {
    const auto named = selection.name.empty() ? with_partitions(inventory.devices)
                                              : devices_named(inventory, selection.name);
    if (!named) {
        return fail(named.error().failure, "{}{}{}", selection.name_variable,
                    selection.name_variable.empty() ? "" : ": ", named.error().message);
    }
    const std::set<const Device*> with_name(named->begin(), named->end());
    std::vector<Candidate> candidates;
    for (const Device& whole : inventory.devices) {
        if (!whole.is_gpu() && !(selection.all_devices && whole.facts.text(Key::kind) == "cpu")) continue;
        for (const Device& unit : whole.partitions.empty() ? std::span(&whole, 1) : whole.partitions) {
            const bool is_named = with_name.contains(&unit) || with_name.contains(&whole);
            candidates.push_back(Filters(selection, inventory, snapshot, unit).apply(is_named));
        }
    }
    if (selection.total_memory) ask_for_even_parts(*selection.total_memory, candidates);
    return candidates;
}

bool has_room(const Device& device, std::int64_t memory, std::int64_t allocated) {
    return device.facts.knows(Key::memory_available) && room_on(device, allocated) >= memory;
}

std::optional<Key> key_that_shows(Source api) {
    if (api == Source::opencl) return Key::opencl_global_memory;
    if (api == Source::vulkan) return Key::vulkan_driver;
    for (const Runtime* runtime : all_runtimes()) {
        if (runtime->source == api && !traits_of(info(api).vendor).offers) return runtime->index;
    }
    return std::nullopt;
}

}  // namespace wg::select
