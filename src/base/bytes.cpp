#include "base/bytes.hpp"

#include <string_view>
#include <utility>

#include "base/format.hpp"

namespace wg {

std::string format_bytes(std::int64_t bytes) {
    constexpr std::pair<std::int64_t, std::string_view> units[] = {
        {TiB, "TiB"}, {GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}};
    for (const auto& [size, name] : units) {
        if (bytes < size) continue;
        const std::int64_t tenths = bytes % size * 10 / size;
        const bool whole_is_enough = size < GiB && (tenths == 0 || bytes / size >= 100);
        if (whole_is_enough) return wg::format("{} {}", bytes / size, name);
        return wg::format("{}.{} {}", bytes / size, tenths, name);
    }
    return wg::format("{} B", bytes);
}

}  // namespace wg
