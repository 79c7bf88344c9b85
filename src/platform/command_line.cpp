#include "platform/command_line.hpp"

#include "base/text.hpp"

namespace wg::platform {
namespace {

// Backslashes are literal except before a quote, where they count in pairs.
std::string quoted_argument(const std::string& word) {
    if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char c : word) {
        if (c == '"') text.append(backslashes + 1, '\\');
        backslashes = c == '\\' ? backslashes + 1 : 0;
        text += c;
    }
    return text.append(backslashes, '\\') + '"';
}

}  // namespace

std::string join_command_line(const std::vector<std::string>& words) {
    std::vector<std::string> parts;
    parts.reserve(words.size());
    for (const std::string& word : words) parts.push_back(quoted_argument(word));
    return join(parts, " ");
}

Result<std::string> join_batch_line(const std::vector<std::string>& words) {
    std::vector<std::string> parts;
    for (const std::string& word : words) {
        if (word.find_first_of("\"%\r\n") != std::string::npos) {
            return fail(Failure::invalid, "cmd would act on the quote, percent sign or line end in '{}'",
                        printable(word));
        }
        // A script that hands it on to a program must not have its last quote escaped.
        const std::size_t backslashes = word.size() - (word.find_last_not_of('\\') + 1);
        const bool is_plain = !word.empty() && word.find_first_of(" \t&|<>^(),;=!") == std::string::npos;
        parts.push_back(is_plain ? word : wg::format(R"("{}{}")", word, std::string(backslashes, '\\')));
    }
    return join(parts, " ");
}

}  // namespace wg::platform
