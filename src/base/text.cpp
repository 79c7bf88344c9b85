#include "base/text.hpp"

#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace wg {
namespace {

constexpr std::string_view blanks{" \t\r\n\v\f\0", 7};

template <typename Number, typename... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
    Number number{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return number;
}

std::string_view digits_of(std::string_view text, int base) {
    text = trim(text);
    if (base == 16 && (text.starts_with("0x") || text.starts_with("0X"))) text.remove_prefix(2);
    return text;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 0; i < to.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 1);
            diagonal = row[i + 1];
            row[i + 1] = std::min({replaced, row[i] + 1, row[i + 1] + 1});
        }
    }
    return row.back();
}

// C0 and C1 controls, and the marks that reverse the direction of the text after them.
bool steers_terminal(std::uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

}  // namespace

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
    std::string lowered(text);
    for (char& c : lowered) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lowered;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::vector<std::string_view> split_words(std::string_view text) {
    std::vector<std::string_view> words;
    for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
        words.push_back(text.substr(0, text.find_first_of(blanks)));
    }
    return words;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string joined;
    for (const std::string& part : parts) {
        if (&part != parts.data()) joined += separator;
        joined += part;
    }
    return joined;
}

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
    return parse_whole<std::int64_t>(digits_of(text, base), base);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
    return parse_whole<std::uint64_t>(digits_of(text, base), base);
}

std::optional<double> parse_real(std::string_view text) {
    const auto number = parse_whole<double>(trim(text));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::string_view> labelled_value(std::string_view lines, std::string_view label) {
    for (auto at = lines.find(label); at != std::string_view::npos; at = lines.find(label, at + 1)) {
        if (at != 0 && lines[at - 1] != '\n') continue;
        const std::string_view rest = lines.substr(at + label.size());
        return trim(rest.substr(0, rest.find('\n')));
    }
    return std::nullopt;
}

std::optional<std::string> nearest(std::string_view typed, const std::vector<std::string>& candidates) {
    constexpr std::size_t longest_worth_comparing = 200;
    if (typed.size() > longest_worth_comparing) return std::nullopt;
    const std::string wanted = lower(typed);
    std::optional<std::string> best;
    std::size_t best_distance = std::max<std::size_t>(1, (wanted.size() + 2) / 3) + 1;
    for (const std::string& candidate : candidates) {
        const std::size_t distance = edit_distance(wanted, lower(candidate));
        if (distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

std::string printable(std::string_view text) {
    const std::string valid = utf8::replace_invalid(text, U'?');
    std::string shown;
    for (auto next = valid.begin(); next != valid.end();) {
        const auto start = next;
        if (steers_terminal(utf8::next(next, valid.end()))) {
            shown += '?';
        } else {
            shown.append(start, next);
        }
    }
    return shown;
}

}  // namespace wg
