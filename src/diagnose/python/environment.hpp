#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

// A Python environment, as its files show it. Nothing in it is imported or run.
namespace wg::python {

// An installed distribution.
struct Package {
    std::string name;  // in lower case, with `_` for `-`
    std::string version;
    std::string folder;  // its .dist-info
};

struct Environment {
    std::string prefix;
    std::string interpreter;
    std::vector<std::string> sites;  // the folders of packages, in the order that Python searches them
};

// From its folder, a project's folder with a .venv, or its interpreter's path or name.
Result<Environment> find_environment(const std::string& typed);
// The virtual or conda environment that this shell has activated.
std::optional<Environment> active_environment();

std::vector<Package> packages_in(const std::string& site);
// Whether the package installed this file, whose path starts in its site.
// Nothing if it keeps no list of its files.
std::optional<bool> installs(const Package& package, std::string_view file);

// In a pattern, `*` stands for any part of one name.
bool fits(std::string_view name, std::string_view pattern);
// What lies under `folder` and fits any of the patterns, which have spaces between them. Sorted by pattern
// and name.
std::vector<std::string> find_files(const std::string& folder, std::string_view patterns);
// With every link followed. Empty if there is no such file.
std::string real_path(const std::string& path);

}  // namespace wg::python
