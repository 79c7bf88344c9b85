
#include <algorithm>

#include "base/text.hpp"
#include "cli/monitor/monitor.hpp"
#include "cli/render/style.hpp"

namespace wg::cli::monitor {
namespace {

struct Gauge {
    std::string_view name;  // after "whichgpu_"
    std::string_view help;
};

// Dashboards and alerts hold these names, so they do not follow the keys' by themselves.
constexpr std::pair<Key, Gauge> key_gauges[] = {
    {Key::memory_total, {"memory_total_bytes", "The GPU's own memory."}},
    {Key::memory_reserved, {"memory_reserved_bytes", "Memory kept by the driver and firmware."}},
    {Key::memory_used, {"memory_used_bytes", "Memory held by processes."}},
    {Key::memory_free, {"memory_free_bytes", "Memory held by nobody."}},
    {Key::memory_shared, {"memory_shared_bytes", "Host memory that the GPU may use as its own."}},
    {Key::memory_shared_used, {"memory_shared_used_bytes", "Host memory that the GPU uses now."}},
    {Key::memory_available,
     {"memory_available_bytes", "What a new process can really allocate. It errs low."}},
    {Key::utilization,
     {"utilization_ratio", "The share of the last moment that the GPU spent running work."}},
    {Key::temperature, {"temperature_celsius", "The chip's temperature."}},
    {Key::power, {"power_watts", "The power that the GPU draws."}},
    {Key::usable, {"usable", "0 for no driver, vfio, a version mismatch or a denied device file."}},
    {Key::suspended, {"suspended", "1 while the GPU is powered down."}},
    {Key::host_memory_total, {"host_memory_total_bytes", "The host's memory, within cgroup limits."}},
    {Key::host_memory_available, {"host_memory_available_bytes", "What the host can give without swapping."}},
};
constexpr Gauge gpu_info{"gpu_info", "Always 1. The labels say what the GPU is."};
constexpr Gauge gpu_count{"gpus", "The GPUs that were found, without their partitions."};
constexpr Gauge process_count{"processes", "The processes on the GPU."};
constexpr Gauge reservation_count{"reservations", "The jobs that hold a reservation on the GPU."};
constexpr Gauge reservation_bytes{"reservations_bytes", "The memory that jobs have reserved, used or not."};
constexpr Gauge source_up{"source_up", "1 if the source answered, and 0 if it is absent or in trouble."};
constexpr Gauge source_failed{"source_failed", "1 if the source is there, and failed, crashed or timed out."};
constexpr Gauge recording_time{"recording_timestamp_seconds", "When the replayed recording was made."};

// With the comma before it. To Prometheus an empty label is the same as none.
std::string label(std::string_view name, std::string_view value) {
    return value.empty() ? "" : wg::format(R"(,{}="{}")", name, escaped(printable(value), R"("\)"));
}

std::string in_base_unit(Key key, const Facts& facts) {
    if (const auto is_so = facts.boolean(key)) return *is_so ? "1" : "0";
    const auto whole = facts.integer(key);
    if (!whole) return wg::format("{}", facts.real(key).value_or(0));
    return info(key).unit == Unit::percent ? wg::format("{}", static_cast<double>(*whole) / 100)
                                           : std::to_string(*whole);
}

void set(Metrics& metrics, const Gauge& gauge, const std::string& labels, std::string value) {
    auto& series =
        metrics[wg::format("# HELP whichgpu_{0} {1}\n# TYPE whichgpu_{0} gauge\n", gauge.name, gauge.help)];
    series[std::string(gauge.name) + (labels.empty() ? "" : '{' + labels.substr(1) + '}')] = std::move(value);
}

void add_figures(Metrics& metrics, const Facts& facts, const std::string& labels) {
    for (const auto& [key, gauge] : key_gauges) {
        if (facts.knows(key)) set(metrics, gauge, labels, in_base_unit(key, facts));
    }
}

void add_gpu(Metrics& metrics, const Device& gpu, const Snapshot& snapshot, bool is_pasted,
             const std::string& host) {
    std::string labels = host + label("id", gpu.id());
    for (const Key key : {Key::index, Key::partition}) {
        if (const auto number = gpu.facts.integer(key))
            labels += label(info(key).name, std::to_string(*number));
    }
    add_figures(metrics, gpu.facts, labels);

    std::string identity = labels;
    for (const Key key :
         {Key::name, Key::vendor, Key::uuid, Key::pci, Key::architecture, Key::driver, Key::driver_version})
        identity += label(info(key).name, gpu.facts.text(key));
    set(metrics, gpu_info, identity, "1");

    if (gpu.processes) set(metrics, process_count, labels, std::to_string(gpu.processes->size()));
    // Another tool's report tells nothing of reservations.
    if (is_pasted) return;
    std::size_t count = 0;
    double bytes = 0;
    for (const Reservation& held : snapshot.reservations) {
        if (held.device != gpu.id()) continue;
        ++count;
        bytes += static_cast<double>(held.bytes);
    }
    set(metrics, reservation_count, labels, std::to_string(count));
    set(metrics, reservation_bytes, labels, wg::format("{}", bytes));
}

}  // namespace

void add_metrics(Metrics& metrics, const Snapshot& snapshot, const Inventory& inventory,
                 std::string_view host_name) {
    const std::string host = label("host", host_name);
    add_figures(metrics, inventory.host, host);
    for (const Device* gpu : monitored_gpus(inventory))
        add_gpu(metrics, *gpu, snapshot, inventory.pasted, host);
    set(metrics, gpu_count, host, std::to_string(std::ranges::count_if(inventory.devices, &Device::is_gpu)));
    for (const SourceOutcome& source : inventory.sources) {
        // Whether it would have answered is unknown.
        if (source.status == Status::skipped) continue;
        const std::string labels = host + label("source", source.name) + label("driver", source.driver);
        set(metrics, source_up, labels, source.status == Status::ok ? "1" : "0");
        set(metrics, source_failed, labels, is_trouble(source.status) ? "1" : "0");
    }
    if (inventory.replayed && inventory.time)
        set(metrics, recording_time, host, std::to_string(*inventory.time));
}

std::string metrics_text(const Metrics& metrics) {
    std::string text;
    for (const auto& [heading, series] : metrics) {
        text += heading;
        for (const auto& [name, value] : series) text += wg::format("whichgpu_{} {}\n", name, value);
    }
    return text;
}

}  // namespace wg::cli::monitor
