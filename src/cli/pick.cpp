#include "select/pick.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/filters.hpp"
#include "cli/hosts.hpp"
#include "cli/render/list.hpp"
#include "formats/document.hpp"
#include "inventory/answer.hpp"
#include "query/spelling.hpp"
#include "select/choose.hpp"
#include "select/shell.hpp"

namespace wg::cli {
namespace {

struct PickRequest {
    select::Selection selection;
    Key printed = Key::id;
    std::optional<std::string> shell;
};

Result<PickRequest> pick_request(const Arguments& arguments) {
    if (arguments.has("env") && (arguments.has("print") || arguments.has("json")))
        return fail(Failure::invalid, "--env goes with neither --print nor --json");
    auto selection = selection_from(arguments);
    if (!selection) return fail(selection);
    selection->keeps_to_masks = arguments.has("env");
    const auto key = parse_key(arguments.value("print").value_or("id"));
    if (!key) return fail(key);
    const auto shell = arguments.value("env");
    if (const auto known = select::write_exports(shell.value_or(""), {}); !known) return fail(known);
    return PickRequest{std::move(*selection), *key, shell};
}

Result<std::string> pick_output(Machine& machine, const std::vector<std::string>& ids,
                                const PickRequest& request, const Arguments& arguments) {
    if (request.shell) {
        return select::masks_for(machine, request.selection, ids, spelling_from(arguments))
            .and_then([&](const auto& masks) { return select::write_exports(*request.shell, masks); });
    }
    if (const auto asked = machine.ask({.needed = {request.printed}, .about = {ids.begin(), ids.end()}});
        !asked)
        return fail(asked);
    const Inventory& inventory = machine.inventory();
    std::map<std::string_view, const Device*> by_id;
    for (const Device* device : with_partitions(inventory.devices)) by_id.emplace(device->id(), device);
    std::vector<const Device*> devices;
    std::vector<std::string> values;
    for (const std::string& id : ids) {
        // A GPU that was chosen by its address may have told its UUID since.
        const auto device = by_id.contains(id) ? by_id.at(id) : match_device(inventory, id);
        if (!device) return fail(device);
        const Fact fact = answer(inventory, devices.emplace_back(*device), request.printed);
        if (!fact.value)
            return fail(Failure::unknown, "{}", unknown_message(inventory, *device, request.printed));
        values.push_back(printable(bare_text(*fact.value)));
    }
    if (!arguments.has("json")) return join(values, ",") + '\n';
    return render_document(inventory, devices,
                           {{Key::index, Key::partition, Key::id, Key::name, Key::vendor, Key::uuid, Key::pci,
                             Key::memory_total, Key::memory_free, Key::memory_available, request.printed}});
}

Outcome answer_pick(Machine& machine, const Arguments& arguments) {
    const auto request = pick_request(arguments);
    if (!request) return fail(request);
    const auto chosen = select::pick(machine, request->selection);
    if (!chosen) return fail(chosen);
    const std::vector<std::string> ids = select::ids_of(*chosen);
    const auto output = pick_output(machine, ids, *request, arguments);
    if (!output) return fail(output);
    print(*output);
    print_caveats(machine.inventory());
    warn_of_choice(machine, request->selection, ids, chosen->front().warning);
    return 0;
}

Error no_host_error(const std::vector<Error>& refusals) {
    constexpr std::size_t most_hosts_shown = 16;
    const bool is_sure = std::ranges::count(refusals, Failure::unknown, &Error::failure) == 0;
    Error error{is_sure ? Failure::no_match : Failure::unknown,
                is_sure ? "no host has a match" : "cannot tell whether a host has a match"};
    for (std::size_t i = 0; i < std::min(refusals.size(), most_hosts_shown); ++i)
        error.message += '\n' + refusals[i].message;
    if (refusals.size() > most_hosts_shown)
        error.message += wg::format("\nand {} more hosts", refusals.size() - most_hosts_shown);
    return error;
}

// The devices of one job are on one host.
Outcome pick_in_cluster(std::vector<Snapshot>& hosts, const Arguments& arguments) {
    const auto request = pick_request(arguments);
    if (!request) return fail(request);
    if (request->shell) return fail(Failure::invalid, "--env is for one host, and there are several");
    std::unique_ptr<Machine> best_host;
    std::vector<select::Candidate> best;
    std::vector<Error> refusals;
    const auto pick_on = [&](Snapshot& snapshot) {
        auto host = std::make_unique<Machine>(std::move(snapshot));
        auto chosen = select::pick(*host, request->selection);
        return std::pair(std::move(host), std::move(chosen));
    };
    make_in_parallel(hosts, pick_on, [&](auto& picked) {
        auto& [host, chosen] = picked;
        if (!chosen) {
            refusals.push_back(
                {chosen.error().failure, host_label(host->inventory()) + ": " + chosen.error().message});
        } else if (!best_host || is_better(request->selection, *chosen, best)) {
            best = std::move(*chosen);
            best_host = std::move(host);
        }
        return true;
    });
    if (!best_host) return tl::unexpected(no_host_error(refusals));
    const auto output = pick_output(*best_host, select::ids_of(best), *request, arguments);
    if (!output) return fail(output);
    const Inventory& inventory = best_host->inventory();
    const bool as_json = arguments.has("json");
    print(as_json ? as_host_document(*output, inventory) : with_host_names(*output, host_label(inventory)));
    print_host_caveats(inventory);
    warn_of_choice(*best_host, request->selection, select::ids_of(best), best.front().warning);
    if (!as_json) complain(replay_notice(inventory));
    return 0;
}

Outcome run_pick(const Arguments& arguments) {
    const ClusterAnswer for_many =
        arguments.has("each-host") ? for_each_host(answer_pick, NoIf::every_host) : pick_in_cluster;
    return with_hosts(arguments, with_replay_notice(answer_pick), for_many);
}

// `eval "$(whichgpu pick --env)"` loses our exit status, and the script would go on with every GPU.
void make_eval_fail(const std::vector<std::string>& words) {
    for (const std::string& word : words) {
        const auto parts = split(word, '=');
        if (parts.front() == "--env") return print(select::failing_command(parts.size() > 1 ? parts[1] : ""));
    }
}

}  // namespace

Command pick_command() {
    return {
        "pick",
        "The id of the best GPU; it reserves nothing",
        {},
        filters_and({
            {"print", Takes::value, "KEY", "Print this key in place of the id"},
            {"env", Takes::optional_value, "SHELL", "Print the masks, for sh, fish, csh, powershell or cmd"},
            {"each-host", Takes::nothing, "",
             "With many recordings, answer for each host and not the best alone"},
        }),
        "whichgpu pick --memory 8GiB\nwhichgpu pick -n 2 --where 'compute_capability >= 8.0' --print "
        "cuda.index\neval \"$(whichgpu pick --name a100 --env)\"",
        run_pick,
        make_eval_fail};
}

}  // namespace wg::cli
