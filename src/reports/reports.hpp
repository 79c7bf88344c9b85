#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "model/snapshot.hpp"

// What other tools print, read as if their APIs had been asked.
namespace wg::reports {

// Every tool's output in the text, which may be pasted from a forum or cut short. An error says what the
// text is or lacks, and leaves it to the caller to name the file.
Result<Snapshot> read(std::string_view text);

// For messages: "a recording, or the output of clinfo, ...".
std::string_view readable_kinds();

struct ForeignLabel {
    std::string_view tool;
    std::string text;  // after its heading, if it needs one: "FB Memory Usage Total"
    Key key;
};

// What the tools call our keys.
std::vector<ForeignLabel> foreign_labels();

}  // namespace wg::reports
