#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "state/ledger.hpp"

// Between the processes that drivers list, the system's, and the jobs of the ledger.
namespace wg::state {

// The process, its parent, and so on, as far as they can be seen.
std::vector<std::int64_t> lineage_of(std::int64_t pid);

// A process's environment, as it was when the process started.
class StartEnvironment {
public:
    explicit StartEnvironment(std::int64_t pid);

    // Empty if it was not set, or cannot be read, as another user's cannot.
    [[nodiscard]] std::string variable(std::string_view name) const;

private:
    std::string block_;
};

// Which processes are part of which jobs. It reads each process once.
class JobMembers {
public:
    // Whether the process descends from the job's holder, or its environment names the job.
    bool is_part_of(std::int64_t pid, const Job& job);

private:
    struct Ties {
        std::vector<std::int64_t> lineage;
        std::vector<std::string> named_jobs;
    };
    std::map<std::int64_t, Ties> ties_;
};

// The ledger's reservations, each with those processes of `responses` that belong to its job. What a step
// has reserved is taken out of its job's reservation. A job that cannot be read gives one with no device.
std::vector<Reservation> reservations_in(const Ledger& ledger, const std::vector<Response>& responses,
                                         const std::string& sysroot);

// Whether the drivers mean the same process by this number as we do. In a container they may use the host's.
bool is_pid_ours(std::int64_t pid, const std::vector<Response>& responses, const std::string& sysroot);

// Fills in the user and the command of each process that can be seen from here.
void name_processes(std::vector<Response>& responses, const std::string& sysroot);

}  // namespace wg::state
