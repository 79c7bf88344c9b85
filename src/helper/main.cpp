// whichgpu-helper runs one driver, so that a crash, a hang or a change of process state stays out of the
// caller.

#include <cstdio>
#include <cstdlib>

#include "measure/trial.hpp"
#include "probe/protocol.hpp"
#include "recording/recording.hpp"

namespace wg {
namespace {

void serve(platform::ParentChannel& parent, const SourceAccess& access, const std::string& driver) {
    std::unique_ptr<Reader> reader;
    while (const auto line = parent.read_line()) {
        const auto request = read_request(*line);
        if (!request) break;
        if (!reader) reader = access.open(driver);
        Snapshot answer;
        answer.reports.emplace_back(reader->read(*request)).source = access.source;
        parent.write(write_recording(answer, "helper"));
    }
}

}  // namespace
}  // namespace wg

int main(int argc, char** argv) {
    const auto source = argc == 3 ? wg::find_source(argv[1]) : std::nullopt;
    const wg::SourceAccess* access = source ? wg::access_to(*source) : nullptr;
    const bool is_measuring = argc == 3 && std::string_view(argv[1]) == wg::measure::helper_word;
    auto parent = access || is_measuring ? wg::platform::ParentChannel::open() : std::nullopt;
    if (!parent) {
        std::fputs("whichgpu-helper is started by the whichgpu library. Run whichgpu instead.\n", stderr);
        return 2;
    }
    if (access) {
        wg::serve(*parent, *access, argv[2]);
    } else {
        wg::measure::serve_trials(*parent, argv[2]);
    }
    // The kernel frees what the driver holds, and a driver's exit handlers are slow or can hang.
    std::_Exit(0);
}
