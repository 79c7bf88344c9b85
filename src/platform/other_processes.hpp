#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What the system tells of a process, by its number.
namespace wg::platform {

// The same text for all processes that mean the same by a number and a start time: those of one boot and one
// container. Empty if that cannot be told.
std::string process_space();

enum class Activity : std::uint8_t {
    running,
    stopped,  // as by Ctrl-Z
    ending,   // it may have ended, and not been collected by its parent yet
};

struct ProcessState {
    std::int64_t parent = 0;
    std::int64_t start_time = 0;  // in the system's own unit; it tells two owners of a number apart
    Activity activity = Activity::running;
};

// Nothing if there is no such process, or it is hidden from this one.
std::optional<ProcessState> process_state(std::int64_t pid);
// True only if it is certain that no process has the number.
bool is_process_gone(std::int64_t pid);

// Each is empty where it is not told.
struct ProcessNames {
    std::string user;
    std::string program;  // without its folder
    std::string command_line;
};

ProcessNames process_names(std::int64_t pid, const std::string& sysroot);

}  // namespace wg::platform
