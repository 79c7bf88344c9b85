#include "diagnose/python/environment.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/text.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace wg::python {
namespace {

namespace fs = std::filesystem;

fs::path path_from(const std::string& text) { return {std::u8string(text.begin(), text.end())}; }

std::string text_from(const fs::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::string parent_of(const std::string& path) { return text_from(path_from(path).parent_path()); }

// "python3.12", or a pattern for any where the interpreter's real name does not tell.
std::string versioned_name(const std::string& interpreter) {
    const std::string name = text_from(path_from(real_path(interpreter)).filename());
    return name.starts_with("python3.") ? name : "python3.*";
}

// Debian's own Python has dist-packages, and Windows has no version in the path.
std::vector<std::string> sites_under(const std::string& prefix, std::string_view python) {
    return find_files(
        prefix, wg::format("local/lib/{0}/dist-packages local/lib*/{0}/site-packages lib*/{0}/site-packages "
                           "lib/python3/dist-packages Lib/site-packages",
                           python));
}

// The value of a line "name = value" of pyvenv.cfg.
std::string setting_in(std::string_view settings, std::string_view name) {
    if (settings.starts_with("\xef\xbb\xbf")) settings.remove_prefix(3);
    for (const std::string_view line : split(settings, '\n')) {
        const std::size_t sign = line.find('=');
        if (sign != std::string_view::npos && lower(trim(line.substr(0, sign))) == name)
            return std::string(trim(line.substr(sign + 1)));
    }
    return {};
}

std::vector<std::string> user_sites(const std::string& own_site) {
    if (!platform::get_variable("PYTHONNOUSERSITE").value_or("").empty()) return {};
    const std::string home = platform::get_variable("HOME").value_or("");
    const std::string base = platform::get_variable("PYTHONUSERBASE").value_or(home + "/.local");
    return find_files(
        base, wg::format("lib/{}/site-packages", text_from(path_from(own_site).parent_path().filename())));
}

std::optional<Environment> environment_at(const std::string& prefix, std::string interpreter = {}) {
    const auto usual = find_files(prefix, "bin/python bin/python3 Scripts/python.exe python.exe");
    if (interpreter.empty()) interpreter = usual.empty() ? prefix + "/bin/python" : usual.front();
    std::vector<std::string> own = sites_under(prefix, versioned_name(interpreter));
    // The link to the interpreter may lead to another release than the one that made the environment.
    if (own.empty()) own = sites_under(prefix, "python3.*");
    if (own.empty()) return std::nullopt;

    Environment found{prefix, interpreter};
    const auto add = [&](const std::vector<std::string>& sites) {
        found.sites.insert(found.sites.end(), sites.begin(), sites.end());
    };
    const std::string in_front = platform::get_variable("PYTHONPATH").value_or("");
    for (const std::string_view folder : split(in_front, platform::path_list_separator)) {
        if (!folder.empty()) found.sites.emplace_back(folder);
    }
    const auto settings = platform::read_attribute(prefix + "/pyvenv.cfg");
    if (!settings) add(user_sites(own.front()));
    add(own);
    if (settings && lower(setting_in(*settings, "include-system-site-packages")) == "true") {
        const std::string home = setting_in(*settings, "home");
        add(user_sites(own.front()));
        add(sites_under(home.ends_with("bin") ? parent_of(home) : home, versioned_name(interpreter)));
    }
    return found;
}

// An environment's interpreter is a link to the system's, so where the link lies comes first.
std::optional<Environment> environment_of(const std::string& interpreter) {
    for (const std::string& path : {interpreter, real_path(interpreter)}) {
        const std::string folder = parent_of(path);
        const bool is_inner = folder.ends_with("/bin") || lower(folder).ends_with("/scripts");
        if (auto found = environment_at(is_inner ? parent_of(folder) : folder, path)) return found;
    }
    return std::nullopt;
}

std::string absolute_path(const std::string& typed) {
    std::error_code error;
    std::string path = text_from(fs::absolute(path_from(typed), error).lexically_normal());
    if (path.size() > 1 && path.ends_with('/')) path.pop_back();
    return path;
}

std::string on_path_or_here(const std::string& name) {
    if (name.find_first_of("/\\") != std::string::npos || !real_path(name).empty()) return name;
    const std::string folders = platform::get_variable("PATH").value_or("");
    for (const std::string_view folder : split(folders, platform::path_list_separator)) {
        std::string program = wg::format("{}/{}{}", folder, name, platform::program_suffix);
        if (!folder.empty() && platform::is_program(program)) return program;
    }
    return name;
}

}  // namespace

Result<Environment> find_environment(const std::string& typed) {
    const std::string path = absolute_path(on_path_or_here(typed));
    if (typed.empty() || real_path(path).empty())
        return fail(Failure::invalid, "there is no Python environment '{}': no such folder or interpreter",
                    printable(typed));
    std::optional<Environment> found;
    if (platform::is_directory(path)) {
        found = environment_at(path);
        if (!found) found = environment_at(path + "/.venv");
    } else if (lower(text_from(path_from(path).filename())).starts_with("python")) {
        found = environment_of(path);
    }
    if (found) return *found;
    return fail(
        Failure::invalid,
        "'{}' is no Python environment, since no site-packages belongs to it. Give the folder that holds "
        "bin/python, or that interpreter. A recording goes after --from.",
        printable(path));
}

std::optional<Environment> active_environment() {
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        const std::string prefix = platform::get_variable(name).value_or("");
        if (!prefix.empty()) return environment_at(absolute_path(prefix));
    }
    return std::nullopt;
}

std::vector<Package> packages_in(const std::string& site) {
    std::vector<Package> packages;
    for (const std::string& folder : find_files(site, "*-*.dist-info")) {
        const std::string stem = lower(text_from(path_from(folder).stem()));
        const std::size_t dash = stem.rfind('-');
        Package& package =
            packages.emplace_back(Package{stem.substr(0, dash), stem.substr(dash + 1), folder});
        std::ranges::replace(package.name, '-', '_');
    }
    return packages;
}

std::optional<bool> installs(const Package& package, std::string_view file) {
    const auto record = platform::read_attribute(package.folder + "/RECORD");
    if (!record) return std::nullopt;
    return contains('\n' + *record, wg::format("\n{},", file));
}

bool fits(std::string_view name, std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return name == pattern;
    if (!name.starts_with(pattern.substr(0, star))) return false;
    for (std::size_t end = star; end <= name.size(); ++end) {
        if (fits(name.substr(end), pattern.substr(star + 1))) return true;
    }
    return false;
}

std::vector<std::string> find_files(const std::string& folder, std::string_view patterns) {
    std::vector<std::string> found;
    for (const std::string_view pattern : split_words(patterns)) {
        std::vector<std::string> paths{folder};
        for (const std::string_view part : split(pattern, '/')) {
            for (const std::string& parent : std::exchange(paths, {})) {
                const bool is_plain = !contains(part, "*");
                auto names = is_plain ? std::vector{std::string(part)} : platform::list_directory(parent);
                std::ranges::sort(names);
                for (const std::string& name : names) {
                    if (fits(name, part)) paths.push_back(parent + '/' + name);
                }
            }
        }
        for (const std::string& path : paths) {
            std::error_code error;
            if (fs::exists(path_from(path), error)) found.push_back(path);
        }
    }
    return found;
}

std::string real_path(const std::string& path) {
    std::error_code error;
    return text_from(fs::canonical(path_from(path), error));
}

}  // namespace wg::python
