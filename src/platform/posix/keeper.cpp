#include "platform/posix/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <vector>

#include "base/text.hpp"
#include "platform/files.hpp"
#include "platform/other_processes.hpp"
#include "platform/posix/descriptor.hpp"
#include "platform/posix/orphan.hpp"

// The portable build has the headers of an older kernel than those that it may run on.
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

namespace wg::platform {
namespace {

// It must hold none of the command's pipes, terminal or folder, and outlast a signal that the command
// catches.
void leave_surroundings(const std::vector<int>& unwanted) {
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::setsid();
    ::prctl(PR_SET_NAME, "whichgpu-keeper");
    [[maybe_unused]] const int moved = ::chdir("/");
    for (const int descriptor : unwanted) ::close(descriptor);
}

// Before Linux 5.3 a process has no descriptor, and poll is then a pause.
void wait_until_ended(pid_t pid, int descriptor) {
    pollfd watched{descriptor, POLLIN, 0};
    while (::poll(&watched, 1, descriptor < 0 ? 100 : -1) <= 0 && !is_process_gone(pid)) {
    }
}

}  // namespace

Result<> start_keeper(int file, int folder, const std::string& name) {
    const pid_t command = ::getpid();
    const Descriptor watched(static_cast<int>(::syscall(SYS_pidfd_open, command, 0)));
    std::vector<int> unwanted;
    for (const std::string& entry : list_directory("/proc/self/fd")) {
        const auto number = static_cast<int>(parse_integer(entry).value_or(-1));
        if (number != file && number != folder && number != watched.get()) unwanted.push_back(number);
    }
    const int error = start_as_orphan([&] {
        leave_surroundings(unwanted);
        if (const pid_t keeper = ::fork(); keeper != 0) return keeper < 0 ? errno : 0;
        wait_until_ended(command, watched.get());
        ::unlinkat(folder, name.c_str(), 0);
        ::_exit(0);
    });
    if (error == 0) return {};
    return fail(Failure::system, "cannot start the process that keeps the reservation: {}",
                error_text(error));
}

}  // namespace wg::platform
