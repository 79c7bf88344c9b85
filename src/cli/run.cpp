#include <chrono>
#include <cstdio>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/filters.hpp"
#include "cli/hosts.hpp"
#include "cli/peak.hpp"
#include "platform/become.hpp"
#include "platform/process.hpp"
#include "query/spelling.hpp"
#include "select/bind.hpp"
#include "select/duration.hpp"
#include "select/guard.hpp"
#include "select/place.hpp"

namespace wg::cli {
namespace {

constexpr int could_not_place = 125;

struct Launch {
    select::Placement placement;
    platform::EnvironmentChanges masks;
    Machine machine;
    std::vector<state::Share> shares;
    std::string guard;
};

std::vector<state::Share> put_under_guard(const select::Guard& guard, const Inventory& inventory,
                                          const select::Placement& placement,
                                          platform::EnvironmentChanges& changes) {
    std::vector<const Device*> devices;
    std::vector<state::Share> shares;
    for (std::size_t i = 0; i < placement.ids.size(); ++i) {
        const std::string& id = placement.ids[i];
        const Device* device = devices.emplace_back(*match_device(inventory, id));
        shares.push_back({id, placement.memory[i], device->facts.integer(Key::memory_context).value_or(0)});
    }
    if (const auto guarded = guard.apply(devices, shares, changes); !guarded)
        complain("the job runs unguarded: " + guarded.error().message);
    return shares;
}

void announce_start(const Inventory& inventory, const std::vector<std::string>& ids,
                    std::chrono::steady_clock::time_point waiting_since) {
    std::vector<std::string> numbers;
    for (const std::string& id : ids) numbers.push_back((*match_device(inventory, id))->number());
    const auto waited =
        std::chrono::round<std::chrono::seconds>(std::chrono::steady_clock::now() - waiting_since);
    complain(wg::format("starting on GPU {} after {}", join(numbers, ", "), select::format_duration(waited)));
}

Result<Launch> prepare_launch(const Arguments& arguments, const std::string& program) {
    auto selection = selection_from(arguments);
    if (!selection) return fail(selection);
    if (const auto wait = arguments.value("wait")) {
        if (const auto set = set_filter(*selection, "wait", wait->empty() ? "forever" : *wait); !set)
            return fail(set);
    }
    const auto guard = select::Guard::plan(arguments.value("limit"), selection->wants_memory());
    if (!guard) return fail(guard);
    selection->keeps_to_masks = true;
    platform::will_become_command = true;
    auto machine = settings_from(arguments).and_then(Machine::open);
    if (!machine) return fail(machine);

    const std::string name = program.substr(program.find_last_of(platform::is_windows ? "/\\" : "/") + 1);
    std::optional<std::chrono::steady_clock::time_point> waiting_since;
    const auto on_wait = [&](const std::string& reason) {
        if (arguments.has("quiet")) return;
        waiting_since = std::chrono::steady_clock::now();
        complain("waiting: " + reason);
    };
    const select::PlaceOptions options{name.empty() ? "command" : name, on_wait, guard->name(),
                                       arguments.has("or-cpu")};
    auto placement = select::place(*machine, *selection, options);
    if (!placement) return fail(placement);
    auto masks = select::environment_for(*machine, *selection, *placement, spelling_from(arguments));
    if (!masks) return fail(masks);
    if (placement->ids.empty()) {
        if (!arguments.has("quiet"))
            complain("no GPU would match even when idle, so the command runs with every GPU hidden");
    } else {
        if (const auto held = placement->file.hold_through_command(); !held) return fail(held);
        if (waiting_since) announce_start(machine->inventory(), placement->ids, *waiting_since);
    }
    print_caveats(machine->inventory());
    warn_of_choice(*machine, *selection, placement->ids, placement->warning);
    if (arguments.has("bind")) {
        if (const auto bound = select::bind_near(*machine, placement->ids); !bound)
            complain("the job is not bound: " + bound.error().message);
    }
    auto shares = put_under_guard(*guard, machine->inventory(), *placement, *masks);
    return Launch{std::move(*placement), std::move(*masks), std::move(*machine), std::move(shares),
                  guard->name()};
}

Outcome run_placed(const Arguments& arguments) {
    const std::vector<std::string> words = arguments.values("COMMAND");
    auto launch = prepare_launch(arguments, words.front());
    if (!launch && launch.error().failure == Failure::invalid) return fail(launch);
    if (!launch) {
        complain(launch.error().message);
        return could_not_place;
    }
    std::fflush(nullptr);
    if (const auto file = arguments.value("peak"))
        return run_for_peak(launch->machine, launch->shares, launch->guard, words, launch->masks, *file);
    launch->machine.abandon_helpers();
    const platform::CommandEnd end = platform::become_command(words, launch->masks);
    if (!end.failure.empty()) complain(end.failure);
    return end.status;
}

}  // namespace

Command run_command() {
    return {
        "run",
        "Pick a GPU, reserve it, and run a command that sees just that one",
        {{"COMMAND", "The program and its arguments, after --", true, true, true}},
        filters_and(
            {{"wait", Takes::optional_value, "TIME",
              "Wait for a turn, first come first served; for at most TIME, as 90s, 10m, 2h or 1d"},
             {"quiet", Takes::nothing, "", "Say nothing about waiting, starting or running on the CPU"},
             {"or-cpu", Takes::nothing, "",
              "If no GPU would match even when idle, run the command with every GPU hidden"},
             {"limit", Takes::optional_value, "MODE",
              "hard (as --limit alone) holds the job to its --memory; soft, the default, keeps "
              "it out of others' reservations; none runs it with no guard"},
             {"bind", Takes::nothing, "", "Keep the command to those of its CPUs that are nearest its GPUs"},
             {"peak", Takes::optional_value, "FILE",
              "Report the most memory that the job held, and what to ask for; in FILE as JSON"}}),
        "whichgpu run --memory 30GiB --wait -- python train.py\nwhichgpu run -n 2 --exclusive -- "
        "./solver\nmpirun -n 8 whichgpu run --per-rank -- ./solver",
        run_placed};
}

}  // namespace wg::cli
