#include "select/place.hpp"

#include <algorithm>
#include <ctime>
#include <mutex>
#include <set>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "platform/other_processes.hpp"
#include "platform/process.hpp"
#include "select/choose.hpp"
#include "select/last_resort.hpp"
#include "select/occupants.hpp"
#include "select/pick.hpp"
#include "select/queue.hpp"
#include "select/sleep.hpp"
#include "select/spread.hpp"
#include "select/spread_warning.hpp"
#include "state/processes.hpp"

namespace wg::select {
namespace {

// For so long a waiter bears a fault, or the news that no GPU would ever do. A driver's fault looks like
// that.
constexpr std::chrono::seconds patience_with_faults{60};

state::Entry entry_of_this_process(const Selection& selection, const std::string& command) {
    const std::int64_t pid = platform::process_id();
    const platform::ProcessNames names = platform::process_names(pid, "");
    const auto process = platform::process_state(pid);
    return {.holder = {.pid = pid, .user = names.user, .command = command.empty() ? names.program : command},
            .start_time = process ? process->start_time : 0,
            .process_space = process ? platform::process_space() : "",
            .is_command = !command.empty(),
            .exclusive = selection.exclusive};
}

// A step may use the reservation of the job that it runs in. What this process reserved for itself earlier
// it still needs, so that counts as another job's.
bool is_by_this_process(const state::Job& job) {
    return !job.entry.is_command && job.in_same_pid_namespace &&
           job.entry.holder.pid == platform::process_id();
}

// The files of the jobs that this process runs in, the innermost last.
std::vector<std::string> enclosing_jobs(const state::Ledger& ledger) {
    std::vector<std::string> files;
    for (const state::Job& job : ledger.jobs) {
        if (!job.is_own || job.entry.ticket) continue;
        const bool has_own_step = std::ranges::any_of(ledger.jobs, [&](const state::Job& step) {
            return step.is_own && step.entry.step_of == job.file;
        });
        files.insert(has_own_step ? files.begin() : files.end(), job.file);
    }
    return files;
}

std::int64_t reserved_by_this_process(const state::Ledger& ledger, std::optional<std::string_view> device) {
    std::int64_t bytes = 0;
    for (const state::Job& job : ledger.jobs) {
        if (job.entry.ticket || !is_by_this_process(job)) continue;
        for (const state::Claim& claim : job.entry.claims) {
            if (!device || claim.device == device) bytes += claim.bytes;
        }
    }
    return bytes;
}

// On each device, what this process holds beyond its earlier reservations.
decltype(Selection::allocated) allocated_by_this_process(const Machine& machine) {
    decltype(Selection::allocated) allocated;
    for (const Device* device : with_partitions(machine.inventory().devices)) {
        const std::int64_t bytes = Occupants(*device, machine.snapshot()).own_bytes -
                                   reserved_by_this_process(machine.ledger(), device->id());
        if (bytes > 0 && state::is_pid_ours(platform::process_id(), machine.snapshot().responses,
                                            machine.settings().sysroot))
            allocated.emplace(device->id(), bytes);
    }
    return allocated;
}

// Where a job stands under one reading of the ledger.
struct Assessment {
    Result<std::vector<Candidate>> chosen;  // the devices to take now, or why there are none
    bool may_fit_later = false;
    Standing standing;
};

// Drivers are read outside the lock, so that a slow one holds up nobody else. Figures that are a moment old
// are safe: a job that came since counts with all that it reserved, and one that left with all that it held.
class Placer {
public:
    Placer(Machine& machine, Selection selection, const PlaceOptions& options, std::optional<Ranked> rank)
        : machine_(machine), selection_(std::move(selection)), options_(options), rank_(std::move(rank)) {
        entry_.waiting = {
            .since = std::time(nullptr),
            .request =
                wg::format("{} of: {}", selection_.takes_all ? "all" : std::to_string(selection_.count),
                           describe(selection_)),
            .total_memory = selection_.total_memory,
            .needs_only_memory = selection_.wants_memory() && !selection_.may_take_several() &&
                                 !selection_.exclusive && !selection_.jobs && selection_.where.empty()};
    }

    Result<Placement> place() && {
        // What a program holds already decides where it goes.
        if (const auto asked = entry_.is_command ? Result<>() : machine_.ask({.processes = true}); !asked)
            return fail(asked);
        if (auto placed = try_to_enter(); placed || is_fault(placed.error())) return placed;
        // Old figures err low, and a refusal names who is in the way.
        if (const auto asked = machine_.ask({.processes = true}); !asked) return fail(asked);
        auto last_hope = Clock::now();
        for (bool has_waited = false;; has_waited = true) {
            auto placed = look();
            if (placed) return placed;
            const bool has_hope = latest_.may_fit_later && !is_fault(placed.error());
            if (has_hope) last_hope = Clock::now();
            if (!ticket_ || sleeper_.is_over() || Clock::now() - last_hope > patience_with_faults)
                return give_up(placed.error());
            if (const auto others = deadlocked_with(entry_, machine_.ledger(), machine_.inventory());
                has_hope && !others.empty())
                return deadlock(others);
            if (!has_waited && options_.on_wait) options_.on_wait(placed.error().message);
            if (const auto slept = sleep(has_hope); !slept) return fail(slept);
        }
    }

private:
    static bool is_fault(const Error& error) {
        return error.failure != Failure::no_match && error.failure != Failure::unknown;
    }

    // Looking needs no lock, and a job that is stopped as it waits should not be holding that.
    Result<Placement> look() {
        state::Ledger ledger = state::read_ledger(behind_);
        state::keep_running_commands(machine_.ledger(), ledger);
        if (const auto read = machine_.refresh(ledger); !read) return fail(read);
        latest_ = assess(std::move(ledger));
        const bool must_write =
            latest_.chosen || (selection_.wait && latest_.may_fit_later && entry_ != posted_);
        return must_write ? try_to_enter() : fail(latest_.chosen);
    }

    // Enters the reservation, or else a place in the queue if that is of use.
    Result<Placement> try_to_enter() {
        // Opened each time, since the folder may have been replaced.
        auto folder = state::StateFolder::open();
        if (!folder) return fail(folder);
        const auto lock = folder->lock();
        if (!lock) return fail(lock);
        auto ledger = folder->read(*lock);
        if (!ledger) return fail(ledger);
        if (ticket_ && std::ranges::count(ledger->jobs, ticket_file_, &state::Job::file) == 0)
            return fail(Failure::system, "the files of the state folder were removed");
        state::keep_running_commands(machine_.ledger(), *ledger);
        latest_ = assess(std::move(*ledger));
        if (latest_.chosen) return enter(*latest_.chosen, *folder, *lock);
        if (selection_.wait && latest_.may_fit_later && entry_ != posted_) {
            std::string name = state::new_file_name();
            auto file = folder->enter(name, entry_, *lock);
            if (!file) return fail(file);
            ticket_ = std::move(*file);
            ticket_file_ = std::move(name);
            posted_ = entry_;
        }
        return fail(latest_.chosen);
    }

    Result<Placement> enter(const std::vector<Candidate>& chosen, const state::StateFolder& folder,
                            const state::StateFolder::Lock& lock) {
        state::Entry granted = entry_;
        granted.ticket.reset();
        granted.waiting = {};
        granted.guard = options_.guard;
        granted.claims = claims_on(chosen);
        std::vector<std::int64_t> memory;
        for (std::size_t i = 0; i < chosen.size(); ++i) {
            const Device& gpu = *chosen[i].device;
            granted.claims[i].allocated = 0;
            if (gpu.is_under_wddm()) granted.claims[i].used_before = gpu.facts.integer(Key::memory_used);
            memory.push_back(chosen[i].memory.value_or(0));
        }
        std::vector<std::string> jobs = enclosing_jobs(machine_.ledger());
        auto file = folder.enter(jobs.emplace_back(state::new_file_name()), granted, lock);
        if (!file) return fail(file);
        ticket_.reset();
        if (!entry_.is_command) file->restore_in_background();
        return Placement{ids_of(chosen), std::move(*file), join(jobs, ","), std::move(memory),
                         chosen.front().warning};
    }

    // Also brings `entry_` up to date.
    Assessment assess(state::Ledger read) {
        for (state::Job& job : read.jobs) job.is_own &= !is_by_this_process(job);
        machine_.use_ledger(std::move(read));
        const state::Ledger& ledger = machine_.ledger();
        selection_.allocated = allocated_by_this_process(machine_);
        const std::vector<std::string> enclosing = enclosing_jobs(ledger);
        entry_.step_of = enclosing.empty() ? "" : enclosing.back();
        if (!ticket_) entry_.ticket = next_ticket(ledger);

        auto candidates = judge(selection_, machine_.inventory(), machine_.snapshot());
        if (!candidates) return {.chosen = fail(candidates)};
        hold_back_last_resorts(selection_, *candidates);
        if (rank_) deal_to_rank(*rank_, *candidates, ledger);
        const bool has_room = choose(selection_, machine_.inventory(), *candidates).has_value();
        Standing standing = yield_to_queue(*candidates, selection_, ledger, entry_);
        entry_.claims = claims_on(*candidates);
        entry_.waiting.holds_back = standing.holds_back;
        auto chosen = choose(selection_, machine_.inventory(), *candidates);
        if (has_room && !chosen) {
            chosen = fail(Failure::no_match, "there is room, but {} is ahead in the queue for it",
                          mention(*standing.yielded_to));
        }
        return {std::move(chosen), could_ever_fit(selection_, *candidates), std::move(standing)};
    }

    void deal_to_rank(const Ranked& asker, std::vector<Candidate>& candidates, const state::Ledger& ledger) {
        // A device that the queue holds back is as good as full.
        std::vector<Candidate> open = candidates;
        yield_to_queue(open, selection_, ledger, entry_);
        const Share share = share_of(asker, selection_, open, jobs_ahead(ledger, entry_.ticket));
        keep_share(candidates, share, warning_about(share, asker, selection_));
        entry_.launch = asker.launch;
        entry_.spread = share.spread;
        if (asker.rank) entry_.rank = asker.rank->rank;
    }

    [[nodiscard]] std::vector<state::Claim> claims_on(const std::vector<Candidate>& candidates) const {
        std::vector<state::Claim> claims;
        for (const Candidate& candidate : candidates) {
            if (candidate.match > Match::not_now) continue;
            const Device& gpu = *candidate.device;
            const std::int64_t context = gpu.facts.integer(Key::memory_context).value_or(0);
            claims.push_back({std::string(gpu.id()), candidate.memory ? *candidate.memory + context : 0,
                              std::string(gpu.is_partition() ? "" : gpu.facts.text(Key::pci)), std::nullopt,
                              candidate.allocated});
        }
        return claims;
    }

    // While a fault lasts, a waiter keeps its ticket as it is and looks again now and then.
    Result<> sleep(bool has_hope) {
        const auto folder = state::StateFolder::open();
        if (!folder) return fail(folder);
        Standing& standing = latest_.standing;
        if (!has_hope) standing = {.may_start = true};
        if (!standing.is_head) machine_.unload_drivers();
        for (const state::Job& job : machine_.ledger().jobs) {
            if (job.entry.ticket > entry_.ticket && selection_.allocated.empty()) behind_.insert(job.file);
        }
        sleeper_.sleep(*folder, *ticket_, standing, machine_.ledger());
        return {};
    }

    [[nodiscard]] Result<Placement> give_up(Error error) const {
        if (options_.stop.stop_requested()) return fail(Failure::no_match, "the wait was cancelled");
        if (is_fault(error)) return tl::unexpected(std::move(error));
        const bool has_timed_out = ticket_ && sleeper_.is_over();
        const bool is_hopeless = !has_timed_out && !latest_.may_fit_later;
        if (is_hopeless && options_.allows_none && error.failure == Failure::no_match) return Placement{};
        if (has_timed_out) {
            const double seconds = std::chrono::duration<double>(*selection_.wait).count();
            error.message = wg::format("gave up waiting after {:g} s: {}", seconds, error.message);
        } else if (selection_.wait) {
            error.message += "\nWaiting would never change that.";
        } else if (!is_hopeless && entry_.is_command) {
            error.message += "\nUse `whichgpu run --wait` to start when that changes.";
        }
        if (const std::int64_t bytes = reserved_by_this_process(machine_.ledger(), std::nullopt);
            bytes > 0 && !is_hopeless) {
            error.message += wg::format(
                "\nThis process has reserved {} already. Release that first if it is no longer needed.",
                format_bytes(bytes));
        }
        return tl::unexpected(std::move(error));
    }

    [[nodiscard]] static Result<Placement> deadlock(const std::vector<Process>& others) {
        return fail(
            Failure::no_match,
            "waiting would never end: this process and {}{} each wait for memory that another of them "
            "holds. Free cached memory before reserving, or ask for less.",
            mention(others.front()), others.size() > 1 ? wg::format(" and {} more", others.size() - 1) : "");
    }

    Machine& machine_;
    Selection selection_;
    const PlaceOptions& options_;
    std::optional<Ranked> rank_;
    state::Entry entry_ =
        entry_of_this_process(selection_, options_.command);  // as it should stand in the queue
    std::optional<state::Entry> posted_;                      // as it does
    std::optional<platform::HeldFile> ticket_;
    std::string ticket_file_;
    std::set<std::string> behind_;  // the files of later waiters, which a look need not read
    Sleeper sleeper_{Clock::now() + selection_.wait.value_or(std::chrono::milliseconds(0)), options_.stop};
    Assessment latest_;
};

}  // namespace

Result<platform::EnvironmentChanges> environment_for(Machine& machine, const Selection& selection,
                                                     const Placement& placement, MaskSpelling spelling) {
    for (const Device* device : with_partitions(machine.inventory().devices)) {
        if (device->is_hidden() && std::ranges::count(placement.ids, device->id()) > 0)
            return fail(Failure::no_match, "no mask may show GPU {}, which is {}", device->label(),
                        printable(device->facts.note(Key::visible)));
    }
    auto changes = masks_for(machine, selection, placement.ids, spelling);
    if (!changes || placement.ids.empty()) return changes;
    (*changes)[state::job_variable] = placement.jobs;
    if (!platform::get_variable(state::folder_variable).value_or("").empty())
        (*changes)[state::folder_variable] = state::state_path();
    return changes;
}

void keep_until_exit(Placement placement) {
    static std::mutex mutex;
    static std::vector<Placement> kept;
    const std::lock_guard lock(mutex);
    kept.push_back(std::move(placement));
}

Result<Placement> place(Machine& machine, const Selection& selection, const PlaceOptions& options) {
    if (machine.snapshot().replayed) {
        return fail(Failure::invalid,
                    "only this machine's GPUs can be reserved, and not a replayed one's: leave out --from or "
                    "WHICHGPU_FROM, or pick");
    }
    std::optional<Ranked> rank;
    if (selection.per_rank) {
        auto found = this_process_as_rank(selection, /*reserves=*/true);
        if (!found) return fail(found);
        rank = std::move(*found);
    }
    auto prepared = prepare(machine, selection);
    if (!prepared) return fail(prepared);
    return Placer(machine, std::move(*prepared), options, std::move(rank)).place();
}

}  // namespace wg::select
