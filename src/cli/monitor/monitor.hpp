#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/render/style.hpp"
#include "model/device.hpp"
#include "query/machine.hpp"

// What `watch` and `metrics` sample, and the forms in which they write it.
namespace wg::cli::monitor {

// The figures of `list`, and the processes. It wakes no GPU.
Question monitoring_question();

// Each GPU, followed by its partitions.
std::vector<const Device*> monitored_gpus(const Inventory& inventory);

// Reads a machine again and again, from drivers that are started once.
class Sampler {
public:
    explicit Sampler(Settings settings);

    Result<> sample();
    // After a sample that succeeded.
    [[nodiscard]] Machine& machine() { return *machine_; }

private:
    bool has_bus_changed();

    Settings settings_;
    std::optional<Machine> machine_;
    std::unique_ptr<Reader> bus_reader_;
    std::vector<Facts> bus_;
    std::chrono::steady_clock::time_point next_look_;
};

constexpr std::size_t longest_graph = 40;

// Shares from 0 to 1, oldest first, with nothing for a sample that did not tell it.
using Shares = std::deque<std::optional<double>>;

// A character for each of the last samples, newest on the right. Empty if none of them is known.
std::string graph_of(const Shares& shares, std::size_t width);

struct Track {
    std::string name;
    Shares memory;
    Shares load;
    bool is_partition = false;
    bool is_gone = false;
};

// The last samples of each GPU, and of those that have disappeared, by their lasting names.
using History = std::map<std::string, Track>;

void add_sample(History& history, const Inventory& inventory);
// The GPU's PCI address, or its id if it has none.
std::string lasting_name(const Device& gpu);

// The list with its graphs, then the processes and reservations.
std::string render_frame(const Snapshot& snapshot, const Inventory& inventory, const History& history,
                         const Style& style);

// What draws these lines over the last frame. Those that do not fit in `rows` are counted in the last.
std::string drawn_in_place(std::string_view lines, std::size_t rows);

using WallTime = std::chrono::system_clock::time_point;

// One sample on one line, for a pipe or a file:
// "2025-03-01T12:00:00Z  GPU 0: 2.0 GiB used, 76.5 GiB available, 97% load, 1 running; GPU 1: asleep"
std::string text_line(const Snapshot& snapshot, const Inventory& inventory, WallTime time);

// The document of `list --json`, with the time, and in each device what `ps --json` tells of it.
std::string json_line(const Snapshot& snapshot, const Inventory& inventory, WallTime time);

// Prometheus' text format wants the series of a metric together, and none twice. So the values are kept by
// the metric's heading, and then by the series' name and labels.
using Metrics = std::map<std::string, std::map<std::string, std::string>>;

// `host_name` is for many hosts in one text. For one, Prometheus adds the label `instance` itself.
void add_metrics(Metrics& metrics, const Snapshot& snapshot, const Inventory& inventory,
                 std::string_view host_name = {});
std::string metrics_text(const Metrics& metrics);

}  // namespace wg::cli::monitor
