#include "sources/vulkan/manifests.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "platform/adapters.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace wg::vulkan {
namespace {

// The loader takes an empty variable for an unset one.
std::string variable_or(const std::string& name, const std::string& fallback) {
    const std::string value = platform::get_variable(name).value_or("");
    return value.empty() ? fallback : value;
}

std::vector<std::string> paths_in(const std::string& list) {
    std::vector<std::string> paths;
    for (const std::string_view path : split(list, platform::path_list_separator)) {
        if (!path.empty()) paths.emplace_back(path);
    }
    return paths;
}

std::vector<std::string> standard_folders() {
    const std::string home = variable_or("HOME", "");
    std::vector<std::string> folders = paths_in(
        join({variable_or("XDG_CONFIG_HOME", home + "/.config"), variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
              "/etc", variable_or("XDG_DATA_HOME", home + "/.local/share"),
              variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share")},
             ":"));
    for (std::string& folder : folders) {
        if (folder.ends_with('/')) folder.pop_back();
        folder += "/vulkan/icd.d";
    }
    return folders;
}

// Each is a manifest, or a folder of them.
std::vector<std::string> places_to_search() {
    const std::string chosen = variable_or("VK_DRIVER_FILES", variable_or("VK_ICD_FILENAMES", ""));
    if (!chosen.empty()) return paths_in(chosen);
    std::vector<std::string> places =
        platform::is_windows ? platform::registered_vulkan_drivers() : standard_folders();
    // The loader may know of standard drivers all the same, which a list of the added ones would hide.
    if (places.empty()) return places;
    const std::vector<std::string> added = paths_in(variable_or("VK_ADD_DRIVER_FILES", ""));
    places.insert(places.begin(), added.begin(), added.end());
    return places;
}

std::vector<std::string> manifests_at(const std::string& place) {
    if (place.ends_with(".json")) return {place};
    std::vector<std::string> paths;
    for (const std::string& name : platform::list_directory(place)) {
        if (name.ends_with(".json")) paths.push_back(wg::format("{}/{}", place, name));
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

// A pattern may have a star at either end.
bool matches(std::string_view name, std::string_view pattern) {
    const bool any_start = pattern.starts_with('*');
    if (any_start) pattern.remove_prefix(1);
    const bool any_end = pattern.ends_with('*');
    if (any_end) pattern.remove_suffix(1);
    if (any_start) return any_end ? contains(name, pattern) : name.ends_with(pattern);
    return any_end ? name.starts_with(pattern) : name == pattern;
}

bool matches_any(const std::string& manifest, const std::string& patterns) {
    const std::string name = lower(manifest.substr(manifest.find_last_of("/\\") + 1));
    const std::vector<std::string_view> list = split(patterns, ',');
    return std::any_of(list.begin(), list.end(), [&](auto pattern) { return matches(name, lower(pattern)); });
}

bool passes_filters(const std::string& manifest) {
    const std::string selected = variable_or("VK_LOADER_DRIVERS_SELECT", "");
    if (!selected.empty()) return matches_any(manifest, selected);
    return !matches_any(manifest, variable_or("VK_LOADER_DRIVERS_DISABLE", ""));
}

}  // namespace

std::vector<std::string> find_manifests() {
    std::vector<std::string> manifests;
    for (const std::string& place : places_to_search()) {
        for (std::string& manifest : manifests_at(place)) {
            const bool is_new = std::find(manifests.begin(), manifests.end(), manifest) == manifests.end();
            if (is_new && passes_filters(manifest)) manifests.push_back(std::move(manifest));
        }
    }
    return manifests;
}

}  // namespace wg::vulkan
