#include "measure/conversation.hpp"

#include <utility>

#include "base/text.hpp"
#include "measure/trial.hpp"
#include "probe/helper_path.hpp"

namespace wg::measure {

Result<Conversation> Conversation::open(const Venue& venue) {
    const auto path = find_helper();
    if (!path) return fail(path);
    auto helper = platform::Child::start(*path, {helper_word, venue.driver}, venue.environment);
    if (!helper) return fail(helper);
    Conversation conversation(std::move(*helper), venue.timeout);
    if (const auto opened = conversation.exchange(venue.opening); !opened) return fail(opened);
    return conversation;
}

Conversation::Conversation(Conversation&& other) noexcept
    : helper_(std::move(other.helper_)),
      timeout_(other.timeout_),
      is_answering_(std::exchange(other.is_answering_, false)) {}

// The kernel would free it all at the helper's end, but in its own time, and the next reading must not see
// it.
Conversation::~Conversation() {
    if (is_answering_) (void)ask(verb::release);
}

Result<std::int64_t> Conversation::ask(std::string_view request, std::int64_t argument) {
    return exchange(wg::format("{} {}", request, argument));
}

Result<std::int64_t> Conversation::exchange(const std::string& line) {
    using Received = platform::Child::Received;
    if (!is_answering_) return fail(Failure::system, "the helper has ended");
    helper_.send(line + '\n');
    const platform::Deadline deadline = std::chrono::steady_clock::now() + timeout_;
    std::string answer;
    while (!answer.ends_with('\n')) {
        const Received received = helper_.receive(answer, deadline);
        if (received == Received::data) continue;
        is_answering_ = false;
        const std::string end = helper_.finish();
        if (received == Received::closed)
            return fail(Failure::system, "the driver crashed: its helper {}", end);
        return fail(Failure::system, "the driver gave no answer in {:g} s; --timeout allows more",
                    std::chrono::duration<double>(timeout_).count());
    }
    if (const auto number = parse_integer(answer)) return *number;
    return fail(Failure::system, "{}", trim(answer));
}

}  // namespace wg::measure
