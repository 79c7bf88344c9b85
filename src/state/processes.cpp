#include "state/processes.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "platform/files.hpp"
#include "platform/other_processes.hpp"

namespace wg::state {
namespace {

template <typename Responses, typename Visit>
void for_each_process(Responses& responses, Visit visit) {
    for (auto& response : responses) {
        for (auto& device : response.devices) {
            if (device.processes) std::ranges::for_each(*device.processes, visit);
        }
    }
}

bool is_in_container(const std::string& sysroot) {
    constexpr std::string_view hosts_namespace = "pid:[4026531836]";  // the same on every Linux
    return platform::link_name(sysroot + "/proc/self/ns/pid").value_or(std::string(hosts_namespace)) !=
           hosts_namespace;
}

// A process that has memory on a GPU has mapped a device file. Another user's maps cannot be read.
bool may_use_a_device(std::int64_t pid, const std::string& sysroot) {
    bool has_device = false;
    std::string unread;
    const auto read =
        platform::read_in_pieces(wg::format("{}/proc/{}/maps", sysroot, pid), [&](std::string_view piece) {
            const std::vector<std::string_view> lines = split(unread.append(piece), '\n');
            has_device = std::any_of(lines.begin(), lines.end() - 1, [](std::string_view line) {
                return contains(line, " /dev/") && !contains(line, " /dev/shm/") &&
                       !contains(line, " /dev/zero");
            });
            unread = std::string(lines.back());
            return !has_device;
        });
    return has_device || !read;
}

// The files of the jobs that the process's environment names.
std::vector<std::string> jobs_named_by(std::int64_t pid) {
    const std::string named = StartEnvironment(pid).variable(job_variable);
    const auto files = split(named, ',');
    return {files.begin(), files.end()};
}

// `listed` has each process that a driver lists, and whether the driver means our process of that number.
std::vector<std::int64_t> pids_of(const Job& job, const std::map<std::int64_t, bool>& listed,
                                  JobMembers& members) {
    const std::int64_t holder = job.entry.holder.pid;
    std::vector<std::int64_t> pids;
    if (job.in_same_pid_namespace && !listed.contains(holder)) pids.push_back(holder);
    for (const auto& [pid, is_ours] : listed) {
        if (is_ours && members.is_part_of(pid, job)) pids.push_back(pid);
    }
    return pids;
}

}  // namespace

bool is_pid_ours(std::int64_t pid, const std::vector<Response>& responses, const std::string& sysroot) {
    if (!is_in_container(sysroot)) return true;
    bool lists_stranger = false;
    for_each_process(responses, [&](const Process& process) {
        lists_stranger |= process.pid > 0 && platform::is_process_gone(process.pid);
    });
    return !lists_stranger && may_use_a_device(pid, sysroot);
}

std::vector<std::int64_t> lineage_of(std::int64_t pid) {
    std::vector<std::int64_t> lineage;
    // Numbers are reused, so what is read over time can form a ring.
    while (pid > 0 && std::ranges::count(lineage, pid) == 0) {
        lineage.push_back(pid);
        pid = platform::process_state(pid).value_or(platform::ProcessState{}).parent;
    }
    return lineage;
}

StartEnvironment::StartEnvironment(std::int64_t pid)
    : block_(platform::read_attribute(wg::format("/proc/{}/environ", pid)).value_or("")) {}

std::string StartEnvironment::variable(std::string_view name) const {
    const std::string label = wg::format("{}=", name);
    for (const std::string_view entry : split(block_, '\0')) {
        if (entry.starts_with(label)) return std::string(entry.substr(label.size()));
    }
    return "";
}

bool JobMembers::is_part_of(std::int64_t pid, const Job& job) {
    if (!ties_.contains(pid)) ties_[pid] = {lineage_of(pid), jobs_named_by(pid)};
    const auto& [lineage, named_jobs] = ties_.at(pid);
    const bool descends = job.in_same_pid_namespace && std::ranges::count(lineage, job.entry.holder.pid) > 0;
    return descends || std::ranges::count(named_jobs, job.file) > 0;
}

std::vector<Reservation> reservations_in(const Ledger& ledger, const std::vector<Response>& responses,
                                         const std::string& sysroot) {
    std::vector<Reservation> reservations(ledger.has_unreadable_job ? 1 : 0);
    if (ledger.jobs.empty()) return reservations;
    std::map<std::int64_t, bool> listed;
    for_each_process(responses, [&](const Process& process) {
        if (!listed.contains(process.pid)) listed[process.pid] = is_pid_ours(process.pid, responses, sysroot);
    });
    JobMembers members;

    for (const Job& job : ledger.jobs) {
        const Entry& entry = job.entry;
        if (entry.ticket) continue;
        Reservation held{.exclusive = entry.exclusive,
                         .own = job.is_own,
                         .holder = entry.holder,
                         .pids = pids_of(job, listed, members)};
        for (const Claim& claim : entry.claims) {
            held.device = claim.device;
            held.used_before = claim.used_before;
            held.pci = claim.pci;
            held.bytes = bytes_beside_steps(ledger, job, claim);
            reservations.push_back(held);
        }
    }
    return reservations;
}

void name_processes(std::vector<Response>& responses, const std::string& sysroot) {
    for_each_process(responses, [&](Process& process) {
        if (!process.command.empty()) return;
        platform::ProcessNames names = platform::process_names(process.pid, sysroot);
        // A tree of device files need not hold the processes that a live driver lists.
        if (names.program.empty() && !sysroot.empty()) names = platform::process_names(process.pid, "");
        process.user = std::move(names.user);
        process.command = std::move(names.program);
    });
}

}  // namespace wg::state
