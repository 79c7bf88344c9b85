#include "platform/other_processes.hpp"

#include <array>
#include <limits>

#include "platform/process.hpp"
#include "platform/windows/system.hpp"

// It needs <windows.h> before it.
#include <tlhelp32.h>

namespace wg::platform {
namespace {

bool is_possible_pid(std::int64_t pid) { return pid > 0 && pid <= std::numeric_limits<DWORD>::max(); }

Handle open_process(std::int64_t pid) {
    if (!is_possible_pid(pid)) return {};
    return own(::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid)));
}

std::optional<std::int64_t> start_time_of(const Handle& process) {
    FILETIME start{};
    FILETIME ignored{};
    if (!process || !::GetProcessTimes(process.get(), &start, &ignored, &ignored, &ignored))
        return std::nullopt;
    return ticks_of(start).count();
}

// The list has every user's processes, even those that cannot be opened.
std::optional<PROCESSENTRY32W> entry_of(std::int64_t pid) {
    const Handle list = own(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
    PROCESSENTRY32W entry{.dwSize = sizeof entry};
    for (BOOL found = ::Process32FirstW(list.get(), &entry); found;
         found = ::Process32NextW(list.get(), &entry)) {
        if (entry.th32ProcessID == pid) return entry;
    }
    return std::nullopt;
}

std::string user_of(const Handle& process) {
    HANDLE token = nullptr;
    if (!::OpenProcessToken(process.get(), TOKEN_QUERY, &token)) return {};
    const Handle owner = own(token);
    struct {
        TOKEN_USER user;
        BYTE room_for_its_sid[SECURITY_MAX_SID_SIZE];
    } answer{};
    DWORD size = 0;
    if (!::GetTokenInformation(token, TokenUser, &answer, sizeof answer, &size)) return {};
    std::array<wchar_t, 257> name{};
    std::array<wchar_t, 257> domain{};
    auto name_size = static_cast<DWORD>(name.size());
    auto domain_size = static_cast<DWORD>(domain.size());
    SID_NAME_USE use{};
    ::LookupAccountSidW(nullptr, answer.user.User.Sid, name.data(), &name_size, domain.data(), &domain_size,
                        &use);
    return narrow(name.data());
}

}  // namespace

// Start times are dates here, so those of two boots differ.
std::string process_space() { return "windows " + host_name().value_or(""); }

std::optional<ProcessState> process_state(std::int64_t pid) {
    const Handle process = open_process(pid);
    const auto start_time = start_time_of(process);
    if (!start_time) return std::nullopt;
    const auto entry = entry_of(pid);
    if (!entry) return ProcessState{0, *start_time, Activity::ending};
    // Windows remembers the number of a parent that has ended, though a later process may have it now.
    const auto parents_start = start_time_of(open_process(entry->th32ParentProcessID));
    const bool has_parent = parents_start && *parents_start <= *start_time;
    return ProcessState{has_parent ? entry->th32ParentProcessID : 0, *start_time};
}

bool is_process_gone(std::int64_t pid) {
    return !is_possible_pid(pid) || (!open_process(pid) && ::GetLastError() == ERROR_INVALID_PARAMETER);
}

// No documented call gives another process's arguments, so its program's path stands for them.
ProcessNames process_names(std::int64_t pid, const std::string& /*sysroot*/) {
    ProcessNames names;
    if (const auto entry = entry_of(pid)) names.command_line = names.program = narrow(entry->szExeFile);
    const Handle process = open_process(pid);
    if (!process) return names;
    names.user = user_of(process);
    std::array<wchar_t, 4096> path{};
    auto length = static_cast<DWORD>(path.size());
    if (::QueryFullProcessImageNameW(process.get(), 0, path.data(), &length))
        names.command_line = narrow({path.data(), length});
    return names;
}

}  // namespace wg::platform
