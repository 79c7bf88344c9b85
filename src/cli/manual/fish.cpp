#include "base/text.hpp"
#include "cli/manual/manual.hpp"
#include "cli/manual/words.hpp"

namespace wg::cli {
namespace {

std::string fish_quoted(std::string_view text) { return '\'' + escaped(text, "'\\") + '\''; }

std::string fish_offer(const Offer& offer) {
    const std::string flags[] = {offer.words.empty() ? "" : " -a " + fish_quoted(offer.words), " -F",
                                 " -a '(__fish_complete_directories)'", " -a '(__fish_complete_command)'"};
    return flags[static_cast<int>(offer.kind)];
}

std::string fish_options(const std::string& start, const std::vector<Option>& options) {
    std::string lines;
    for (const Option& option : options) {
        lines += wg::format("{} -l {}", start, option.name);
        if (option.letter) lines += wg::format(" -s {}", option.letter);
        if (takes_next_word(option)) {
            const Offer offer = offer_for(option);
            lines += (offer.kind == Offer::Kind::file ? " -r" : " -x") + fish_offer(offer);
        }
        lines += wg::format(" -d {}\n", fish_quoted(option.help));
    }
    return lines;
}

}  // namespace

std::string fish_completion(const std::vector<Command>& commands) {
    const std::string start = "complete -c whichgpu";
    std::string text = "# Completion of whichgpu for fish, from `whichgpu generate fish`.\n";
    text += wg::format("set -l commands {}\n{} -f\n", join(names_of(commands), " "), start);
    text += fish_options(start, universal_options());
    for (const Command& command : commands) {
        text += wg::format("\n{} -n \"not __fish_seen_subcommand_from $commands\" -a {} -d {}\n", start,
                           command.name, fish_quoted(command.summary));
        const std::string within = wg::format("{} -n '__fish_seen_subcommand_from {}'", start, command.name);
        text += fish_options(within, command.options);
        for (const Operand& operand : command.operands) {
            if (const std::string offer = fish_offer(offer_for(operand)); !offer.empty())
                text += within + offer + '\n';
        }
    }
    return text;
}

}  // namespace wg::cli
