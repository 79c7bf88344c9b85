#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

// The commands and their options as plain tables, from which parsing and help both come.
namespace wg::cli {

enum class Takes {
    nothing,         // --json
    value,           // --timeout 5
    optional_value,  // --wait, or --wait=5
    values,          // --from a --from b
};

struct Option {
    std::string_view name;  // without its dashes
    Takes takes = Takes::nothing;
    std::string_view value_name;
    std::string_view help;
    char letter = '\0';  // its short form, if it has one

    [[nodiscard]] bool takes_next_word() const { return takes == Takes::value || takes == Takes::values; }
    // "-n" if it has a letter, then "--count".
    [[nodiscard]] std::vector<std::string> spellings() const {
        const std::string full = "--" + std::string(name);
        return letter ? std::vector<std::string>{{'-', letter}, full} : std::vector{full};
    }
};

struct Operand {
    std::string_view name;
    std::string_view help;
    bool required = false;
    bool repeats = false;
    bool is_command_line = false;  // another program's, whose options must not be taken for ours
};

// What was typed, by the name of the option or operand. An option given with no value has the value "".
class Arguments {
public:
    void add(std::string_view name, std::string value) {
        values_[std::string(name)].push_back(std::move(value));
    }

    [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
    [[nodiscard]] std::vector<std::string> values(std::string_view name) const {
        return has(name) ? values_.find(name)->second : std::vector<std::string>{};
    }
    [[nodiscard]] std::optional<std::string> value(std::string_view name) const {
        return has(name) ? std::optional(values_.find(name)->second.back()) : std::nullopt;
    }

private:
    std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

// A command gives its exit status, or an error that is printed and stands for one.
using Outcome = Result<int>;
constexpr int says_yes = 0;
constexpr int says_no = static_cast<int>(Failure::no_match);
constexpr int bad_input = static_cast<int>(Failure::invalid);
constexpr int cannot_tell = static_cast<int>(Failure::unknown);

struct Command {
    std::string_view name;
    std::string_view summary;
    std::vector<Operand> operands;
    std::vector<Option> options;
    std::string_view examples;  // one to a line
    Outcome (*run)(const Arguments& arguments);
    // It gets the words as they were typed, since the failure may be that they cannot be parsed.
    void (*on_failure)(const std::vector<std::string>& words) = nullptr;
};

// `words` is the command line without the program's name.
Outcome run_command_line(std::vector<std::string> words);

// The first is the one that runs when none is named.
std::span<const Command> all_commands();
const std::vector<Option>& common_options();

constexpr std::string_view program_summary =
    "Which GPUs are here, how much memory a program can really get on them, and which it should use.";
constexpr std::string_view device_help =
    "A number (1), a name (a100), a UUID, a PCI address, an API's index (cuda:0), default or '$VARIABLE'";

Command list_command();
Command show_command();
Command get_command();
Command explain_command();
Command pick_command();
Command run_command();
Command ps_command();
Command doctor_command();
Command check_command();
Command targets_command();
Command measure_command();
Command record_command();
Command watch_command();
Command metrics_command();
Command generate_command();

// The common options, then --help and --version, which the parser answers itself.
std::vector<Option> universal_options();

std::string program_help();
std::string command_help(const Command& command);

// "get KEY [DEVICE]"
std::string synopsis(const Command& command);
// "-n, --count N"
std::string synopsis(const Option& option);

}  // namespace wg::cli
