#include "recording/seal.hpp"

#include <algorithm>
#include <optional>

#include "base/format.hpp"
#include "base/text.hpp"
#include "recording/json.hpp"

namespace wg {
namespace {

// ,"sum":"LLLLHHHHHHHHHHHH"} with the length of the whole line, and the checksum of all that comes before.
constexpr std::string_view seal_start = ",\"sum\":\"";
constexpr std::size_t length_digits = 4;
constexpr std::size_t checksum_digits = 12;
constexpr std::size_t longest_sealed = 0xffff;

// Open MPI's --tag-output puts "[1,0]<stdout>:" before every piece, even in the middle of a line.
constexpr std::string_view tag_end = "]<stdout>:";

// FNV-1a, folded to 48 bits.
std::uint64_t checksum(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return (hash ^ hash >> 48) & 0xffffffffffff;
}

// The length of the line whose seal ends the text.
std::optional<std::size_t> sealed_length(std::string_view text) {
    if (text.size() < seal_size || !text.ends_with("\"}")) return std::nullopt;
    const std::string_view end = text.substr(text.size() - seal_size);
    if (!end.starts_with(seal_start)) return std::nullopt;
    return parse_unsigned(end.substr(seal_start.size(), length_digits), 16);
}

bool is_sealed(std::string_view line) {
    if (sealed_length(line) != line.size()) return false;
    const std::size_t body = line.size() - seal_size;
    return parse_unsigned(line.substr(body + seal_start.size() + length_digits, checksum_digits), 16) ==
           checksum(line.substr(0, body));
}

// How many bytes a head lacks, if it is torn within its seal.
std::size_t rest_of_seal(std::string_view head) {
    const std::string_view end = head.substr(head.size() - std::min(head.size(), seal_size));
    const std::string_view begun = end.substr(std::min(end.rfind(','), end.size()));
    const bool is_seal = !begun.empty() && seal_start.starts_with(begun.substr(0, seal_start.size()));
    return is_seal ? seal_size - begun.size() : 0;
}

}  // namespace

std::string seal(std::string object) {
    object.pop_back();
    const std::size_t length = std::min(object.size() + seal_size, longest_sealed);
    return object + wg::format("{}{:04x}{:012x}\"}}", seal_start, length, checksum(object));
}

// A piece of one task's output starts at a mark or after a tag, or else where nothing shows it.
void LineMender::add(std::string_view line, std::size_t number) {
    constexpr std::int64_t effort_per_byte = 400;
    number_ = number;
    effort_left_ += effort_per_byte * std::ssize(line);
    if (line.ends_with('\r')) line.remove_suffix(1);
    while (!line.empty()) {
        std::string_view part = line.substr(0, line.find(line_mark, 1));
        line.remove_prefix(part.size());
        for (auto tag = part.find(tag_end); tag != std::string_view::npos; tag = part.find(tag_end)) {
            add_piece(part.substr(0, std::min(part.rfind('[', tag), tag)));
            part.remove_prefix(tag + tag_end.size());
        }
        add_piece(part);
    }
}

// The piece is a line, or the start of one, and after it perhaps the ends of others.
void LineMender::add_piece(std::string_view piece) {
    while (!is_sealed(piece) && take_tail(piece)) {
    }
    // A forum or a terminal may add blanks or a colour code after a line.
    const std::string_view closed = piece.substr(0, piece.rfind('}') + 1);
    const bool is_closed = sealed_length(closed) && !contains(piece.substr(closed.size()), "{");
    if (!piece.starts_with(line_mark)) {
        lost_a_head_ = lost_a_head_ || sealed_length(closed);
        const std::string_view last = piece.substr(std::min(piece.rfind('{'), piece.size()));
        if (!last.empty() && line_mark.starts_with(last)) keep_head(last);
    } else if (is_sealed(closed)) {
        sink_({closed, number_, RecordedLine::State::sealed});
        if (!is_closed) keep_head(piece.substr(closed.size()));
    } else if (is_closed || Json::accept(closed)) {
        sink_({closed, number_, RecordedLine::State::unsealed});
    } else {
        keep_head(piece);
    }
}

// Removes from the piece's end what completes a line that was begun earlier. All lines start alike and end
// alike, so several heads may fit, and the one that explains the longest tail is the right one.
bool LineMender::take_tail(std::string_view& piece) {
    if (!piece.ends_with('}')) return false;
    const std::size_t length = sealed_length(piece).value_or(0);
    auto best = heads_.end();
    std::size_t longest = 0;
    for (auto next = heads_.begin(); next != heads_.end() && longest < seal_size && effort_left_ > 0;
         ++next) {
        const Head& head = next->second;
        effort_left_ -= std::int64_t{seal_size};
        for (const std::size_t size :
             {length - std::min(length, head.text.size()), rest_of_seal(head.text)}) {
            if (size <= longest || !joins(head, piece, size)) continue;
            best = next;
            longest = size;
        }
    }
    if (longest == 0) return false;
    const Head head = std::move(heads_.extract(best).mapped());
    sink_({head.text + std::string(piece.substr(piece.size() - longest)), head.number,
           RecordedLine::State::sealed});
    piece.remove_suffix(longest);
    return true;
}

bool LineMender::joins(const Head& head, std::string_view piece, std::size_t tail_size) {
    if (tail_size > piece.size()) return false;
    joined_.assign(head.text).append(piece.substr(piece.size() - tail_size));
    effort_left_ -= std::ssize(joined_);
    return is_sealed(joined_);
}

void LineMender::keep_head(std::string_view text) {
    constexpr std::size_t most_heads = 100'000;
    text = text.substr(0, longest_sealed);
    if (heads_.size() < most_heads) heads_.emplace(text.size(), Head{std::string(text), number_});
}

void LineMender::finish() {
    for (const auto& [size, head] : heads_) sink_({head.text, head.number, RecordedLine::State::torn});
    heads_.clear();
}

}  // namespace wg
