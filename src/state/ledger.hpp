#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "platform/shared_folder.hpp"
#include "state/entry.hpp"
#include "state/use.hpp"

// The state folder, which holds a file for each job.
namespace wg::state {

// Lists the files of the jobs that a process is part of, with commas. Unlike its ancestry, that survives a
// double fork.
constexpr const char* job_variable = "WHICHGPU_JOB";
constexpr const char* folder_variable = "WHICHGPU_STATE_DIR";

struct Job {
    std::string file;
    Entry entry;
    bool in_same_pid_namespace = false;
    bool is_own = false;      // this process is part of it
    bool is_stalled = false;  // it waits, and is stopped or frozen, so that it cannot take its turn
    std::vector<Use> uses;    // what its guard has counted
    bool has_lost_file = false;
};

// The jobs that live, at one moment.
struct Ledger {
    std::vector<Job> jobs;
    std::vector<std::string> faults;  // why there may be more
    bool has_unreadable_job = false;
};

// Absolute, so that it can be handed to a job, which may change its directory.
std::string state_path();

// Takes no lock and writes nothing.
Ledger read_ledger(const std::set<std::string>& files_to_skip = {});

// What is left of a job's claim once its steps have drawn on it.
std::int64_t bytes_beside_steps(const Ledger& ledger, const Job& job, const Claim& claim);

// Adds the commands of `earlier` that still run, though somebody has removed their files.
void keep_running_commands(const Ledger& earlier, Ledger& ledger);

// A name that no other job has.
std::string new_file_name();

// The ledger, for a job that is to be entered in it.
class StateFolder {
public:
    static Result<StateFolder> open();

    // Held from the reading of the ledger until the entry is written.
    using Lock = std::unique_lock<platform::SharedFolder>;
    // Gives up on a holder that makes no progress.
    Result<Lock> lock();

    // Also clears away what dead jobs left. Fails if a job that lives cannot be read.
    [[nodiscard]] Result<Ledger> read(const Lock& lock) const;
    [[nodiscard]] Result<platform::HeldFile> enter(const std::string& file, const Entry& entry,
                                                   const Lock& lock) const;

    // These cost far less than the whole ledger.
    [[nodiscard]] std::vector<std::string> files() const { return folder_.names(); }
    // Whether that job still waits, and can take its turn.
    [[nodiscard]] bool still_waits(const Job& job) const;

private:
    explicit StateFolder(platform::SharedFolder folder) : folder_(std::move(folder)) {}
    platform::SharedFolder folder_;
};

}  // namespace wg::state
