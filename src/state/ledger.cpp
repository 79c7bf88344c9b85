#include "state/ledger.hpp"

#include <algorithm>
#include <filesystem>
#include <random>
#include <thread>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "platform/other_processes.hpp"
#include "platform/process.hpp"
#include "state/growth.hpp"
#include "state/processes.hpp"

namespace wg::state {
namespace {

using namespace std::chrono_literals;
using platform::Activity;
using platform::SharedFile;

constexpr std::string_view entry_suffix = ".job";
constexpr std::size_t longest_entry = 256 * KiB;
// A job that waits touches its file at least twice as often.
constexpr auto longest_silence = 10s;

Error with_advice(Error error) {
    error.message = "reservations need their state folder: " + error.message +
                    ". Mend that, or have all users of the GPUs set WHICHGPU_STATE_DIR to another.";
    return error;
}

// Prefer the PID to the lock: a keeper can be killed, or lag, and a forked child shares a lock. The lock
// decides for a process that we cannot see.
bool lives(const Job& job, const SharedFile& file, const std::optional<platform::ProcessState>& state) {
    if (!job.in_same_pid_namespace) return file.is_held;
    if (!state) return file.is_held && !platform::is_process_gone(job.entry.holder.pid);
    return state->start_time == job.entry.start_time && (file.is_held || state->activity != Activity::ending);
}

// False if the job has ended.
bool update(Job& job, const SharedFile& file) {
    const auto state =
        job.in_same_pid_namespace ? platform::process_state(job.entry.holder.pid) : std::nullopt;
    job.is_stalled =
        job.entry.ticket && (file.age > longest_silence || (state && state->activity == Activity::stopped));
    return lives(job, file, state);
}

// A program that reserved for itself shares only with the programs that it gives the job's variable.
void mark_own(std::vector<Job>& jobs) {
    if (jobs.empty()) return;
    const std::vector<std::int64_t> ours = lineage_of(platform::process_id());
    const std::string named = platform::get_variable(job_variable).value_or("");
    for (Job& job : jobs) {
        const std::int64_t holder = job.entry.holder.pid;
        const bool is_related =
            job.entry.is_command ? std::ranges::count(ours, holder) > 0 : ours.front() == holder;
        job.is_own =
            (job.in_same_pid_namespace && is_related) || std::ranges::count(split(named, ','), job.file) > 0;
    }
}

Result<Entry> entry_in(const SharedFile& file) {
    return file.fault.empty() ? read_entry(file.text) : fail(Failure::system, "{}", file.fault);
}

Ledger read_jobs(const platform::SharedFolder& folder, bool has_lock, const std::set<std::string>& skipped) {
    Ledger ledger;
    std::optional<std::string> our_space;
    for (std::string& name : folder.names()) {
        if (!name.ends_with(entry_suffix) || skipped.contains(name)) continue;
        const auto file = folder.read(name, longest_entry);
        // Without the lock, a file may be in the making.
        if (!file || (file->text.empty() && file->fault.empty() && !has_lock)) continue;
        auto entry = entry_in(*file);
        if (!entry && file->is_held) {
            ledger.faults.push_back(wg::format("the reservation {}/{} {}", printable(state_path()),
                                               printable(name), entry.error().message));
            ledger.has_unreadable_job = true;
            continue;
        }
        if (!our_space) our_space = platform::process_space();
        Job job{std::move(name), entry.value_or(Entry{})};
        job.in_same_pid_namespace = !our_space->empty() && job.entry.process_space == our_space;
        if (update(job, *file)) {
            ledger.jobs.push_back(std::move(job));
        } else if (has_lock) {
            folder.remove(job.file);
        }
    }
    mark_own(ledger.jobs);
    add_uses(ledger);
    if (has_lock) remove_unused_counts(folder, ledger);
    std::ranges::sort(ledger.jobs, {},
                      [](const Job& job) { return std::pair(job.entry.ticket, job.entry.holder.pid); });
    return ledger;
}

std::string describe_lock_holder(std::optional<std::int64_t> pid) {
    if (!pid || *pid <= 0) return "another process, which may be stopped. Resume it or end it";
    const auto state = platform::process_state(*pid);
    return wg::format("{} (pid {}){}. Resume it or end it",
                      printable(platform::process_names(*pid, "").program), *pid,
                      state && state->activity == Activity::stopped ? ", which is stopped" : "");
}

}  // namespace

std::string state_path() {
    const std::string chosen = platform::get_variable(folder_variable).value_or("");
    if (chosen.empty()) return platform::SharedFolder::usual_path();
    std::error_code error;
    const std::u8string path =
        std::filesystem::absolute(std::u8string(chosen.begin(), chosen.end()), error).u8string();
    return error ? chosen : std::string(path.begin(), path.end());
}

Ledger read_ledger(const std::set<std::string>& files_to_skip) {
    const auto folder = platform::SharedFolder::open(state_path());
    if (!folder) return {.faults = {"reservations are not counted: " + folder.error().message}};
    if (!*folder) return {};
    if (Ledger ledger = read_jobs(**folder, false, files_to_skip); !ledger.has_unreadable_job) return ledger;
    // A file in the making is closed to other users for a moment.
    std::this_thread::sleep_for(20ms);
    return read_jobs(**folder, false, files_to_skip);
}

std::int64_t bytes_beside_steps(const Ledger& ledger, const Job& job, const Claim& claim) {
    std::int64_t left = claim.bytes;
    for (const Job& step : ledger.jobs) {
        if (step.entry.ticket || step.entry.step_of != job.file) continue;
        for (const Claim& drawn : step.entry.claims) {
            if (drawn.device == claim.device) left -= std::min(left, drawn.bytes);
        }
    }
    return left;
}

void keep_running_commands(const Ledger& earlier, Ledger& ledger) {
    for (Job job : earlier.jobs) {
        const auto is_same = [&](const Job& other) { return other.entry.holder == job.entry.holder; };
        job.has_lost_file = true;
        if (job.entry.is_command && !job.entry.ticket && std::ranges::none_of(ledger.jobs, is_same) &&
            update(job, {}))
            ledger.jobs.push_back(std::move(job));
    }
}

// Containers that share the folder have the same process numbers.
std::string new_file_name() {
    return wg::format("{}-{:08x}{}", platform::process_id(), std::random_device()(), entry_suffix);
}

Result<StateFolder> StateFolder::open() {
    auto folder = platform::SharedFolder::open_or_make(state_path());
    if (!folder) return tl::unexpected(with_advice(folder.error()));
    return StateFolder(std::move(*folder));
}

Result<StateFolder::Lock> StateFolder::lock() {
    using Clock = std::chrono::steady_clock;
    constexpr auto patience = 5s;
    constexpr int most_rounds = 12;
    for (int round = 0; round < most_rounds; ++round) {
        const auto deadline = Clock::now() + patience;
        std::optional<std::vector<std::string>> files;
        for (auto pause = 100us; Clock::now() < deadline;
             pause = std::min<decltype(pause)>(pause * 2, 20ms)) {
            const auto locked = folder_.try_lock();
            if (!locked) return tl::unexpected(with_advice(locked.error()));
            if (*locked) return Lock(folder_, std::adopt_lock);
            if (!files) files = folder_.names();
            std::this_thread::sleep_for(pause);
        }
        // In a crowd the turn can take long, and new files show that the lock is being passed on.
        const auto is_new = [&](const std::string& name) {
            return !files || std::ranges::count(*files, name) == 0;
        };
        if (std::ranges::none_of(folder_.names(), is_new)) break;
    }
    return fail(Failure::system, "the lock on the state folder {} is held by {}.", printable(state_path()),
                describe_lock_holder(folder_.lock_holder()));
}

Result<Ledger> StateFolder::read(const Lock& /*lock*/) const {
    Ledger ledger = read_jobs(folder_, true, {});
    if (ledger.faults.empty()) return ledger;
    return fail(Failure::system, "{}. Its job still runs: let that end, or remove the file.",
                ledger.faults.front());
}

Result<platform::HeldFile> StateFolder::enter(const std::string& file, const Entry& entry,
                                              const Lock& /*lock*/) const {
    return folder_.create(file, write_entry(entry)).map_error(with_advice);
}

bool StateFolder::still_waits(const Job& job) const {
    const auto file = folder_.read(job.file, 0);
    Job now = job;
    return file && update(now, *file) && !now.is_stalled;
}

}  // namespace wg::state
