#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <thread>
#include <tuple>

#include "platform/become.hpp"
#include "platform/posix/descriptor.hpp"

namespace wg::platform {

namespace {

// Nothing in a signal tells whether it was sent to us alone, or to our whole group or Slurm job, as it then
// was to the command. So an idle process stands by in our group, and only a signal to all of us kills it. It
// is another program, or `killall whichgpu` would kill it too.
class Bystander {
public:
    Bystander() {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
        const Descriptor started(ends[0]);
        pid_ = ::fork();
        if (pid_ == 0) stand_by();
        ::close(ends[1]);
        // The pipe closes at the exec, and from then on a signal kills it at once.
        char nothing = 0;
        std::ignore = TEMP_FAILURE_RETRY(::read(started.get(), &nothing, 1));
    }
    Bystander(const Bystander&) = delete;
    Bystander& operator=(const Bystander&) = delete;
    ~Bystander() { end(); }

    // It can be asked once.
    bool was_killed_by(int number) {
        // Slurm and systemd signal one process after another.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        const int status = end();
        return WIFSIGNALED(status) && WTERMSIG(status) == number;
    }

private:
    [[noreturn]] static void stand_by() {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        // SIGQUIT stays blocked, since it would leave a core file.
        sigset_t fatal;
        ::sigemptyset(&fatal);
        for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2}) {
            std::signal(number, SIG_DFL);
            ::sigaddset(&fatal, number);
        }
        ::sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
        ::execlp("sleep", "sleep", "2147483647", nullptr);
        ::_exit(127);
    }

    int end() {
        int status = 0;
        if (pid_ > 0 && ::kill(pid_, SIGKILL) == 0) ::waitpid(pid_, &status, 0);
        pid_ = -1;
        return status;
    }

    pid_t pid_ = -1;
};

}  // namespace

CommandEnd await_command(const std::vector<std::string>& words, const EnvironmentChanges& changes,
                         const std::function<void()>& tick) {
    sigset_t watched, inherited;
    ::sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
        ::sigaddset(&watched, number);
    ::sigprocmask(SIG_BLOCK, &watched, &inherited);
    const auto on_child = std::signal(SIGCHLD, SIG_DFL);
    std::optional<Bystander> bystander(std::in_place);
    const pid_t command = ::fork();
    if (command < 0) return {126, "cannot start the command: " + error_text(errno)};
    if (command == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGCHLD, on_child);
        ::sigprocmask(SIG_SETMASK, &inherited, nullptr);
        const CommandEnd end = become_command(words, changes);
        write_all(STDERR_FILENO, "whichgpu: " + end.failure + '\n');
        ::_exit(end.status);
    }
    int status = 0;
    while (::waitpid(command, &status, WNOHANG) == 0) {
        tick();
        constexpr timespec pause{.tv_nsec = 50'000'000};
        siginfo_t received{};
        const int number = ::sigtimedwait(&watched, &received, &pause);
        if (number <= 0 || number == SIGCHLD) continue;
        // To many programs a second SIGTERM or SIGINT means to give up the checkpoint that they are writing.
        const bool is_from_terminal = received.si_code > SI_USER;
        const bool has_got_it = bystander->was_killed_by(number) && ::getpgid(command) == ::getpgrp();
        bystander.emplace();
        if (!is_from_terminal && !has_got_it) ::kill(command, number);
    }
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};
}

}  // namespace wg::platform
