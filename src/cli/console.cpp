#include "cli/console.hpp"

#include <cstdio>

#include "base/text.hpp"
#include "inventory/answer.hpp"
#include "platform/process.hpp"
#include "platform/terminal.hpp"

namespace wg::cli {

Style output_style() {
    const auto width = platform::terminal_width(platform::Stream::output);
    if (!width) return {};
    const bool refuses_colour =
        !platform::get_variable("NO_COLOR").value_or("").empty() || platform::get_variable("TERM") == "dumb";
    return {static_cast<std::size_t>(*width), !refuses_colour};
}

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void complain(std::string_view message) {
    std::fflush(stdout);
    // A message may have lines of its own, and nothing else that steers a terminal.
    std::string text = "whichgpu: ";
    for (const std::string_view line : split(message, '\n')) text += printable(line) + '\n';
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_caveats(const Inventory& inventory) {
    for (const std::string& caveat : caveats(inventory)) complain("warning: " + caveat);
}

}  // namespace wg::cli
