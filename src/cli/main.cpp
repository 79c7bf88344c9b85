#include <cstdio>
#include <exception>

#include "cli/console.hpp"
#include "cli/parse/parse.hpp"
#include "platform/entry.hpp"

namespace wg::cli {
namespace {

constexpr int cannot_tell = static_cast<int>(Failure::unknown);

Outcome dispatch(std::vector<std::string> words) {
    const std::vector<Command> commands = all_commands();
    const auto invocation = parse_command_line(commands, std::move(words));
    if (!invocation) return fail(invocation);
    if (invocation->command) return invocation->command->run(invocation->arguments);
    print(invocation->text);
    return 0;
}

int exit_status_of(const Outcome& outcome) {
    if (!outcome) {
        complain(outcome.error().message);
        return std::min(static_cast<int>(outcome.error().failure), cannot_tell);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        complain("the output could not be written");
        return static_cast<int>(Failure::invalid);
    }
    return *outcome;
}

}  // namespace
}  // namespace wg::cli

int WG_MAIN(int argc, wg::platform::NativeChar** argv) {
    try {
        return wg::cli::exit_status_of(wg::cli::dispatch(wg::platform::start_program(argc, argv)));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "whichgpu: %s\n", error.what());
        return wg::cli::cannot_tell;
    }
}
