#include "formats/recording/stream.hpp"

#include <array>
#include <utility>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "formats/json.hpp"
#include "formats/recording/recording.hpp"

namespace wg {
namespace {

struct LineStart {
    std::string_view id;
    std::string_view kind;
};

// From the text alone, so that a line that is not JSON still tells whose it is.
LineStart start_of(std::string_view line) {
    constexpr std::size_t far_enough = 400;
    line = line.substr(0, far_enough);
    std::array<std::string_view, 6> between_quotes;
    for (std::string_view& part : between_quotes) {
        const std::size_t quote = line.find('"');
        if (quote == std::string_view::npos) return {};
        part = line.substr(0, quote);
        line.remove_prefix(quote + 1);
    }
    return {between_quotes[3], between_quotes[5]};
}

// As in " 7: ", or empty.
std::string_view task_label_of(std::string_view line) {
    const std::size_t digits = line.find_first_not_of(' ');
    const std::size_t colon = line.find_first_not_of("0123456789", digits);
    if (colon == std::string_view::npos || colon == digits || line.substr(colon, 2) != ": ") return {};
    return line.substr(0, colon + 2);
}

// The first tag such as "[1,7]<stdout>:" in the text. Empty, and at the text's end, if there is none.
std::string_view first_rank_tag(std::string_view text) {
    constexpr std::size_t stream_size = std::string_view("]<stdout>:").size();
    for (auto close = text.find("]<std"); close != std::string_view::npos;
         close = text.find("]<std", close + 1)) {
        const std::size_t open = text.substr(0, close).find_last_not_of("0123456789,");
        if (open != std::string_view::npos && text[open] == '[' &&
            text.substr(close, stream_size).ends_with(">:"))
            return text.substr(open, close - open + stream_size);
    }
    return text.substr(text.size());
}

}  // namespace

void RecordingStream::add(std::string_view bytes) {
    idle_bytes_ += bytes.size();
    for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
        ++lines_;
        join_by_tag(partial_.append(bytes.substr(0, end)));
        partial_.clear();
        bytes.remove_prefix(end + 1);
    }
    partial_ += bytes;
}

// `mpirun --tag-output` puts a rank's tag before each piece of its output, also in the middle of a line.
void RecordingStream::join_by_tag(std::string_view line) {
    std::string_view tag = line.starts_with('[') ? first_rank_tag(line) : "";
    if (tag.empty() || !line.starts_with(tag)) return join_by_label(line);
    for (;;) {
        line.remove_prefix(tag.size());
        const std::string_view next = first_rank_tag(line);
        const auto piece_size = static_cast<std::size_t>(next.data() - line.data());
        std::string& text = by_tag_[std::string(tag)].append(line.substr(0, piece_size));
        if (next.empty()) return sort_by_id(std::exchange(text, {}));
        line.remove_prefix(piece_size);
        tag = next;
    }
}

// `srun --label` makes a line of each piece of a task's output, and puts the task's number before it. That
// tells which pieces belong together, even where a line is torn too often for its checksum to tell.
void RecordingStream::join_by_label(std::string_view line) {
    constexpr int most_pieces = 8;
    const std::string label(task_label_of(line));
    if (label.empty()) return sort_by_id(line);
    line.remove_prefix(label.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) return;

    Unfinished& task = by_label_[label];
    if (line.starts_with(line_mark)) sort_by_id(std::exchange(task, {}).text);
    task.text += line;
    const bool starts_with_mark = line_mark.starts_with(task.text.substr(0, line_mark.size()));
    if (starts_with_mark && ++task.pieces < most_pieces && !Json::accept(task.text)) return;
    sort_by_id(task.text);
    by_label_.erase(label);
}

void RecordingStream::sort_by_id(std::string_view line) {
    for (RecordedLine& found : mender_.add(line, lines_)) {
        const auto [id, kind] = start_of(found.json);
        if (kind.empty()) continue;
        idle_bytes_ = 0;
        const auto [latest, is_new] = latest_.try_emplace(std::string(id));
        if (is_new || kind == "recording") {
            latest->second = recordings_.size();
            recordings_.emplace_back();
        }
        recordings_[latest->second].push_back(std::move(found));
    }
}

std::vector<Result<Snapshot>> RecordingStream::finish() {
    add("\n");
    for (const auto& [tag, text] : by_tag_) sort_by_id(text);
    for (const auto& [label, task] : by_label_) sort_by_id(task.text);
    std::vector<Result<Snapshot>> snapshots;
    snapshots.reserve(recordings_.size());
    const auto assemble_one = [&](std::vector<RecordedLine>& lines) {
        const std::string id(start_of(lines.front().json).id);
        return assemble(id, std::exchange(lines, {}), mender_.lost_a_head());
    };
    make_in_parallel(recordings_, assemble_one, [&](Result<Snapshot>& snapshot) {
        snapshots.push_back(std::move(snapshot));
        return true;
    });
    return snapshots;
}

std::string_view host_of(const Snapshot& snapshot) {
    for (const Response& response : snapshot.responses) {
        if (response.host.knows(Key::host_name)) return response.host.text(Key::host_name);
    }
    return {};
}

bool has_end_mark(std::string_view text) {
    const auto last_line = text.ends_with('\n') ? text.rfind(line_mark) : std::string_view::npos;
    return last_line != std::string_view::npos && start_of(text.substr(last_line)).kind == "end";
}

Result<Snapshot> read_recording(std::string_view text) {
    RecordingStream stream;
    stream.add(text);
    auto snapshots = stream.finish();
    if (snapshots.empty()) return fail(Failure::invalid, "this is no recording");
    if (snapshots.size() > 1)
        return fail(Failure::invalid, "this is {} recordings, not one", snapshots.size());
    return std::move(snapshots.front());
}

}  // namespace wg
