#include "cli/console.hpp"
#include "cli/target.hpp"
#include "diagnose/examine.hpp"
#include "diagnose/present.hpp"
#include "render/list.hpp"

namespace wg::cli {
namespace {

Outcome answer_doctor(Machine& machine, const Arguments& arguments) {
    const auto snapshot = examine(machine);
    if (!snapshot) return fail(snapshot);
    const Inventory& inventory = machine.inventory();
    const std::vector<Finding> findings = diagnose(*snapshot, inventory);
    const bool as_json = arguments.has("json");
    print(as_json ? findings_json(findings, inventory) : findings_text(findings, inventory, output_style()));
    if (inventory.replayed && !as_json) print(replay_notice(inventory) + '\n');
    for (const std::string& warning : inventory.warnings) complain("warning: " + warning);
    return !findings.empty() && findings.front().severity == Severity::error ? 1 : 0;
}

}  // namespace

Command doctor_command() {
    return {"doctor",
            "Why a GPU cannot be used, and the fix",
            {},
            {},
            "whichgpu doctor\nwhichgpu doctor --from their-machine.jsonl",
            [](const Arguments& arguments) { return with_machine(arguments, answer_doctor); }};
}

}  // namespace wg::cli
