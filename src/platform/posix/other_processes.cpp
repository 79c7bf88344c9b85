#include "platform/other_processes.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <limits>

#include "base/text.hpp"
#include "platform/files.hpp"

namespace wg::platform {
namespace {

std::string name_of_user(std::string_view number) {
    const auto uid = parse_unsigned(number);
    std::array<char, 4096> buffer{};
    passwd record{};
    passwd* found = nullptr;
    if (uid) ::getpwuid_r(static_cast<uid_t>(*uid), &record, buffer.data(), buffer.size(), &found);
    return found ? found->pw_name : std::string(number);
}

}  // namespace

std::string process_space() {
    // A /proc that was mounted for another namespace has other numbers than ours.
    if (link_name("/proc/self") != std::to_string(::getpid())) return {};
    const auto boot = read_attribute("/proc/sys/kernel/random/boot_id");
    const auto numbers = link_name("/proc/self/ns/pid");
    if (!boot || !numbers) return {};
    return wg::format("{} {} {}", *boot, *numbers, link_name("/proc/self/ns/time").value_or(""));
}

std::optional<ProcessState> process_state(std::int64_t pid) {
    constexpr std::size_t start_time_field = 19;
    // The first thread's file says the same as the process's, which an emulator such as QEMU makes up.
    const std::string line = read_attribute(wg::format("/proc/{0}/task/{0}/stat", pid)).value_or("");
    // The program's name comes first, in brackets, and may hold anything.
    const auto fields = split_words(std::string_view(line).substr(line.rfind(')') + 1));
    if (fields.size() <= start_time_field) return std::nullopt;
    ProcessState state{parse_integer(fields[1]).value_or(0),
                       parse_integer(fields[start_time_field]).value_or(0)};
    if (fields[0] == "T") state.activity = Activity::stopped;
    if (fields[0] == "Z" || fields[0] == "X") state.activity = Activity::ending;
    return state;
}

bool is_process_gone(std::int64_t pid) {
    if (pid <= 0 || pid > std::numeric_limits<pid_t>::max()) return true;
    return ::kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH;
}

ProcessNames process_names(std::int64_t pid, const std::string& sysroot) {
    const std::string folder = wg::format("{}/proc/{}/", sysroot, pid);
    ProcessNames names{.command_line = read_attribute(folder + "cmdline").value_or("")};
    // The kernel's own name for it is cut at 15 bytes, and a program may write a title over its arguments.
    names.program = read_attribute(folder + "comm").value_or("");
    const std::string_view first = split(names.command_line, '\0').front();
    const std::string_view file = first.substr(first.rfind('/') + 1);
    if (file.starts_with(names.program) && !contains(file, " ")) names.program = file;
    std::ranges::replace(names.command_line, '\0', ' ');

    const std::string status = read_attribute(folder + "status").value_or("");
    const auto uids = split_words(labelled_value(status, "Uid:").value_or(""));
    if (!uids.empty()) names.user = name_of_user(uids.front());
    return names;
}

}  // namespace wg::platform
