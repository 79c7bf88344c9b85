#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

// Paths are UTF-8 on every system.
namespace wg::platform {

// "-" is standard input. A file longer than `limit` bytes is refused, without being read to its end.
Result<std::string> read_file(const std::string& path, std::size_t limit);
// For a file that need not fit in memory. Reading stops early if `take` returns false.
Result<> read_in_pieces(const std::string& path, const std::function<bool(std::string_view)>& take);
// For files of /sys and /proc, which may well be missing: trimmed, or nothing. Running out of
// descriptors throws here and in `list_directory`, as running out of memory does.
std::optional<std::string> read_attribute(const std::string& path);

// Names alone, in the directory's own order. Empty if it cannot be read.
std::vector<std::string> list_directory(const std::string& path);
bool is_directory(const std::string& path);
bool is_program(const std::string& path);
// The last part of a symbolic link's target.
std::optional<std::string> link_name(const std::string& path);

enum class Access {
    granted,
    missing,
    denied,   // by the file's owner, group and mode
    blocked,  // by a device cgroup
};
// Whether this process may read and write the file. It is not opened, since that wakes a device.
Access check_access(const std::string& path);

}  // namespace wg::platform
