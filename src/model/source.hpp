#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace wg {

// An interface that tells about GPUs.
enum class Source : std::uint8_t { host, sysfs, kfd, nvml, drm, dxgi, cuda, hip, level_zero, opencl, vulkan };
constexpr std::size_t source_count = static_cast<std::size_t>(Source::vulkan) + 1;

enum class Cost : std::uint8_t {
    files,    // read in the caller, in well under a millisecond
    light,    // a management library: some milliseconds, in a helper
    runtime,  // a compute or graphics runtime: tenths of a second, in a helper
};

struct SourceInfo {
    Source source;
    std::string_view name;
    Cost cost;
    std::string_view vendor;  // whose GPUs it knows; empty for anyone's
};

std::span<const SourceInfo> all_sources();
const SourceInfo& info(Source source);
// Takes any case, and "level-zero" too.
std::optional<Source> find_source(std::string_view name);
bool serves(Source source, std::string_view vendor);

class SourceSet {
public:
    static SourceSet all() { return SourceSet(~Bits{}); }
    SourceSet() = default;

    void add(Source source) { bits_.set(static_cast<std::size_t>(source)); }
    [[nodiscard]] bool has(Source source) const { return bits_.test(static_cast<std::size_t>(source)); }
    [[nodiscard]] bool empty() const { return bits_.none(); }
    bool operator==(const SourceSet&) const = default;

private:
    using Bits = std::bitset<source_count>;
    explicit SourceSet(Bits bits) : bits_(bits) {}
    Bits bits_;
};

enum class Status : std::uint8_t { ok, absent, skipped, failed, crashed, timeout };

std::string_view name_of(Status status);
std::optional<Status> find_status(std::string_view name);
// The source is there and gave no answer, so a GPU may be missing from ours.
bool is_trouble(Status status);

}  // namespace wg
