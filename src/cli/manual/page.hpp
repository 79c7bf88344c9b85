#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

// The manual, before it is set as roff or as Markdown. Backticks in its text mark code.
namespace wg::cli {

struct Entry {
    std::string term;
    std::string meaning;
};

struct Section {
    std::string title;
    bool is_nested = false;
    std::string text;
    std::vector<Entry> entries;
    std::string examples;  // one to a line
};

std::vector<Section> manual_sections(const std::vector<Command>& commands);

}  // namespace wg::cli
