#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "formats/recording/mender.hpp"
#include "model/snapshot.hpp"

namespace wg {

// Reads any number of recordings from one stream, however a launcher has mixed them.
class RecordingStream {
public:
    // The bytes may end anywhere.
    void add(std::string_view bytes);
    [[nodiscard]] std::size_t begun() const { return recordings_.size(); }
    // The bytes since the last line of any recording.
    [[nodiscard]] std::size_t idle_bytes() const { return idle_bytes_; }
    // In the order in which they began. An error names its recording.
    std::vector<Result<Snapshot>> finish();

private:
    struct Unfinished {
        std::string text;
        int pieces = 0;
    };

    void join_by_tag(std::string_view line);
    void join_by_label(std::string_view line);
    void sort_by_id(std::string_view line);

    std::string partial_;                        // a line whose end has not come yet
    std::map<std::string, std::string> by_tag_;  // the start of each rank's next line
    std::map<std::string, Unfinished> by_label_;
    LineMender mender_;
    std::size_t lines_ = 0;
    std::size_t idle_bytes_ = 0;
    std::vector<std::vector<RecordedLine>> recordings_;
    std::map<std::string, std::size_t> latest_;  // by id: copies of a recording share one
};

// Builds a snapshot from one recording's lines. An error names the recording by its host, or else by `id`.
Result<Snapshot> assemble(const std::string& id, const std::vector<RecordedLine>& lines,
                          bool needs_right_checksums);

// Version 1 had no typed reasons: it kept them among a source's evidence, and in the words of its messages.
void upgrade_from_version_1(Snapshot& snapshot);

}  // namespace wg
