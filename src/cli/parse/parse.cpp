
#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "whichgpu_build.hpp"

namespace wg::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
    const std::string names = join(option.spellings(), ",");
    if (option.takes == Takes::nothing) {
        app.add_flag(names)->disable_flag_override();
    } else if (option.takes == Takes::optional_value) {
        app.add_flag(names);
    } else {
        app.add_option(names)->allow_extra_args(false)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
}

tl::unexpected<Error> mistyped(std::string_view what, const std::string& typed,
                               const std::vector<std::string>& known, std::string_view help) {
    const auto close = nearest(typed.substr(0, typed.find('=')), known);
    return fail(Failure::invalid, "there is no {} '{}'{} See `{} --help`.", what, printable(typed),
                close ? "; did you mean " + *close + "?" : ".", help);
}

// The first word that is neither an option nor its value. Options may come before the command's name.
std::vector<std::string>::iterator find_first_operand(std::vector<std::string>& words) {
    std::vector<Option> options = common_options();
    for (const Command& command : all_commands())
        options.insert(options.end(), command.options.begin(), command.options.end());
    auto word = words.begin();
    for (; word != words.end() && word->starts_with('-'); ++word) {
        const bool takes_next = std::ranges::any_of(options, [&](const Option& option) {
            return option.takes_next_word() && std::ranges::count(option.spellings(), *word) > 0;
        });
        if (takes_next && word + 1 != words.end()) ++word;
    }
    return word;
}

Result<> assign_operands(const Command& command, const std::vector<std::string>& words,
                         Arguments& arguments) {
    auto word = words.begin();
    for (const Operand& operand : command.operands) {
        if (word == words.end() && operand.required) {
            return fail(Failure::invalid, "{} needs a {}. See `whichgpu {} --help`.", command.name,
                        operand.name, command.name);
        }
        while (word != words.end() && (operand.repeats || !arguments.has(operand.name)))
            arguments.add(operand.name, *word++);
    }
    if (word == words.end()) return {};
    return fail(Failure::invalid,
                "'{}' is one word too many; quote a name that has spaces. See `whichgpu {} --help`.",
                printable(*word), command.name);
}

// Without "--", the -n of `run head -n 2` would be ours.
Result<> check_command_line_stands_apart(const Command& command, const std::vector<std::string>& words,
                                         const std::vector<std::string>& operands,
                                         const std::vector<std::string>& verbatim) {
    if (operands.empty() || operands.front().starts_with('-') ||
        std::ranges::none_of(command.operands, &Operand::is_command_line))
        return {};
    const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
    if (verbatim.empty() && std::none_of(std::ranges::find(words, operands.front()), words.end(), is_option))
        return {};
    return fail(Failure::invalid,
                "'{}' is out of place. The command goes after --, and an optional value after =, as in "
                "`whichgpu run --wait=60 -- ./solver -n 2`.",
                printable(operands.front()));
}

// `verbatim` is what came after "--".
Result<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words,
                                  const std::vector<std::string>& verbatim) {
    std::vector<Option> options = command.options;
    options.insert(options.end(), common_options().begin(), common_options().end());
    CLI::App app;
    app.set_help_flag();
    app.allow_extras()->allow_windows_style_options(false);
    for (const Option& option : options) declare(app, option);
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
        return fail(Failure::invalid, "{}. See `whichgpu {} --help`.", printable(error.what()), command.name);
    }
    Arguments arguments;
    std::vector<std::string> option_names;
    for (const Option& option : options) {
        for (const std::string& value :
             app.get_option(option_names.emplace_back(option.spellings().back()))->results())
            arguments.add(option.name, !option.takes_next_word() && value == "true" ? "" : value);
    }
    std::vector<std::string> operands = app.remaining();
    if (const auto apart = check_command_line_stands_apart(command, words, operands, verbatim); !apart)
        return fail(apart);
    for (const std::string& word : operands) {
        if (word.starts_with('-') && word != "-")
            return mistyped("option", word, option_names, "whichgpu " + std::string(command.name));
    }
    operands.insert(operands.end(), verbatim.begin(), verbatim.end());
    return assign_operands(command, operands, arguments).map([&] { return arguments; });
}

}  // namespace

Outcome run_command_line(std::vector<std::string> words) {
    const auto commands = all_commands();
    const auto separator = std::ranges::find(words, "--");
    const std::vector<std::string> verbatim(separator == words.end() ? separator : separator + 1,
                                            words.end());
    words.erase(separator, words.end());
    if (!words.empty() && words.front() == "help") words.front() = "--help";

    const Command* command = nullptr;
    if (const auto word = find_first_operand(words); word != words.end()) {
        const auto named = std::ranges::find(commands, *word, &Command::name);
        if (named == commands.end()) return mistyped("command", *word, names_of(commands), "whichgpu");
        command = &*named;
        words.erase(word);
    }
    // The -h of `run df -h` is not ours.
    const bool runs_a_program = command && std::ranges::any_of(command->operands, &Operand::is_command_line);
    const auto end_of_ours = runs_a_program ? find_first_operand(words) : words.end();
    const auto has = [&](std::string_view word) { return std::count(words.begin(), end_of_ours, word) > 0; };
    if (has("--help") || has("-h")) {
        print(command ? command_help(*command) : program_help());
    } else if (has("--version")) {
        print(wg::format("whichgpu {}\n", build::version));
    } else {
        if (!command) command = &commands.front();
        Outcome outcome = parse_arguments(*command, words, verbatim).and_then(command->run);
        if (!outcome && command->on_failure) command->on_failure(words);
        return outcome;
    }
    return 0;
}

}  // namespace wg::cli
