#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "base/text.hpp"
#include "platform/become.hpp"
#include "platform/files.hpp"
#include "platform/posix/descriptor.hpp"

namespace wg::platform {

namespace {

// Nothing in a signal tells whether it was sent to us alone, or to our whole group or Slurm job, as it then
// was to the command. So an idle process stands by in our group, and inherits our blocked signals, which stay
// pending where /proc shows them. It is another program, or `killall whichgpu` would signal it too.
class Bystander {
public:
    Bystander() : pid_(::fork()) {
        if (pid_ != 0) return;
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::execlp("sleep", "sleep", "2147483647", nullptr);
        ::_exit(127);
    }
    Bystander(const Bystander&) = delete;
    Bystander& operator=(const Bystander&) = delete;
    ~Bystander() {
        if (pid_ > 0 && ::kill(pid_, SIGKILL) == 0) ::waitpid(pid_, nullptr, 0);
    }

    // Signal N is bit N - 1.
    [[nodiscard]] std::bitset<64> signals() const {
        const std::string status = read_attribute(wg::format("/proc/{}/status", pid_)).value_or("");
        return parse_unsigned(labelled_value(status, "ShdPnd:").value_or(""), 16).value_or(0);
    }

private:
    pid_t pid_;
};

// Waits so long for the first of the signals, and takes all that are pending. Leaves out SIGCHLD, and what
// the terminal sent, which the command gets by itself.
void take_signals(const sigset_t& watched, timespec wait, std::vector<int>& taken) {
    for (siginfo_t got{}; ::sigtimedwait(&watched, &got, &wait) > 0; wait = {}) {
        if (got.si_code <= SI_USER && std::ranges::count(taken, got.si_signo) == 0)
            taken.push_back(got.si_signo);
    }
}

}  // namespace

CommandEnd await_command(const std::vector<std::string>& words, const EnvironmentChanges& changes,
                         const std::function<void()>& tick) {
    sigset_t watched, inherited;
    ::sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
        ::sigaddset(&watched, number);
    ::sigprocmask(SIG_BLOCK, &watched, &inherited);
    const auto on_child = std::signal(SIGCHLD, SIG_DFL);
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
    std::optional<Bystander> bystander(std::in_place);
    int status = 0;
    while (::waitpid(command, &status, WNOHANG) == 0) {
        tick();
        std::vector<int> ours;
        take_signals(watched, {.tv_nsec = 50'000'000}, ours);
        if (ours.empty() && bystander->signals().none()) continue;
        // Slurm and systemd signal one process after another.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        take_signals(watched, {}, ours);
        const auto of_command = ::getpgid(command) == ::getpgrp() ? bystander->signals() : std::bitset<64>();
        bystander.emplace();
        // To many programs a second SIGTERM or SIGINT means to give up the checkpoint that they are writing.
        for (const int number : ours) {
            if (!of_command.test(static_cast<std::size_t>(number - 1))) ::kill(command, number);
        }
    }
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};
}

}  // namespace wg::platform
