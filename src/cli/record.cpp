#include <random>

#include "cli/console.hpp"
#include "cli/target.hpp"
#include "recording/recording.hpp"

namespace wg::cli {
namespace {

Outcome answer_record(Machine& machine, const Arguments& /*arguments*/) {
    const Question everything{
        .welcome = KeySet::all(), .processes = true, .all_devices = true, .every_source = true};
    if (const auto asked = machine.ask(everything); !asked) return fail(asked);
    std::random_device random;
    print(write_recording(machine.snapshot(), wg::format("{:08x}{:04x}", random(), random() & 0xffff)));
    print_caveats(machine.inventory());
    return 0;
}

}  // namespace

Command record_command() {
    return {"record",
            "Write this machine to standard output, for --from",
            {},
            {},
            "whichgpu record > node7.jsonl\nssh node7 whichgpu record | whichgpu --from -",
            [](const Arguments& arguments) { return with_machine(arguments, answer_record); }};
}

}  // namespace wg::cli
