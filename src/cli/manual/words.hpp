#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

// What the completions of every shell share.
namespace wg::cli {

// What may stand for an operand, or for the value of an option.
struct Offer {
    enum class Kind { words, file, folder, program };
    Kind kind = Kind::words;
    std::string words;  // with spaces between them; none where anything may be typed
};

Offer offer_for(const Operand& operand);
Offer offer_for(const Option& option);

// Whether the next word is the option's value.
bool takes_next_word(const Option& option);
// "--count", then "-n" if it has a letter.
std::vector<std::string> spellings(const Option& option);
// The options of every command, --help and --version included.
std::vector<Option> universal_options();

std::vector<std::string> generated_formats();

template <typename Rows>
std::vector<std::string> names_of(const Rows& rows) {
    std::vector<std::string> names;
    for (const auto& row : rows) names.emplace_back(row.name);
    return names;
}

// Each of the characters in `special` gets a backslash.
std::string escaped(std::string_view text, std::string_view special);

}  // namespace wg::cli
