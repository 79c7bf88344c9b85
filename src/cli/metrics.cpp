
#include <map>
#include "base/parallel.hpp"
#include "cli/console.hpp"
#include "cli/hosts.hpp"
#include "cli/monitor/monitor.hpp"
#include "cli/render/list.hpp"
#include "inventory/inventory.hpp"
#include "platform/files.hpp"

namespace wg::cli {
namespace {

Outcome publish(const monitor::Metrics& metrics, const Arguments& arguments) {
    const std::string path = arguments.value("output").value_or("-");
    const std::string text = monitor::metrics_text(metrics);
    if (path == "-") print(text);
    const auto written =
        path == "-" ? Result<>() : platform::replace_file(path, text, platform::MissingFolders::refuse);
    return written ? Outcome(0) : fail(Failure::invalid, "{}", written.error().message);
}

Outcome answer_metrics(Machine& machine, const Arguments& arguments) {
    if (const auto asked = machine.ask(monitor::monitoring_question()); !asked) return fail(asked);
    monitor::Metrics metrics;
    monitor::add_metrics(metrics, machine.snapshot(), machine.inventory());
    print_caveats(machine.inventory());
    return publish(metrics, arguments);
}

Outcome metrics_of_cluster(std::vector<Snapshot>& hosts, const Arguments& arguments) {
    monitor::Metrics metrics;
    auto host = hosts.begin();
    std::map<std::string, int> namesakes;
    make_in_parallel(hosts, build_inventory, [&](const Inventory& inventory) {
        // Hosts with one label would overwrite each other's series.
        std::string name = host_label(inventory);
        if (const int place = ++namesakes[name]; place > 1) name += wg::format(" #{}", place);
        monitor::add_metrics(metrics, *host++, inventory, name);
        print_host_caveats(inventory);
        return true;
    });
    return publish(metrics, arguments);
}

Outcome run_metrics(const Arguments& arguments) {
    if (arguments.has("json"))
        return fail(Failure::invalid,
                    "metrics writes Prometheus text. `whichgpu --json` has the same figures as JSON.");
    if (arguments.value("output") == "") return fail(Failure::invalid, "--output needs a file's name");
    return with_hosts(arguments, answer_metrics, metrics_of_cluster);
}

}  // namespace

Command metrics_command() {
    return {"metrics",
            "The figures as Prometheus text",
            {},
            {{"output", Takes::value, "FILE",
              "Replace this file in one step, as node_exporter's textfile collector needs", 'o'}},
            "whichgpu metrics\nwhichgpu metrics --output /var/lib/prometheus/node-exporter/whichgpu.prom",
            run_metrics};
}

}  // namespace wg::cli
