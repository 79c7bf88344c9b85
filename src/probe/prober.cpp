#include "probe/prober.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "probe/helper_path.hpp"
#include "probe/protocol.hpp"
#include "recording/recording.hpp"

namespace wg {
namespace {

using Received = platform::Child::Received;

constexpr std::size_t longest_answer = 16 * MiB;
// A helper whose answer filled the channel had to wait while we listened to another.
constexpr std::chrono::milliseconds time_to_go_on{50};

Report parse_answer(std::string_view answer) {
    auto snapshot = read_recording(answer);
    if (!snapshot)
        return failed_report(Status::failed,
                             "its helper's answer is unreadable: " + snapshot.error().message);
    if (snapshot->reports.size() != 1) return failed_report(Status::failed, "its helper gave no answer");
    return std::move(snapshot->reports.front());
}

}  // namespace

std::vector<Probe> probes_of(Source source) {
    const SourceAccess* access = access_to(source);
    if (!access) return {};
    if (!access->list_drivers) return {{source, ""}};
    std::vector<Probe> probes;
    for (std::string& driver : access->list_drivers()) probes.push_back({source, std::move(driver)});
    return probes;
}

Result<std::vector<Report>> Prober::read(const std::vector<Reading>& readings) {
    for (const auto& [probe, request] : readings) {
        if (!needs_helper(probe)) continue;
        if (const auto sent = send(probe, write_request(request)); !sent) {
            // Answers that nobody reads would be taken for those of the next request.
            dismiss();
            helpers_.clear();
            return fail(sent);
        }
    }
    const platform::Deadline deadline = std::chrono::steady_clock::now() + timeout_;
    std::vector<Report> reports;
    for (const auto& [probe, request] : readings) {
        Report& report =
            reports.emplace_back(needs_helper(probe) ? receive(probe, deadline) : read_here(probe, request));
        report.source = probe.source;
        report.driver = probe.driver;
    }
    // A helper with no device has nothing to refresh, and a late answer must not be heard.
    std::vector<platform::Child> done;
    for (const Report& report : reports) {
        if (!report.devices.empty()) continue;
        if (auto helper = helpers_.extract({report.source, report.driver})) {
            done.emplace_back(std::move(helper.mapped())).dismiss();
        }
    }
    return reports;
}

void Prober::abandon() {
    for (auto& [probe, helper] : helpers_) helper.abandon();
    helpers_.clear();
}

void Prober::dismiss() {
    for (auto& [probe, helper] : helpers_) helper.dismiss();
}

bool Prober::needs_helper(const Probe& probe) const {
    return !in_process_ && info(probe.source).cost != Cost::files;
}

Result<> Prober::send(const Probe& probe, const std::string& request) {
    auto running = helpers_.find(probe);
    if (running == helpers_.end() || !running->second.is_ours()) {
        if (!helper_path_) {
            auto path = find_helper();
            if (!path) return fail(path);
            helper_path_ = std::move(*path);
        }
        const auto environment = access_to(probe.source)->environment;
        auto helper =
            platform::Child::start(*helper_path_, {std::string(info(probe.source).name), probe.driver},
                                   environment ? environment(probe.driver) : platform::EnvironmentChanges{});
        if (!helper) return fail(Failure::system, "{}. {}", helper.error().message, helper_advice);
        running = helpers_.insert_or_assign(probe, std::move(*helper)).first;
    }
    running->second.send(request);
    return {};
}

Report Prober::receive(const Probe& probe, platform::Deadline deadline) {
    platform::Child& helper = helpers_.at(probe);
    const platform::Deadline listening_since = std::chrono::steady_clock::now();
    std::string answer;
    while (!has_end_mark(answer)) {
        if (answer.size() > longest_answer)
            return failed_report(Status::failed, "its helper's answer has no end");
        const Received received = helper.receive(answer, deadline);
        if (received == Received::closed) {
            return failed_report(Status::crashed, "the driver crashed: its helper " + helper.finish());
        }
        if (received == Received::timed_out) {
            const double seconds = std::chrono::duration<double>(timeout_).count();
            return failed_report(Status::timeout, wg::format("the driver gave no answer in {:g} s", seconds));
        }
        deadline = std::max(deadline, listening_since + time_to_go_on);
    }
    return parse_answer(answer);
}

Report Prober::read_here(const Probe& probe, const Request& request) {
    std::unique_ptr<Reader>& reader = readers_[probe];
    if (!reader) reader = access_to(probe.source)->open(probe.driver);
    return reader->read(request);
}

}  // namespace wg
