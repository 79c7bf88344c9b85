// The rules that hold for every vendor.
#include <algorithm>
#include <map>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "diagnose/diagnosis.hpp"
#include "diagnose/evidence.hpp"
#include "diagnose/lanes.hpp"
#include "inventory/runtime.hpp"
#include "model/vendor.hpp"

namespace wg::diagnose {
namespace {

constexpr const char* slow_or_stuck =
    "whichgpu doctor --timeout 60  # tells slow from stuck; if it is stuck, ";

void find_hung_gpus(Diagnosis& known) {
    const auto hangs = [](const Device& gpu) { return gpu.facts.reason(Key::usable) == Reason::hung; };
    for (const Device* gpu : known.gpus("", hangs)) {
        Finding& finding = known.explain("driver-timeout", Severity::error, {gpu});
        finding.message = mention({gpu}) + " does not answer in time as its driver attaches it.";
        finding.fix = slow_or_stuck + known.on_the_host("sudo dmesg may tell why; else reboot");
        if (const auto amend = advice_for(gpu->vendor()).amend) amend(known, finding);
        finding.evidence = {wg::format("{}: {}", gpu->facts.text(Key::pci), gpu->facts.note(Key::usable))};
        // A library that attaches every GPU as it starts waits for this one too.
        std::erase_if(known.responses, [&](const Response* response) {
            return response->status == Status::timeout && vendor_of(*response) == gpu->vendor();
        });
    }
}

// For what a vendor's own rule has left, such as a card that the PCI bus alone shows.
void find_silent_gpus(Diagnosis& known) {
    const auto is_lost = [](const Device& gpu) { return gpu.facts.reason(Key::usable) == Reason::lost; };
    for (const Device* gpu : known.gpus("", is_lost)) {
        Finding& finding = known.explain("device-lost", Severity::error, {gpu});
        finding.message = wg::format("{} cannot be used: {}.", mention({gpu}), gpu->facts.note(Key::usable));
        finding.fix = known.on_the_host("power the machine off and on; sudo dmesg tells what happened");
    }
}

void find_vfio(Diagnosis& known, const Advice& advice) {
    const Gpus kept = known.gpus(advice.vendor, [](const Device& gpu) {
        const std::string_view driver = gpu.facts.text(Key::driver);
        return contains(driver, "vfio") || driver == "pci-stub" || driver == "pciback";
    });
    if (kept.empty()) return;
    const Facts& gpu = kept.front()->facts;
    // Beside a working card, it was most likely meant.
    Finding& finding = known.explain_binding("vfio", error_unless(known.has_usable_gpu(advice.vendor)), kept);
    finding.message = wg::format("{} holds {} for a virtual machine.", gpu.text(Key::driver), mention(kept));
    finding.fix = known.on_the_host(wg::format(
        "to use it here, stop the virtual machine and run: sudo driverctl unset-override {}; or take "
        "its id out of vfio-pci.ids on the kernel's command line and in /etc/modprobe.d, and reboot",
        known.word(gpu.text(Key::pci))));
}

void find_missing_driver(Diagnosis& known, const Advice& advice) {
    const Gpus bare = known.gpus(advice.vendor, [](const Device& gpu) {
        return gpu.seen_by.has(Source::sysfs) && gpu.is_unusable() && !gpu.facts.knows(Key::driver);
    });
    if (bare.empty()) return;
    const bool is_minor = advice.vendor == "other" || (advice.is_often_spare && known.has_usable_gpu());
    Finding& finding = known.explain_binding("no-driver", error_unless(is_minor), bare);
    finding.message = wg::format("No kernel driver is bound to {}.", mention(bare));
    finding.fix = advice.load_driver;
    if (advice.needs_modeset && !known.evidence(clue::nomodeset).empty()) {
        finding.message += " The kernel was started with nomodeset, which keeps it from loading one.";
        finding.fix = "take nomodeset out of /etc/default/grub, then: sudo update-grub && sudo reboot";
    }
    if (advice.amend) advice.amend(known, finding);
    finding.fix = known.on_the_host(finding.fix);
}

void find_denied_files(Diagnosis& known, const Advice& advice) {
    const auto is_denied = [&](const Device& gpu) { return !known.file_of(gpu, clue::denied).empty(); };
    const Gpus denied = known.gpus(advice.vendor, is_denied);
    if (denied.empty() || advice.give_to_container.empty()) return;
    const std::string_view file = known.file_of(*denied.front(), clue::denied);
    const std::string group(known.evidence(clue::group_of(file)));
    Finding& finding = known.explain("permission", Severity::error, denied);
    finding.message = wg::format("This user may not open {}{}, and so cannot use {}.", file,
                                 group.empty() ? "" : ", which is for the group " + group, mention(denied));
    finding.evidence = {wg::format("access to {} is denied", file)};
    finding.fix = known.way_into(file);
}

void find_withheld_gpus(Diagnosis& known, const Advice& advice) {
    const Gpus withheld = known.gpus(advice.vendor, [&](const Device& gpu) {
        // A runtime that reached the GPU is better proof than a look at its files.
        for (const SourceInfo& row : all_sources()) {
            if (row.cost == Cost::runtime && gpu.seen_by.has(row.source)) return false;
        }
        const bool is_excused = advice.excuses_missing_file && advice.excuses_missing_file(known, gpu);
        return !known.file_of(gpu, clue::blocked).empty() ||
               (!is_excused && !known.file_of(gpu, clue::missing).empty());
    });
    if (withheld.empty() || advice.give_to_container.empty()) return;
    const std::string_view blocked = known.file_of(*withheld.front(), clue::blocked);
    const std::string_view missing = known.file_of(*withheld.front(), clue::missing);
    const std::string names = mention(withheld);
    // Being given some of a machine's GPUs is how it is meant to work.
    const bool has_others = withheld.size() < known.counted_gpus(advice.vendor).size();
    Finding& finding = known.explain("permission", has_others ? Severity::note : Severity::error, withheld);
    finding.message = "This process was not given " + names + ", as in a job that did not ask for it.";
    finding.fix = "ask the scheduler for it, as with srun --gpus=1";
    if (!blocked.empty()) finding.evidence.push_back(wg::format("a device cgroup blocks {}", blocked));
    if (!missing.empty()) finding.evidence.push_back(wg::format("{} does not exist", missing));
    if (known.in_container()) {
        finding.code = "container";
        finding.message = wg::format("This container was started without {}.", names);
        finding.fix = wg::format("start it with the GPU: {}", advice.give_to_container);
        finding.evidence.push_back(wg::format("{} shows a container", known.evidence(clue::container)));
    } else if (blocked.empty()) {
        finding.code = "no-device-file";
        finding.message = wg::format("{} is missing, so nothing can reach {}.", missing, names);
        finding.fix = wg::format("{}; in a container or sandbox, start it with the GPU: {}",
                                 advice.make_device_files, advice.give_to_container);
    }
}

// When one vendor's driver is ill all its libraries fail, which is one finding.
std::map<std::string, Responses> group_by_driver(const Diagnosis& known, Status status) {
    std::map<std::string, Responses> groups;
    for (const Response* response : known.responses) {
        if (response->status != status) continue;
        const std::string vendor(vendor_of(*response));
        groups[vendor.empty() ? name_with_driver(*response) : vendor].push_back(response);
    }
    return groups;
}

bool is_icd(const Response* response) { return info(response->source).vendor.empty(); }

// `what` goes on from the drivers' names. An ICD alone leaves the GPUs open to other APIs, and other rules.
Finding& explain_trouble(Diagnosis& known, const Responses& group, const char* code, std::string_view what) {
    const Response& first = *group.front();
    const Gpus gpus = std::ranges::all_of(group, is_icd) ? Gpus{} : known.gpus(vendor_of(first));
    Finding& finding = known.explain(code, Severity::error, gpus);
    std::vector<std::string> names;
    for (const Response* response : group) {
        names.push_back(name_with_driver(*response));
        finding.evidence.push_back(quote(*response));
    }
    finding.message = wg::format("The driver for {} {}.", join(names, " and "), what);
    const char* folder = known.on_windows()               ? "the registry"
                         : first.source == Source::opencl ? "/etc/OpenCL/vendors"
                                                          : "/usr/share/vulkan/icd.d";
    finding.fix = first.driver.empty()
                      ? known.on_the_host("sudo dmesg  # may tell why; reinstall the driver, and reboot")
                      : wg::format("reinstall the package that holds {}, or remove its file from {}",
                                   known.word(first.driver), folder);
    return finding;
}

void find_dead_drivers(Diagnosis& known) {
    for (const auto& [name, group] : group_by_driver(known, Status::crashed))
        explain_trouble(known, group, "driver-crash", "crashes, and so will programs that load it");
    for (const auto& [name, group] : group_by_driver(known, Status::timeout)) {
        Finding& finding = explain_trouble(known, group, "driver-timeout", "does not answer in time");
        finding.fix.insert(0, slow_or_stuck);
        if (const auto amend = advice_for(name).amend) amend(known, finding);
    }
}

template <bool of_icds>
void find_failed_drivers(Diagnosis& known) {
    for (auto& [name, group] : group_by_driver(known, Status::failed)) {
        if (std::ranges::all_of(group, is_icd) != of_icds) continue;
        std::ranges::stable_sort(group, {}, &Response::source);
        const Response& first = *group.front();
        Finding& finding = explain_trouble(known, group, "driver-error", "fails: " + first.message);
        // A library with no GPU to serve, or one ICD among others, stops no program that could have run.
        // But whoever ran a vendor's tool expects a card.
        finding.severity = error_unless(finding.gpus.empty() && first.tool.empty());
        const auto fix_for = advice_for(name).fix_for;
        if (std::string fix = fix_for ? fix_for(known, first) : ""; !fix.empty())
            finding.fix = std::move(fix);
    }
}

void find_other_obstacles(Diagnosis& known) {
    for (const Device* gpu : known.gpus("", &Device::is_unusable)) {
        Finding& finding =
            known.explain("unusable", error_unless(known.has_usable_gpu(gpu->vendor())), {gpu});
        finding.message = wg::format("{} cannot be used: {}.", mention({gpu}), gpu->facts.note(Key::usable));
        if (gpu->facts.reason(Key::usable) == Reason::no_partition)
            finding.fix = advice_for(gpu->vendor()).make_partition;
        if (finding.fix.empty())
            finding.fix = known.on_the_host("sudo dmesg  # tells what the driver made of it");
    }
}

// An ICD of the vendor's own, or Mesa's, that starts and lists nothing.
void blame_empty_icd(const Diagnosis& known, const Advice& advice, const Response& icd, Finding& finding) {
    finding.message = wg::format("The OpenCL driver {} is installed, and does not list {}.", icd.driver,
                                 mention(finding.gpus));
    if (vendor_of(icd) == advice.vendor) {
        finding.fix =
            wg::format("update the package that holds {}, or install a release of it that knows this chip",
                       known.word(icd.driver));
    } else if (contains(known.evidence(clue::rusticl_setting), advice.mesa_driver)) {
        finding.fix = "update Mesa, or " + std::string(advice.install_icd);
    } else {
        finding.message += " It lists only the GPUs that RUSTICL_ENABLE names.";
        finding.fix = wg::format("export RUSTICL_ENABLE={}", advice.mesa_driver);
    }
}

// No error: a machine that runs only its vendor's own runtime is healthy without one.
void find_missing_icd(Diagnosis& known, const Advice& advice) {
    const Gpus gpus = known.gpus(advice.vendor);
    if (gpus.empty() || advice.install_icd.empty() || !known.response(Source::opencl)) return;
    if (!known.gpus(advice.vendor, seen_by(Source::opencl)).empty()) return;
    const std::string effect = "OpenCL programs do not see " + mention(gpus);
    Finding finding{.code = "no-icd",
                    .severity = Severity::warning,
                    .message = effect + ", for which no OpenCL driver (ICD) is registered.",
                    .fix = std::string(advice.install_icd),
                    .gpus = gpus};
    if (known.on_windows()) finding.fix = "install the driver from the maker of the GPU, which brings one";
    if (advice.amend) advice.amend(known, finding);
    for (const Response& response : known.snapshot.responses) {
        if (response.source != Source::opencl) continue;
        const bool is_its_own = vendor_of(response) == advice.vendor;
        // What another tool printed has no ICD's name, and a driver in trouble has a finding already.
        if (!response.tool.empty() || (is_its_own && is_trouble(response.status))) return;
        if (!response.message.empty()) finding.evidence.push_back(quote(response));
        const bool is_mesas = !advice.mesa_driver.empty() && contains(lower(response.driver), "rusticl");
        if (response.status == Status::ok && (is_its_own || is_mesas))
            blame_empty_icd(known, advice, response, finding);
        if (!is_its_own || response.status != Status::absent) continue;
        finding.message = wg::format("An OpenCL ICD file names {}, which is not installed, so {}.",
                                     response.driver, effect);
        finding.fix = wg::format("install the package that holds {}, or mend the ICD file",
                                 known.word(response.driver));
    }
    known.findings.push_back(finding);
}

// Those that hide any of the GPUs. The first counts within the others, and is the one to drop.
std::vector<std::string_view> variables_hiding(const Diagnosis& known, const Gpus& hidden) {
    std::vector<std::string_view> names;
    for (const Runtime* runtime : all_runtimes()) {
        for (const std::string_view name : runtime->masks) {
            std::erase(names, name);
            if (known.variable(name) && std::ranges::count(hidden, name, &Device::hidden_by) > 0)
                names.insert(names.begin(), name);
        }
    }
    return names;
}

// A mask for one vendor's card may also hide another's chip in the processor, which nobody misses.
bool is_for_another_vendor(const Diagnosis& known, std::string_view variable, std::string_view vendor) {
    for (const Runtime* runtime : all_runtimes()) {
        if (std::ranges::count(runtime->masks, variable) == 0) continue;
        const std::string_view owner = info(runtime->source).vendor;
        return owner != vendor && std::ranges::count(known.inventory.devices, owner, &Device::vendor) > 0;
    }
    return false;
}

void find_hidden_gpus(Diagnosis& known) {
    for (const VendorInfo& vendor : all_vendors()) {
        const Gpus hidden = known.gpus(vendor.name, &Device::is_hidden);
        const auto variables = variables_hiding(known, hidden);
        if (variables.empty()) continue;
        std::vector<std::string> masks;
        for (const std::string_view name : variables)
            masks.push_back(
                wg::format("{}={}", name, known.variable(name) == "" ? "''" : *known.variable(name)));
        const std::string_view mask = *known.variable(variables.front());
        const bool is_meant = !is_for_another_vendor(known, variables.front(), vendor.name);
        const bool hides_all =
            is_meant && std::ranges::all_of(known.counted_gpus(vendor.name), &Device::is_hidden);
        const auto is_garbled_mask = advice_for(vendor.name).is_garbled_mask;
        const bool is_garbled = is_meant && is_garbled_mask && is_garbled_mask(mask);
        const char* code = (hides_all || is_garbled) && !means_none(mask) ? "bad-mask" : "masked";
        Finding& finding =
            known.explain(code, hides_all || is_garbled ? error_unless(!hides_all) : Severity::note, hidden);
        finding.message =
            wg::format("{} {} hidden by {}.", mention(hidden), hidden.size() == 1 ? "is" : "are",
                       join(masks, ", which counts within what is left by "));
        if (is_garbled) finding.message += " The list ends at the first entry that is no number or UUID.";
        finding.fix = wg::format("unset {}", variables.front());
        const bool is_placed = std::ranges::any_of(known.snapshot.reservations, &Reservation::own);
        if (is_placed && known.has_usable_gpu() && !is_garbled && (!hides_all || means_none(mask))) {
            finding.message += " This job has reserved a GPU, and the mask keeps it there.";
            finding.fix = "none is needed; for more GPUs, start the job with: whichgpu run -n COUNT";
        }
        finding.evidence = masks;
    }
}

bool explain_orphans(Diagnosis& known, const Device& gpu, const Process& ended) {
    std::vector<std::string> pids;
    for (const std::string_view word : split_words(known.evidence(clue::orphans_of(ended.pid)))) {
        if (parse_integer(word) > 0) pids.emplace_back(word);
    }
    const std::string orphans = join(pids, " ");
    if (orphans.empty()) return false;
    Finding& finding = known.add("memory-held", Severity::warning, {&gpu});
    finding.message = wg::format(
        "{} is held on {} for pid {}, which has ended. Orphaned workers still have the driver open: pid {}.",
        ended.bytes ? format_bytes(*ended.bytes) : "Memory", mention({&gpu}), ended.pid, orphans);
    finding.fix = "if they were forgotten: kill " + orphans;
    return true;
}

// It is idle by nature, and killing it ends the user's session. Only NVML tells which processes just draw.
bool runs_the_desktop(const Process& process) {
    constexpr std::string_view programs[] = {"X",        "Xorg",         "Xwayland", "gnome-shell",
                                             "kwin_x11", "kwin_wayland", "sway",     "Hyprland",
                                             "weston",   "dwm.exe"};
    const std::string_view command = process.command;
    return process.kind == ProcessKind::graphics ||
           std::ranges::count(programs, command.substr(command.find_last_of("/\\") + 1)) > 0;
}

void find_held_memory(Diagnosis& known) {
    for (const Device* gpu : known.gpus()) {
        if (!gpu->processes) continue;
        for (const Process& process : *gpu->processes) {
            // To kill 0 or less is to kill a whole group.
            if (process.pid <= 0) continue;
            if (explain_orphans(known, *gpu, process)) continue;
            const bool is_stopped = !known.evidence(clue::stopped(process.pid)).empty();
            if (!is_stopped && runs_the_desktop(process)) continue;
            const auto severity =
                is_stopped ? Severity::warning : severity_of_holding(*gpu, process.bytes.value_or(0));
            if (!severity || (!is_stopped && gpu->facts.integer(Key::utilization) != 0)) continue;
            Finding& finding = known.add("memory-held", *severity, {gpu});
            finding.message = wg::format(
                "{} is held on {} by {}, which {}.", process.bytes ? format_bytes(*process.bytes) : "Memory",
                mention({gpu}), mention_process(process),
                is_stopped ? "is stopped, as by Ctrl-Z" : "runs no work on it just now");
            finding.fix = wg::format("if it was forgotten: {} {}",
                                     known.on_windows() ? "taskkill /PID" : "kill", process.pid);
            if (is_stopped) finding.fix += wg::format("; kill -CONT {}", process.pid);
        }
    }
}

void find_no_gpu(Diagnosis& known) {
    if (std::ranges::any_of(known.inventory.devices, &Device::is_gpu)) return;
    Finding finding{
        .code = "no-gpu",
        .severity = Severity::note,
        .message = "No GPU was found on this machine.",
        .fix = "if it should have one, see that lspci lists it; a virtual machine must be given its GPU"};
    for (const Response& response : known.snapshot.responses) {
        // A driver that failed may know of one, and has its own finding. So may an unread part of a paste.
        if (is_trouble(response.status) || (!response.tool.empty() && !known.inventory.warnings.empty()))
            return;
        // Another tool's output speaks for its own API alone.
        if (!response.tool.empty() && response.source != Source::sysfs) {
            finding.message = wg::format(
                "{0} lists no GPU: the machine has none, or lacks a driver that {0} needs.", response.tool);
            finding.fix = "run whichgpu doctor on that machine, which tells which";
        } else if (response.source == Source::sysfs && !response.message.empty()) {
            finding.evidence.push_back(quote(response));
        }
    }
    if (known.in_container()) finding.fix += ", and so must a container (docker run --gpus all)";
    if (known.under_wsl()) finding.fix = "install the driver for the GPU on Windows, and none inside WSL";
    if (known.on_windows())
        finding.fix = "if it should have one, see that Device Manager lists it, and install its driver";
    known.findings.push_back(finding);
}

template <void (*rule)(Diagnosis&, const Advice&)>
void for_each_vendor(Diagnosis& known) {
    for (const Advice* advice : all_advice()) rule(known, *advice);
}

constexpr Rule general_rules[] = {
    {Stage::attaching, find_hung_gpus},
    {Stage::kernel_driver, find_silent_gpus},
    {Stage::kernel_driver, for_each_vendor<find_vfio>},
    {Stage::kernel_driver, for_each_vendor<find_missing_driver>},
    {Stage::permissions, for_each_vendor<find_denied_files>},
    {Stage::device_files, for_each_vendor<find_withheld_gpus>},
    {Stage::libraries, find_dead_drivers},
    {Stage::libraries, find_failed_drivers<false>},
    {Stage::libraries, find_other_obstacles},
    {Stage::masks, find_hidden_gpus},
    {Stage::masks, find_failed_drivers<true>},  // an ICD may fail under a mask that leaves it no GPU
    {Stage::masks, for_each_vendor<find_missing_icd>},
    {Stage::usage, find_held_memory},
    {Stage::usage, find_narrow_links},
    {Stage::usage, find_no_gpu},
};

}  // namespace
}  // namespace wg::diagnose

std::vector<wg::Finding> wg::find_faults(const Snapshot& snapshot, const Inventory& inventory) {
    using namespace diagnose;
    Rules rules;
    for (const Rules& table : all_vendor_rules()) rules.insert(rules.end(), table.begin(), table.end());
    rules.insert(rules.end(), std::begin(general_rules), std::end(general_rules));
    for (const Rule& rule : python_rules()) rules.push_back(rule);
    std::ranges::stable_sort(rules, {}, &Rule::stage);
    Diagnosis known(snapshot, inventory);
    for (const Rule& rule : rules) rule.apply(known);
    std::ranges::stable_sort(known.findings, {}, &Finding::severity);
    return std::move(known.findings);
}
