#include "select/rank.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/text.hpp"
#include "inventory/runtime.hpp"
#include "platform/other_processes.hpp"
#include "platform/process.hpp"
#include "state/processes.hpp"

namespace wg::select {
namespace {

struct Launcher {
    const char* rank;
    const char* size;
};

constexpr const char* slurm_tasks = "SLURM_STEP_TASKS_PER_NODE";

// Launchers nest, as mpirun inside a Slurm job, so the kind that is usually innermost comes first.
constexpr Launcher launchers[] = {
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE"},                            // torchrun
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},  // Open MPI
    {"MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE"},    // MVAPICH
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},    // MVAPICH2
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},                        // MPICH and Intel MPI
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"FLUX_TASK_LOCAL_ID", nullptr},
    {"SLURM_LOCALID", slurm_tasks},
};

constexpr const char* launch_names[] = {"TORCHELASTIC_RUN_ID", "MASTER_PORT",  "PMIX_NAMESPACE", "PALS_APID",
                                        "FLUX_JOB_ID",         "SLURM_JOB_ID", "SLURM_STEP_ID"};

std::string own_variable(std::string_view name) {
    return platform::get_variable(std::string(name)).value_or("");
}

std::optional<int> as_rank(std::string_view text) {
    constexpr std::uint64_t most_ranks = 1'000'000;
    const auto number = parse_unsigned(text);
    return number && *number <= most_ranks ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

// Slurm writes "4(x2),3" for four tasks on each of two nodes, and three on the next.
std::optional<int> tasks_on_this_node(std::string_view counts) {
    auto node = as_rank(own_variable("SLURM_NODEID"));
    for (const std::string_view run : split(counts, ',')) {
        const std::size_t mark = run.find("(x");
        const auto nodes = mark == std::string_view::npos ? std::optional(1)
                                                          : as_rank(split(run.substr(mark + 2), ')').front());
        if (!node || !nodes) break;
        if (*node < *nodes) return as_rank(run.substr(0, mark));
        *node -= *nodes;
    }
    return std::nullopt;
}

std::optional<int> local_size(const Launcher& launcher) {
    if (!launcher.size) return std::nullopt;
    const std::string text = own_variable(launcher.size);
    return std::string_view(launcher.size) == slurm_tasks ? tasks_on_this_node(text) : as_rank(text);
}

// The processes above this one, its parent first.
class Ancestors {
public:
    Ancestors() : pids_(state::lineage_of(platform::process_id())) {
        pids_.erase(pids_.begin());
        for (const std::int64_t pid : pids_) environments_.emplace_back(pid);
    }

    // How many handed the variable down as it is. The next one set it, and so is its launcher.
    [[nodiscard]] std::size_t distance_to_launcher(const char* variable) const {
        const auto launcher = std::ranges::find_if(environments_, [&](const state::StartEnvironment& each) {
            return each.variable(variable) != own_variable(variable);
        });
        return static_cast<std::size_t>(launcher - environments_.begin());
    }

    // Also true of a launcher that cannot be seen, as from a container.
    [[nodiscard]] bool had_other_masks(std::size_t distance) const {
        return distance == pids_.size() || std::ranges::any_of(all_runtimes(), [&](const Runtime* runtime) {
                   return std::ranges::any_of(runtime->masks, [&](std::string_view mask) {
                       return environments_[distance].variable(mask) != own_variable(mask);
                   });
               });
    }

    // MPICH sets no variable that names a launch, but starts its ranks on a host from one process.
    [[nodiscard]] std::string hydra_proxy() const {
        for (const std::int64_t pid : pids_) {
            if (platform::process_names(pid, "").program == "hydra_pmi_proxy") return wg::format(" {}", pid);
        }
        return "";
    }

private:
    std::vector<std::int64_t> pids_;
    std::vector<state::StartEnvironment> environments_;  // in the same order
};

}  // namespace

Result<std::optional<LocalRank>> local_rank() {
    std::vector<Launcher> present;
    std::ranges::copy_if(launchers, std::back_inserter(present),
                         [](const Launcher& launcher) { return !own_variable(launcher.rank).empty(); });
    if (present.empty()) return std::nullopt;

    // The nearest launcher started this process. The others' variables are inherited, or left over.
    const Ancestors ancestors;
    const Launcher launcher = std::ranges::min(present, {}, [&](const Launcher& each) {
        return std::pair(ancestors.distance_to_launcher(each.rank), each.size && !local_size(each));
    });
    const std::string text = own_variable(launcher.rank);
    const auto rank = as_rank(text);
    if (!rank) return fail(Failure::invalid, "{}={} is no rank", launcher.rank, printable(text));

    const auto size = local_size(launcher);
    LocalRank found{
        .rank = *rank,
        .size = size,
        .launch = wg::format("{} {}", launcher.rank, size.value_or(0)),
        .variable = launcher.rank,
        .may_be_leftover = launcher.size && !size,
        .has_own_masks = ancestors.had_other_masks(ancestors.distance_to_launcher(launcher.rank))};
    for (const char* name : launch_names) found.launch += " " + own_variable(name);
    if (!own_variable("MPI_LOCALRANKID").empty()) found.launch += ancestors.hydra_proxy();
    // SLURM_STEP_GPUS would not do: under --gpu-bind it lists only the task's own.
    if (!own_variable("SLURM_STEP_ID").empty()) found.gpus = as_rank(own_variable("SLURM_GPUS_ON_NODE"));
    return found;
}

}  // namespace wg::select
