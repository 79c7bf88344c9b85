#include <random>

#include "cli/console.hpp"
#include "cli/target.hpp"
#include "diagnose/anonymous.hpp"
#include "diagnose/examine.hpp"
#include "platform/process.hpp"
#include "recording/recording.hpp"

namespace wg::cli {
namespace {

std::vector<std::string> own_names() {
    std::vector<std::string> names;
    for (const char* variable : {"USER", "LOGNAME", "USERNAME"})
        names.push_back(platform::get_variable(variable).value_or(""));
    return names;
}

Outcome answer_record(Machine& machine, const Arguments& arguments) {
    auto snapshot = examine(machine);
    if (!snapshot) return fail(snapshot);
    if (arguments.has("anonymous")) snapshot = anonymous(std::move(*snapshot), own_names());
    std::random_device random;
    print(write_recording(*snapshot, wg::format("{:08x}{:04x}", random(), random() & 0xffff)));
    print_caveats(machine.inventory());
    return 0;
}

}  // namespace

Command record_command() {
    return {"record",
            "Write this machine to standard output, for --from",
            {},
            {{"anonymous", Takes::nothing, "",
              "Leave out the names of the host, users and processes, as for a bug report"}},
            "whichgpu record > node7.jsonl\nssh node7 whichgpu record | whichgpu --from -",
            [](const Arguments& arguments) { return with_machine(arguments, answer_record); }};
}

}  // namespace wg::cli
