#include "platform/windows/spawn.hpp"

#include <map>

namespace wg::platform {
namespace {

// Windows ignores the case of a variable's name, and wants the block sorted so.
struct IgnoringCase {
    bool operator()(const std::wstring& one, const std::wstring& other) const {
        return ::CompareStringOrdinal(one.c_str(), -1, other.c_str(), -1, TRUE) == CSTR_LESS_THAN;
    }
};

}  // namespace

std::wstring environment_block(const EnvironmentChanges& changes) {
    std::map<std::wstring, std::wstring, IgnoringCase> variables;
    const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> ours(::GetEnvironmentStringsW(),
                                                                              ::FreeEnvironmentStringsW);
    for (const wchar_t* next = ours.get(); next && *next;) {
        const std::wstring entry = next;
        next += entry.size() + 1;
        // A drive's current folder has a name that starts with "=".
        const std::size_t sign = entry.find(L'=', 1);
        if (sign != std::wstring::npos) variables.emplace(entry.substr(0, sign), entry.substr(sign + 1));
    }
    for (const auto& [name, value] : changes) {
        variables.erase(widen(name));
        if (value) variables.emplace(widen(name), widen(*value));
    }
    std::wstring block;
    for (const auto& [name, value] : variables) block.append(name).append(L"=").append(value) += L'\0';
    return block + L'\0';
}

Handle create_job(DWORD limits) {
    Handle job = own(::CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings{};
    settings.BasicLimitInformation.LimitFlags = limits;
    if (job)
        ::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &settings, sizeof settings);
    return job;
}

}  // namespace wg::platform
