#include "formats/reports/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace wg::reports {
namespace {

using Scale = std::pair<std::string_view, std::int64_t>;

// All these tools count in powers of two, however they spell the unit.
constexpr Scale byte_scales[] = {{"b", 1},    {"bytes", 1}, {"k", KiB},   {"kb", KiB},     {"kib", KiB},
                                 {"m", MiB},  {"mb", MiB},  {"mib", MiB}, {"mbytes", MiB}, {"g", GiB},
                                 {"gb", GiB}, {"gib", GiB}, {"t", TiB}};
constexpr Scale clock_scales[] = {{"khz", 1}, {"mhz", 1000}, {"ghz", 1'000'000}};
constexpr Scale plain_scales[] = {{"c", 1}, {"w", 1}};

constexpr std::string_view placeholders[] = {
    "n/a", "(n/a)", "err!", "not supported", "unknown error", "gpu is lost", "insufficient permissions"};

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view leading(std::string_view text, bool (*belongs)(char)) {
    return text.substr(
        0, static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), belongs) - text.begin()));
}

// pandas and some JSON tools write 24576 as 24576.0.
std::string_view without_point_zero(std::string_view number) {
    return number.ends_with(".0") ? number.substr(0, number.size() - 2) : number;
}

// A number, perhaps the same once more in brackets, and perhaps a unit: "8241152(0x7dc000) KB".
std::optional<double> read_quantity(std::string_view text, std::span<const Scale> scales, std::int64_t unit) {
    const std::string_view digits = leading(text, [](char c) { return is_digit(c) || c == '.' || c == '-'; });
    const auto number = parse_real(digits);
    std::string_view rest = trim(text.substr(digits.size()));
    // A comma or more digits would make this the start of a number in some country's spelling.
    if (!number || (!rest.empty() && (rest.front() == ',' || is_digit(rest.front())))) return std::nullopt;
    if (rest.starts_with('(')) rest = trim(rest.substr(std::min(rest.find(')'), rest.size() - 1) + 1));
    if (rest.starts_with("°")) rest.remove_prefix(std::string_view("°").size());
    // A unit in another script is one that we cannot read, and not a missing one.
    if (!rest.empty() && static_cast<unsigned char>(rest.front()) > 0x7f) return std::nullopt;
    const std::string name = lower(leading(rest, is_letter));
    if (name.empty()) return *number * static_cast<double>(unit);
    for (const auto& [spelling, scale] : scales) {
        if (spelling == name) return *number * static_cast<double>(scale);
    }
    return std::nullopt;
}

std::optional<std::int64_t> whole_number(std::optional<double> number) {
    constexpr double largest = 1e18;
    if (!number || std::abs(*number) > largest) return std::nullopt;
    return std::llround(*number);
}

template <typename T>
std::optional<Value> as_text(const std::optional<T>& value) {
    return value ? std::optional<Value>(to_text(*value)) : std::nullopt;
}

std::optional<Value> read_text(Key key, std::string_view text) {
    if (key == Key::pci) return as_text(parse_pci(text));
    // nvidia-smi puts an error in square brackets, and clinfo in angle brackets.
    const bool is_placeholder =
        text.starts_with('[') || text.starts_with('<') || std::ranges::count(placeholders, lower(text)) > 0;
    return is_placeholder ? std::nullopt : std::optional<Value>(std::string(text));
}

std::optional<Value> read_number(Unit unit, std::string_view text) {
    if (unit == Unit::bytes) return read_bytes(text);
    if (unit == Unit::kilohertz) return whole_number(read_quantity(text, clock_scales, 1000));
    if (unit == Unit::percent) return whole_number(read_quantity(text, {}, 1));
    return read_integer(text);
}

template <std::size_t size>
std::optional<std::array<unsigned char, size>> read_hex_bytes(std::string_view text) {
    const std::string digits = uuid_digits(text);
    std::array<unsigned char, size> bytes{};
    if (digits.size() != 2 * size) return std::nullopt;
    for (std::size_t i = 0; i < size; ++i) {
        const auto byte = parse_unsigned(std::string_view(digits).substr(2 * i, 2), 16);
        if (!byte) return std::nullopt;
        bytes[i] = static_cast<unsigned char>(*byte);
    }
    return bytes;
}

}  // namespace

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of(" \t")); }
std::string_view last_word(std::string_view text) { return text.substr(text.find_last_of(" \t") + 1); }

std::optional<Value> read_value(Key key, std::string_view text) {
    switch (info(key).type) {
        case Type::boolean: return read_boolean(text);
        case Type::integer: return read_number(info(key).unit, text);
        case Type::real: return read_quantity(text, plain_scales, 1);
        case Type::text: return read_text(key, text);
        case Type::version: return as_text(parse_version(first_word(text)));
        case Type::triple: {
            const auto numbers = integers_in(text);
            if (numbers.size() == 3) return Triple{numbers[0], numbers[1], numbers[2]};
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> read_integer(std::string_view text) {
    text = without_point_zero(text.substr(0, text.find_first_of(" \t(")));
    if (text.ends_with('h')) return parse_integer(text.substr(0, text.size() - 1), 16);
    return parse_integer(text, text.starts_with("0x") ? 16 : 10);
}

std::optional<std::int64_t> read_bytes(std::string_view text, std::int64_t unit) {
    if (text.starts_with("0x")) return read_integer(text);
    // deviceQuery rounds the first figure of "1024 MBytes (1073414144 bytes)".
    if (contains(text, " bytes") && contains(text, "(")) text.remove_prefix(text.rfind('(') + 1);
    // No tool prints a fraction here, so "81.559" is a spreadsheet's way to group digits. People do, of GiB.
    const std::string_view number =
        without_point_zero(leading(text, [](char c) { return is_digit(c) || c == '.'; }));
    const bool counts_gib = lower(trim(text.substr(number.size()))).starts_with('g');
    const auto point = number.find('.');
    if (point != std::string_view::npos && (!counts_gib || number.size() - point == 4)) return std::nullopt;
    if (text.ends_with('%')) return std::nullopt;
    return whole_number(read_quantity(text, byte_scales, unit));
}

std::optional<bool> read_boolean(std::string_view text) {
    const std::string word = lower(first_word(text));
    if (word == "yes" || word == "true" || word == "cl_true" || word == "enabled" || word == "1") return true;
    if (word == "no" || word == "false" || word == "cl_false" || word == "disabled" || word == "0")
        return false;
    return std::nullopt;
}

std::vector<std::int64_t> integers_in(std::string_view text) {
    std::vector<std::int64_t> numbers;
    for (auto at = text.find_first_of("0123456789"); at != std::string_view::npos;
         at = text.find_first_of("0123456789", at)) {
        const std::string_view digits = leading(text.substr(at), is_digit);
        const auto number = parse_integer(digits);
        if (!number) return {};
        numbers.push_back(at > 0 && text[at - 1] == '-' ? -*number : *number);
        at += digits.size();
    }
    return numbers;
}

std::optional<Value> pci_value(std::int64_t domain, std::int64_t bus, std::int64_t device,
                               std::int64_t function) {
    return read_value(Key::pci, wg::format("{:x}:{:x}:{:x}.{:x}", domain, bus, device, function));
}

std::optional<Value> read_uuid(std::string_view text, std::string_view vendor) {
    const auto bytes = read_hex_bytes<16>(text);
    return bytes ? format_uuid(*bytes, vendor) : std::nullopt;
}

std::optional<Value> read_luid(std::string_view text) {
    const auto bytes = read_hex_bytes<8>(text);
    return bytes ? std::optional<Value>(format_luid(*bytes)) : std::nullopt;
}

std::optional<std::uint32_t> number_named(std::span<const PciName> table, std::string_view name) {
    const auto row =
        std::ranges::find_if(table, [&](const PciName& each) { return contains(name, each.first); });
    return row == table.end() ? std::nullopt : std::optional(row->second);
}

}  // namespace wg::reports
