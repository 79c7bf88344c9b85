#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wg::host {

struct MemoryLimit {
    std::int64_t limit = 0;
    std::optional<std::int64_t> room;  // nothing if the group's use cannot be read
};

// The memory cgroups that hold this process, in version 1 or 2. Finding them is slow, and reading them quick.
class MemoryCgroups {
public:
    explicit MemoryCgroups(const std::string& sysroot);
    // One for each group that has a limit.
    [[nodiscard]] std::vector<MemoryLimit> limits() const;

private:
    bool is_version_2_ = false;
    std::vector<std::string> folders_;  // our own group's, then its ancestors'
};

}  // namespace wg::host
