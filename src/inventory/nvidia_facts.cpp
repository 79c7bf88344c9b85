#include <algorithm>

#include "base/text.hpp"
#include "inventory/nvidia.hpp"

namespace wg {
namespace {

// NVML's report, if it would have listed this GPU. What somebody pasted may be a part of the machine.
const Report* nvml_list_for(const Device& gpu, const Snapshot& snapshot) {
    for (const Report& report : snapshot.reports) {
        if (report.source != Source::nvml || report.status != Status::ok || !report.tool.empty()) continue;
        const auto asked = report.evidence.find(partial_list);
        if (asked == report.evidence.end() ||
            asked->second.find(gpu.facts.text(Key::pci)) != std::string::npos)
            return &report;
    }
    return nullptr;
}

// In a container /sys shows every card of the host, and the driver offers only those that it was given.
void mark_withheld(Device& gpu, const Report& nvml) {
    std::string reason = "NVIDIA's driver does not offer it to this process";
    const bool has_failed_gpu =
        std::any_of(nvml.evidence.begin(), nvml.evidence.end(),
                    [](const auto& entry) { return entry.first.starts_with("error of"); });
    if (has_failed_gpu) reason += " (" + nvml.message + ")";
    if (!gpu.is_unusable()) gpu.derive(Key::usable, false, Quality::exact, reason);
    if (!gpu.is_hidden()) gpu.derive(Key::visible, false, Quality::exact, reason);
}

}  // namespace

void derive_nvidia_facts(std::vector<Device>& devices, const Snapshot& snapshot) {
    for (Device& gpu : devices) {
        if (gpu.vendor() != "nvidia" || !gpu.is_gpu()) continue;
        if (const auto capability = parse_version(gpu.facts.text(Key::compute_capability))) {
            gpu.derive(Key::architecture, wg::format("sm_{}{}", capability->major, capability->minor));
        }
        // NVML has no memory figures for a part that works in the host's memory.
        const Fact* total = gpu.facts.find(Key::memory_total);
        const bool has_own_memory = total && total->value && total->quality == Quality::exact;
        if (gpu.seen_by.has(Source::nvml) && (has_own_memory || !gpu.partitions.empty()) &&
            !gpu.facts.knows(Key::integrated)) {
            gpu.derive(Key::integrated, false);
        }
        const bool is_offered = gpu.seen_by.has(Source::nvml) || gpu.seen_by.has(Source::cuda);
        const Report* nvml = nvml_list_for(gpu, snapshot);
        if (nvml && !is_offered && gpu.facts.text(Key::driver) == "nvidia") mark_withheld(gpu, *nvml);
    }
}

}  // namespace wg
