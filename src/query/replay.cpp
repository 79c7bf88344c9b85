#include "query/replay.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "platform/files.hpp"
#include "recording/recording.hpp"

namespace wg {

Result<Snapshot> load_replay(const Settings& settings) {
    if (settings.from.size() > 1) return fail(Failure::invalid, "only one recording can be read at a time");
    const std::string& path = settings.from.front();
    const auto text = platform::read_file(path, 64 * MiB);
    if (!text) return fail(text);
    auto snapshot = read_recording(*text);
    if (!snapshot) {
        return fail(Failure::invalid, "{}: {}", path == "-" ? "standard input" : printable(path),
                    snapshot.error().message);
    }
    snapshot->replayed = true;
    std::erase_if(snapshot->reports,
                  [&](const Report& report) { return !settings.sources.has(report.source); });
    return snapshot;
}

}  // namespace wg
