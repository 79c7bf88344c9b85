#include "cli/filters.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "select/last_resort.hpp"

namespace wg::cli {
namespace {

constexpr Option filter_options[] = {
    {"name", Takes::value, "TEXT",
     "A name (a100), another spelling of a device, or '$VARIABLE'. The default is CUDA_DEVICE, and `any` "
     "matches every GPU"},
    {"vendor", Takes::value, "VENDOR", "nvidia, amd, intel, apple or other"},
    {"api", Takes::value, "API", "cuda, hip, opencl, vulkan or level-zero"},
    {"memory", Takes::value, "SIZE",
     "The memory that each GPU must have available, as 8GiB, 768MB or 50% of the idle GPU"},
    {"total-memory", Takes::value, "SIZE",
     "Take the fewest GPUs of one vendor that together have this much available"},
    {"jobs", Takes::value, "COUNT", "Take only GPUs that have fewer jobs than this"},
    {"where", Takes::values, "EXPR", "Such as 'compute_capability >= 8.0 and memory.total > 40GiB'"},
    {"most", Takes::value, "KEY", "Take the device with the most of this, such as memory.total"},
    {"least", Takes::value, "KEY", "Take the device with the least of this, such as utilization"},
    {"count", Takes::value, "COUNT",
     "How many devices to take, as close together as possible: 1 by default, or `all`", 'n'},
    {"exclusive", Takes::nothing, "", "A whole GPU, that nobody else uses"},
    {"per-rank", Takes::nothing, "", "Spread the local ranks of mpirun or srun over the matching GPUs"},
    {"spread", Takes::value, "SPREAD",
     "As --per-rank: cyclic (in turn), block (neighbours together) or near (by their CPUs)"},
};

}  // namespace

std::vector<Option> filters_and(std::vector<Option> own) {
    own.insert(own.begin(), std::begin(filter_options), std::end(filter_options));
    own.push_back(
        {"numbers", Takes::nothing, "", "Put numbers in the masks, for programs that take no UUIDs"});
    return own;
}

Result<select::Selection> selection_from(const Arguments& arguments) {
    select::Selection selection{.all_devices = arguments.has("all")};
    for (const Option& option : filter_options) {
        std::string name(option.name);
        std::ranges::replace(name, '-', '_');
        for (const std::string& value : arguments.values(option.name)) {
            const auto set = set_filter(selection, name, option.takes == Takes::nothing ? "1" : value);
            if (!set) return fail(Failure::invalid, "--{}: {}", option.name, set.error().message);
        }
    }
    if (const auto checked = check_options(selection); !checked) return fail(checked);
    return selection;
}

MaskSpelling spelling_from(const Arguments& arguments) {
    return arguments.has("numbers") ? MaskSpelling::numbers : MaskSpelling::uuids;
}

void warn_of_choice(const Machine& machine, const select::Selection& selection,
                    const std::vector<std::string>& ids, const std::string& rank_warning) {
    print_warnings(select::last_resort_warnings(selection, machine.inventory(), machine.snapshot(), ids));
    if (!rank_warning.empty()) print_warnings({rank_warning});
}

}  // namespace wg::cli
