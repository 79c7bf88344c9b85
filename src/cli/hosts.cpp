#include "cli/hosts.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "inventory/answer.hpp"
#include "query/replay.hpp"
#include "render/cluster.hpp"

namespace wg::cli {
namespace {

constexpr int says_no = static_cast<int>(Failure::no_match);
constexpr int cannot_say = static_cast<int>(Failure::unknown);

Outcome with_replay(const Arguments& arguments, HostAnswer for_one,
                    const std::function<Outcome(std::vector<Snapshot>&)>& for_many) {
    const auto settings = settings_from(arguments);
    if (!settings) return fail(settings);
    if (settings->from.empty()) return with_machine(arguments, for_one);
    auto replay = load_hosts(*settings);
    if (!replay) return fail(replay);
    if (!replay->is_cluster) {
        Machine machine(only_host(std::move(*replay)).value());
        return for_one(machine, arguments);
    }
    Outcome outcome = for_many(replay->hosts);
    // Last, where a long answer does not push it off the screen.
    for (const std::string& fault : replay->left_out) complain("warning: left out " + fault);
    return outcome;
}

Outcome answer_as_host(Machine& machine, const Arguments& arguments, HostAnswer answer) {
    const std::string host = host_label(machine.inventory());
    Outcome outcome;
    const std::string output = captured(host, [&] { outcome = answer(machine, arguments); });
    print(arguments.has("json") ? as_host_document(output, machine.inventory())
                                : with_host_names(output, host));
    if (outcome || outcome.error().failure == Failure::invalid) return outcome;
    complain(host + ": " + outcome.error().message);
    return static_cast<int>(std::min(outcome.error().failure, Failure::unknown));
}

}  // namespace

Outcome with_hosts(const Arguments& arguments, HostAnswer for_one, ClusterAnswer for_many) {
    return with_replay(arguments, for_one,
                       [&](std::vector<Snapshot>& hosts) { return for_many(hosts, arguments); });
}

Outcome with_each_host(const Arguments& arguments, HostAnswer answer, NoIf no_if) {
    return with_replay(arguments, answer, [&](std::vector<Snapshot>& hosts) -> Outcome {
        std::vector<int> statuses;
        for (Snapshot& host : hosts) {
            Machine machine(std::move(host));
            Outcome outcome = answer_as_host(machine, arguments, answer);
            // Bad usage or input is the same for every host, and is said once.
            if (!outcome || *outcome == static_cast<int>(Failure::invalid)) return outcome;
            statuses.push_back(*outcome);
        }
        const auto refusals = std::count(statuses.begin(), statuses.end(), says_no);
        if (refusals >= (no_if == NoIf::any_host ? 1 : std::ssize(statuses))) return says_no;
        return std::count(statuses.begin(), statuses.end(), cannot_say) > 0 ? cannot_say : 0;
    });
}

void print_host_caveats(const Inventory& inventory) {
    for (const std::string& caveat : caveats(inventory))
        complain(host_label(inventory) + ": warning: " + caveat);
}

}  // namespace wg::cli
