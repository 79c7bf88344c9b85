#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/text.hpp"
#include "platform/child.hpp"
#include "platform/files.hpp"
#include "platform/posix/channel.hpp"

namespace wg::platform {
namespace {

// The caller's pipes and locks must not stay open for as long as a helper lives.
void close_inherited_descriptors() {
    for (const std::string& name : list_directory("/proc/self/fd")) {
        const auto number = static_cast<int>(parse_integer(name).value_or(0));
        // One that closes on exec was opened by this process: by an emulator or a sanitizer, say.
        if (number > helper_channel && ::fcntl(number, F_GETFD) == 0) ::close(number);
    }
}

// A caller that is short of descriptors must not leave the driver short too.
void allow_enough_descriptors() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    // Not past the usual limit, which is all that `select` can take.
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, FD_SETSIZE));
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

void exit_when_parent_hangs_up() {
    pollfd watched{helper_channel, POLLRDHUP, 0};
    while (::poll(&watched, 1, -1) <= 0) {
    }
    std::_Exit(0);
}

}  // namespace

std::optional<ParentChannel> ParentChannel::open() {
    struct stat status {};
    if (::fstat(helper_channel, &status) != 0 || !S_ISSOCK(status.st_mode)) return std::nullopt;
    // A program that a driver starts must not keep the channel open after we have died.
    ::fcntl(helper_channel, F_SETFD, FD_CLOEXEC);
    allow_enough_descriptors();
    close_inherited_descriptors();
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::thread(exit_when_parent_hangs_up).detach();
    return ParentChannel();
}

bool ParentChannel::receive() { return receive_some(helper_channel, unread_); }

void ParentChannel::write(std::string_view bytes) { send_all(helper_channel, bytes); }

}  // namespace wg::platform
