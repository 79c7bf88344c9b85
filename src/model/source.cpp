#include "model/source.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "base/text.hpp"

namespace wg {
namespace {

constexpr SourceInfo source_table[source_count] = {
    {Source::host, "host", Cost::files, ""},
    {Source::sysfs, "sysfs", Cost::files, ""},
    {Source::kfd, "kfd", Cost::files, "amd"},
    {Source::nvml, "nvml", Cost::light, "nvidia"},
    {Source::drm, "drm", Cost::light, "intel"},
    {Source::dxgi, "dxgi", Cost::light, ""},
    {Source::cuda, "cuda", Cost::runtime, "nvidia"},
    {Source::hip, "hip", Cost::runtime, "amd"},
    {Source::level_zero, "level_zero", Cost::runtime, "intel"},
    {Source::opencl, "opencl", Cost::runtime, ""},
    {Source::vulkan, "vulkan", Cost::runtime, ""},
};

constexpr std::string_view status_names[] = {"ok", "absent", "skipped", "failed", "crashed", "timeout"};

}  // namespace

std::span<const SourceInfo> all_sources() { return source_table; }

const SourceInfo& info(Source source) { return source_table[static_cast<std::size_t>(source)]; }

std::optional<Source> find_source(std::string_view name) {
    std::string wanted = lower(name);
    std::replace(wanted.begin(), wanted.end(), '-', '_');
    for (const SourceInfo& row : source_table) {
        if (row.name == wanted) return row.source;
    }
    return std::nullopt;
}

bool serves(Source source, std::string_view vendor) {
    return info(source).vendor.empty() || info(source).vendor == vendor;
}

std::string_view name_of(Status status) { return status_names[static_cast<std::size_t>(status)]; }

std::optional<Status> find_status(std::string_view name) { return find_by_name<Status>(status_names, name); }

bool is_trouble(Status status) {
    return status == Status::failed || status == Status::crashed || status == Status::timeout;
}

}  // namespace wg
