#include "select/shell.hpp"

#include "base/text.hpp"
#include "platform/process.hpp"

namespace wg::select {
namespace {

struct Shell {
    std::string_view name;
    std::string_view assignment;  // a pattern for a name and a value
    std::string_view failure;
};

// The semicolons are for an `eval` without quotes, which joins the lines.
constexpr Shell shells[] = {
    {"sh", "export {}={}\n", "false\n"},
    {"bash", "export {}={}\n", "false\n"},
    {"zsh", "export {}={}\n", "false\n"},
    {"fish", "set -gx {} '{}';\n", "false\n"},
    {"csh", "setenv {} '{}';\n", "false\n"},
    {"tcsh", "setenv {} '{}';\n", "false\n"},
    {"powershell", "$env:{} = '{}'\n", "throw 'whichgpu picked no GPU'\n"},
    {"cmd", "set \"{}={}\"\n", "cmd /c exit 1\n"},
};

Result<const Shell*> find_shell(std::string_view name) {
    const std::string wanted = name.empty() ? (platform::is_windows ? "powershell" : "sh") : lower(name);
    std::vector<std::string> names;
    for (const Shell& shell : shells) {
        if (shell.name == wanted) return &shell;
        names.emplace_back(shell.name);
    }
    return fail(Failure::invalid, "there is no shell '{}'. The shells are {}.", printable(name),
                join(names, ", "));
}

bool is_plain_in_every_shell(std::string_view value) {
    return lower(value).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.,:/=") == std::string::npos;
}

}  // namespace

Result<std::string> write_exports(std::string_view shell, const platform::EnvironmentChanges& changes) {
    const auto row = find_shell(shell);
    if (!row) return fail(row);
    const std::string_view wanted = (*row)->name;
    std::string lines;
    for (const auto& [name, change] : changes) {
        std::string value = change.value_or("");
        if (!is_plain_in_every_shell(value))
            return fail(Failure::invalid, "'{}' is no value for {}", printable(value), name);
        // These shells remove a variable that is set to nothing, and that would show every GPU.
        if (value.empty() && (wanted == "powershell" || wanted == "cmd")) value = "-1";
        lines += wg::format(fmt::runtime((*row)->assignment), name, value);
    }
    return lines;
}

std::string_view failing_command(std::string_view shell) {
    const auto row = find_shell(shell);
    return (row ? *row : *find_shell(""))->failure;
}

}  // namespace wg::select
