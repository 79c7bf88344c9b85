#include "base/text.hpp"
#include "cli/manual/manual.hpp"
#include "cli/manual/words.hpp"

namespace wg::cli {
namespace {

constexpr std::string_view zsh_function = R"script(#compdef whichgpu
# Completion of whichgpu for zsh, from `whichgpu generate zsh`.

_whichgpu() {{
    local state line curcontext=$curcontext
    local -a universal=(
{}    )
    local -a subcommands=(
{}    )
    _arguments -C $universal '(-): :->command' '(-)*:: :->rest' && return
    [[ $state == command ]] && {{ _describe command subcommands; return }}
    case $words[1] in
{}    esac
}}

if [[ $funcstack[1] == _whichgpu ]]; then _whichgpu "$@"; else compdef _whichgpu whichgpu; fi
)script";

std::string zsh_quoted(std::string_view text) { return '"' + escaped(text, "\"$`\\") + '"'; }

std::string zsh_action(const Offer& offer) {
    const std::string actions[] = {offer.words.empty() ? " " : "(" + offer.words + ")", "_files", "_files -/",
                                   "_normal"};
    return actions[static_cast<int>(offer.kind)];
}

std::vector<std::string> zsh_specifications(const std::vector<Option>& options) {
    std::vector<std::string> lines;
    for (const Option& option : options) {
        std::string rest = "[" + escaped(option.help, "[]:") + "]";
        if (option.takes != Takes::nothing) {
            const bool is_optional = option.takes == Takes::optional_value;
            rest = wg::format("{}{}{}{}:{}", is_optional ? "=-" : "=", rest, is_optional ? "::" : ":",
                              option.value_name, zsh_action(offer_for(option)));
        }
        for (const std::string& spelling : spellings(option))
            lines.push_back(zsh_quoted((option.takes == Takes::values ? "*" : "") + spelling + rest));
    }
    return lines;
}

std::string zsh_case(const Command& command) {
    std::vector<std::string> words = zsh_specifications(command.options);
    for (const Operand& operand : command.operands) {
        const Offer offer = offer_for(operand);
        // With two colons, the program's completion sees only the program's own words.
        const std::string_view place = offer.kind == Offer::Kind::program ? "*::"
                                       : operand.repeats                  ? "*:"
                                                                          : ":";
        words.push_back(zsh_quoted(wg::format("{}{}:{}", place, operand.name, zsh_action(offer))));
    }
    words.insert(words.begin(), "_arguments -S $universal");
    return wg::format("    {})\n        {} ;;\n", command.name, join(words, " \\\n            "));
}

}  // namespace

std::string zsh_completion(const std::vector<Command>& commands) {
    std::string universal;
    for (const std::string& line : zsh_specifications(universal_options()))
        universal += "        " + line + '\n';
    std::string names;
    std::string cases;
    for (const Command& command : commands) {
        names += "        " + zsh_quoted(wg::format("{}:{}", command.name, command.summary)) + '\n';
        cases += zsh_case(command);
    }
    return wg::format(zsh_function, universal, names, cases);
}

}  // namespace wg::cli
