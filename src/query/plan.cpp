#include "query/plan.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "inventory/memory.hpp"
#include "inventory/runtime.hpp"

namespace wg {
namespace {

// Whether asking further for this key of this device is of no use.
bool is_settled(const Device& device, Key key) {
    if (is_host_key(key) || device.facts.knows(key)) return true;
    const Runtime* runtime = runtime_of(device);
    if (runtime && key == runtime->index && device.is_hidden()) return true;
    // Programs run on the partitions, and those are asked about for themselves.
    if (!device.partitions.empty()) return has_trait(key, amount) || has_trait(key, numbering);
    return has_trait(key, amount) && hides_its_use(device);
}

bool knows_device(Source source, const Device& device) {
    return serves(source, device.is_gpu() ? device.vendor() : "");
}

// A plan has three parts: which devices matter, which sources those need, and which GPUs each source may
// open.
class Planner {
public:
    Planner(const Question& question, const Snapshot& snapshot, const Inventory& inventory,
            const Steps& taken, SourceSet allowed)
        : question_(question), snapshot_(snapshot), inventory_(inventory), taken_(taken), allowed_(allowed) {
        wanted_.add(question.needed);
        wanted_.add(question.optional_keys);
    }

    Steps plan() && {
        if (question_.with_host) ask(Source::host, "its files are quick to read");
        if (!wanted_.empty() && std::ranges::all_of(wanted_.list(), is_host_key)) return std::move(next_);
        for (const SourceInfo& row : all_sources()) {
            if (row.cost == Cost::files && row.source != Source::host)
                ask(row.source, "its files are quick to read");
        }
        if (!next_.empty()) return std::move(next_);

        std::vector<const Device*> subjects = with_partitions(inventory_.devices);
        std::erase_if(subjects, [&](const Device* device) { return !matters(*device); });
        for (const Device* device : subjects) open_up(*device);
        ask_for_more_devices();
        for (const Device* device : subjects) ask_about(*device);

        // A driver that is running may have to say more of the GPUs that it has open, such as their sensors.
        may_open_.clear();
        for (const auto& [source, step] : taken_) {
            if (info(source).cost == Cost::light) ask(source, "more is wanted of it");
        }
        return std::move(next_);
    }

private:
    // Which devices matter.

    [[nodiscard]] bool matters(const Device& device) const {
        if (question_.about.empty())
            return (device.is_gpu() || question_.all_devices) &&
                   (question_.with_hidden || !device.is_hidden());
        // A GPU has its address for an id until its UUID is known.
        return question_.about.contains(device.id()) ||
               question_.about.contains(device.facts.text(Key::parent)) ||
               question_.about.contains(device.facts.text(Key::pci));
    }

    [[nodiscard]] bool must_sleep(const Device& gpu) const {
        return gpu.is_suspended() && !question_.may_wake;
    }

    // The device's GPU may be opened. So may all of its vendor's, if a number has to be found among them.
    void open_up(const Device& device) {
        const Runtime* runtime = runtime_of(device);
        const auto needs_number = [&](Key key) {
            return (key == Key::visible || key == runtime->index || key == runtime->unmasked_index) &&
                   !is_settled(device, key);
        };
        // A link group's number depends on all its members.
        const bool has_unopened_peer = wanted_.has(Key::link_group) && device.facts.doubts(Key::link_group);
        const bool needs_all =
            has_unopened_peer ||
            (runtime && !device.is_unusable() && std::ranges::any_of(question_.needed.list(), needs_number));
        for (const Device& gpu : inventory_.devices) {
            const bool holds_it = gpu.facts.integer(Key::index) == device.facts.integer(Key::index);
            if (!must_sleep(gpu) && (holds_it || (needs_all && gpu.vendor() == device.vendor())))
                may_open_.insert(&gpu);
        }
    }

    // Which sources they need.

    // The PCI bus shows every GPU, except in a sandbox, on a Jetson and under WSL.
    void ask_for_more_devices() {
        const auto has_gpu_for = [&](Source source) {
            return std::ranges::any_of(inventory_.devices, [&](const Device& gpu) {
                return gpu.is_gpu() && knows_device(source, gpu);
            });
        };
        ask(Source::dxgi, "it lists Windows' adapters");
        for (const SourceInfo& row : all_sources()) {
            if (row.role == Role::manages && !has_gpu_for(row.source))
                ask(row.source, "it may have a GPU that is on no bus");
        }
        const bool is_blind = is_under_wsl(snapshot_) || (next_.empty() && !has_gpu_for(Source::sysfs));
        for (const SourceInfo& row : all_sources()) {
            if (is_blind) ask(row.source, "the bus does not show the GPUs");
            if (question_.about.empty() &&
                (question_.every_source || (question_.all_devices && row.vendor.empty())))
                ask(row.source, "every device is wanted");
        }
    }

    void ask_about(const Device& device) {
        for (const SourceInfo& row : all_sources()) {
            if (question_.every_source && knows_device(row.source, device))
                ask(row.source, "every source is wanted");
        }
        if (device.is_unusable() || must_sleep(device) || ask_manager_about(device)) return;
        const bool one_has_hung =
            std::ranges::count(snapshot_.responses, Status::timeout, &Response::status) > 0;
        for (const Key key : question_.needed.list()) {
            if (is_settled(device, key)) continue;
            for (const Source source : sources_of(key)) {
                if (!knows_device(source, device)) continue;
                // After a hang the other sources are asked at once, so that their time limits do not add up.
                if (ask(source, wg::format("{} of GPU {} is unknown", info(key).name, device.number())) &&
                    !one_has_hung)
                    break;
            }
        }
    }

    // The files suggest some answers that only the vendor's manager is sure of. True if that is to be asked.
    bool ask_manager_about(const Device& gpu) {
        const auto manager = std::ranges::find_if(all_sources(), [&](const SourceInfo& row) {
            return row.role == Role::manages && knows_device(row.source, gpu);
        });
        if (manager == all_sources().end()) return false;
        // Where DXGI and the manager have no address in common, only the runtime knows a card by both their
        // names.
        if (gpu.seen_by.has(Source::dxgi) && !gpu.seen_by.has(manager->source) && runtime_of(gpu))
            ask(runtime_of(gpu)->source, "it ties an adapter to a UUID");
        const bool lacks_uuid =
            !gpu.facts.knows(Key::uuid) && (!gpu.is_suspended() || question_.needed.has(Key::id));
        return (lacks_uuid || question_.needed.has(Key::usable) || question_.processes) &&
               ask(manager->source, wg::format("it alone is sure of GPU {}", gpu.number()));
    }

    // Which GPUs each may open.

    // What it had open stays so, and a later question loses nothing of an earlier one's answer.
    void limit_to_gpus(Step& step, const SourceInfo& source, bool was_asked) const {
        const Key name = source.role == Role::opens_by_uuid ? Key::uuid : Key::pci;
        const auto had_open = std::exchange(step.request.only, std::nullopt);
        std::vector<std::string> names;
        bool spares_one = false;
        for (const Device& gpu : inventory_.devices) {
            if (!gpu.is_gpu() || !knows_device(source.source, gpu)) continue;
            const bool was_open =
                was_asked && (!had_open || std::ranges::count(*had_open, gpu.facts.text(name)) > 0);
            if (!was_open && !may_open_.contains(&gpu)) {
                spares_one = true;
            } else if (gpu.facts.knows(name) && (name == Key::pci || gpu.partitions.empty())) {
                names.emplace_back(gpu.facts.text(name));
            } else {
                return step.gpus.clear();
            }
        }
        if (spares_one) step.request.only = names;
        if (name == Key::pci) step.gpus = std::move(names);
    }

    [[nodiscard]] bool would_wake_a_gpu(Source source) const {
        return std::ranges::any_of(inventory_.devices, [&](const Device& gpu) {
            return must_sleep(gpu) && knows_device(source, gpu);
        });
    }

    // Which partitions a runtime shows can depend on the mask, so that its unmasked list is not the one that
    // the mask counts.
    [[nodiscard]] bool has_masked_partitions(Source source) const {
        return std::ranges::any_of(inventory_.devices, [&](const Device& gpu) {
            const Runtime* runtime = runtime_of(gpu);
            return !gpu.partitions.empty() && runtime && runtime->source == source &&
                   !gpu.facts.knows(Key::visible) && snapshot_.environment.contains(runtime->masks.front());
        });
    }

    // True if the source is to be asked in this round: it may be, and has something new to tell.
    bool ask(Source source, std::string why) {
        const SourceInfo& row = info(source);
        if (next_.contains(source)) return true;
        if (!allowed_.has(source) || (row.cost == Cost::runtime && would_wake_a_gpu(source))) return false;
        if (source == Source::host && !question_.with_host) return false;

        const auto before = taken_.find(source);
        Step step = before == taken_.end() ? Step{} : before->second;
        for (const Key key : wanted_.list()) {
            // Files tell all that does not change at no cost, and a runtime has no sensors.
            const bool is_slow =
                has_trait(key, sensor) &&
                (row.cost == Cost::light || (row.cost == Cost::files && has_trait(key, changes)));
            const bool is_extra = has_trait(key, on_request) && row.cost != Cost::runtime;
            if ((is_slow || is_extra) && std::ranges::count(sources_of(key), source) > 0)
                step.request.keys.add(key);
        }
        step.request.processes |= question_.processes && source != Source::host && row.cost != Cost::runtime;
        if (row.role != Role::lists) limit_to_gpus(step, row, before != taken_.end());
        if (row.role == Role::opens_by_uuid) step.request.keeps_masks |= has_masked_partitions(source);
        // Beside the other APIs there is nothing to spare, and a runtime is never started more than twice.
        const bool starts_again = before != taken_.end() && step.request.only != before->second.request.only;
        if (row.cost == Cost::runtime && (question_.every_source || !question_.spares_others || starts_again))
            step.request.only.reset();

        const auto& only = step.request.only;
        if ((only && only->empty()) || (before != taken_.end() && step.request == before->second.request))
            return false;
        step.why = std::move(why);
        next_[source] = std::move(step);
        return true;
    }

    const Question& question_;
    const Snapshot& snapshot_;
    const Inventory& inventory_;
    const Steps& taken_;
    SourceSet allowed_;
    KeySet wanted_;
    std::set<const Device*> may_open_;
    Steps next_;
};

}  // namespace

Steps plan_next(const Question& question, const Snapshot& snapshot, const Inventory& inventory,
                const Steps& taken, SourceSet allowed) {
    return Planner(question, snapshot, inventory, taken, allowed).plan();
}

}  // namespace wg
