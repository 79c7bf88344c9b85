#include "diagnose/anonymous.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

// A name cannot be searched for, since nobody knows them all. So only what is known to be no name stays.
namespace wg {
namespace {

constexpr std::string_view stand_in = "anonymous";
constexpr const char* separators = "/\\";

// In lower case. `doctor` knows a library by "stubs" and "compat".
constexpr std::string_view system_names =
    " . .. usr local opt etc run home bin lib lib32 lib64 share x86_64-linux-gnu aarch64-linux-gnu wsl "
    "drivers "
    "opencl vendors vulkan icd.d stubs compat windows system32 driverstore users "
    ".dockerenv .containerenv .singularity.d secrets kubernetes.io systemd container ";

// Whether the text starts with the name of a library or of a driver's manifest.
bool starts_with_file(std::string_view text) {
    const std::string word = lower(text.substr(0, text.find_first_of(" ,)'\""))) + '.';
    return std::ranges::any_of(split_words(".so. .dll. .icd. .json. .exe."),
                               [&](auto type) { return contains(word, type); });
}

std::string anonymous_path(std::string_view path) {
    std::string kept;
    bool is_home = false;
    for (std::size_t start = 0, end = 0; end < path.size(); start = end + 1) {
        end = std::min(path.find_first_of(separators, start), path.size());
        const std::string_view part = path.substr(start, end - start);
        const std::string name = lower(part);
        const bool is_system = !contains(name, " ") && contains(system_names, ' ' + name + ' ');
        const bool stays =
            part.empty() || (!is_home && (is_system || (end == path.size() && starts_with_file(part))));
        kept.append(stays ? part : stand_in).append(path.substr(end, 1));
        if (!part.empty()) is_home = name == "home" || name == "users";
    }
    return kept;
}

bool is_kernel_file(std::string_view path) {
    return (path.starts_with("/dev/") || path.starts_with("/proc/") || path.starts_with("/sys/")) &&
           !contains(path, "/shm/") && !contains(path, "/..");
}

// A folder's name can hold blanks, so a path goes on to the clause's end. "N/A" starts no path.
std::string anonymous_clause(std::string_view clause) {
    const bool names_a_file = starts_with_file(clause.substr(clause.find_last_of(separators) + 1));
    for (auto at = clause.find_first_of(separators); at != std::string_view::npos;
         at = clause.find_first_of(separators, at + 1)) {
        const std::string_view word = clause.substr(at, clause.find(' ', at) - at);
        const bool is_absolute = at == 0 || contains(" ([<'\"`=,.~", clause.substr(at - 1, 1));
        if (word.size() == 1 || (is_absolute && is_kernel_file(word))) {
            at += word.size() - 1;
        } else if (is_absolute || names_a_file) {
            const std::size_t start = is_absolute ? at : 0;
            return std::string(clause.substr(0, start)) + anonymous_path(clause.substr(start));
        }
    }
    return std::string(clause);
}

void hide_folders(std::string& text, std::string (*hide)(std::string_view) = anonymous_clause) {
    const std::string whole = std::exchange(text, {});
    for (std::size_t start = 0, end = 0; end < whole.size(); start = end + 1) {
        end = std::min(whole.find_first_of(":;\n", start), whole.size());
        text += hide(whole.substr(start, end - start)) + whole.substr(end, 1);
    }
}

void hide_folders(TextMap& texts) {
    for (auto& [name, text] : texts) {
        // These are paths even where they have no slash. Each user may have a group of the same name.
        const bool is_path = name == "path_entry" || name == "stub_folder" || name == "OCL_ICD_VENDORS";
        hide_folders(text, is_path ? anonymous_path : anonymous_clause);
        if (name.starts_with("group of") && text != "video" && text != "render" && text != "root")
            text = stand_in;
    }
}

void hide_folders(Facts& facts) {
    for (Fact fact : Facts(facts)) {
        hide_folders(fact.note);
        if (auto* text = fact.value ? std::get_if<std::string>(&*fact.value) : nullptr) hide_folders(*text);
        facts.put(std::move(fact));
    }
}

void hide_names(Process& process) {
    process.user.clear();
    process.command.clear();
}

}  // namespace

Snapshot anonymous(Snapshot snapshot) {
    for (Response& response : snapshot.responses) {
        if (response.host.knows(Key::host_name))
            response.host.set_unknown(Key::host_name, "left out of an anonymous recording");
        hide_folders(response.message);
        hide_folders(response.driver);
        hide_folders(response.evidence);
        hide_folders(response.host);
        for (Observation& device : response.devices) {
            hide_folders(device.facts);
            if (device.processes) std::ranges::for_each(*device.processes, hide_names);
        }
    }
    for (Reservation& reservation : snapshot.reservations) hide_names(reservation.holder);
    hide_folders(snapshot.environment);
    for (std::string& warning : snapshot.warnings) hide_folders(warning);
    return snapshot;
}

}  // namespace wg
