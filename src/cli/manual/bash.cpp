#include <set>

#include "base/text.hpp"
#include "cli/manual/manual.hpp"
#include "cli/manual/words.hpp"

namespace wg::cli {
namespace {

constexpr std::string_view bash_function =
    R"script(# Completion of whichgpu for bash, from `whichgpu generate bash`.
_whichgpu() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} command='' option='' operands=0 place word offer=()
    for ((place = 1; place < COMP_CWORD; place++)); do
        word=${{COMP_WORDS[place]}}
        if [[ $word == = ]]; then
            option=${{COMP_WORDS[place - 1]}}
        elif [[ $option ]]; then
            option=''
        else
            case $word in
            {}) option=$word ;;
            -*) ;;
            *) if [[ $command ]]; then operands=$((operands + 1)); else command=$word; fi ;;
            esac
        fi
    done
    [[ $current != = ]] || current=''

    if [[ $option ]]; then
        case $command:$option in
{}        esac
    elif [[ $current == -* ]]; then
        offer=(-W '{}')
        case $command in
{}        esac
    else
        case $command:$operands in
        :0) offer=(-W '{}') ;;
{}        esac
    fi

    COMPREPLY=()
    [[ ${{#offer[@]}} != 0 ]] || return 0
    [[ ${{offer[0]}} == -W ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$current")
}}
complete -F _whichgpu whichgpu
)script";

std::string bash_case(const std::string& pattern, const Offer& offer) {
    const std::string flags[] = {"-W '" + offer.words + "'", "-f", "-d", "-c"};
    if (offer.kind == Offer::Kind::words && offer.words.empty()) return "";
    return wg::format("        {}) offer=({}) ;;\n", pattern, flags[static_cast<int>(offer.kind)]);
}

std::string all_spellings(const std::vector<Option>& options) {
    std::vector<std::string> words;
    for (const Option& option : options) words.push_back(join(spellings(option), " "));
    return join(words, " ");
}

std::string bash_operands(const Command& command) {
    std::string cases;
    int place = 0;
    for (const Operand& operand : command.operands) {
        const Offer offer = offer_for(operand);
        if (!operand.repeats || offer.kind == Offer::Kind::program)
            cases += bash_case(wg::format("{}:{}", command.name, place++), offer);
        // What follows a program is its own arguments, which are most often files.
        if (operand.repeats) {
            cases += bash_case(wg::format("{}:*", command.name),
                               offer.kind == Offer::Kind::program ? Offer{Offer::Kind::file} : offer);
        }
    }
    return cases;
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
    std::set<std::string> with_values;
    std::string values;
    const auto add_values = [&](std::string_view command, const std::vector<Option>& options) {
        for (const Option& option : options) {
            if (!takes_next_word(option)) continue;
            for (const std::string& spelling : spellings(option)) {
                with_values.insert(spelling);
                values += bash_case(wg::format("{}:{}", command, spelling), offer_for(option));
            }
        }
    };
    add_values("*", universal_options());

    std::string options;
    std::string operands;
    for (const Command& command : commands) {
        add_values(command.name, command.options);
        if (!command.options.empty())
            options +=
                wg::format("        {}) offer[1]+=' {}' ;;\n", command.name, all_spellings(command.options));
        operands += bash_operands(command);
    }
    return wg::format(bash_function, join({with_values.begin(), with_values.end()}, " | "), values,
                      all_spellings(universal_options()), options, join(names_of(commands), " "), operands);
}

}  // namespace wg::cli
