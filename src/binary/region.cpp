#include "binary/region.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/format.hpp"

namespace wg::binary {

Region Region::part(std::uint64_t offset, std::uint64_t count, std::string_view what) const {
    if (!holds(offset, count)) {
        throw Damaged(wg::format("{} needs {} bytes, and {} are left", what, count, from(offset).size()));
    }
    Region inner = from(offset);
    inner.size_ = count;
    return inner;
}

Region Region::from(std::uint64_t offset) const {
    Region rest = *this;
    rest.start_ += std::min(offset, size_);
    rest.size_ -= std::min(offset, size_);
    return rest;
}

std::string Region::read(std::uint64_t offset, std::uint64_t count, std::string_view what) const {
    constexpr std::int64_t limit = 32 * MiB;
    const Region wanted = part(offset, count, what);
    if (count > limit)
        throw Damaged(wg::format("{} is larger than the limit of {}", what, format_bytes(limit)));
    return source_->read(wanted.start_, count);
}

std::string Region::head(std::size_t count) const {
    return source_->read(start_, std::min<std::uint64_t>(count, size_));
}

Region Region::without_padding() const {
    // Padding is mostly short, so the reads start small. Comparing blocks is many times faster than a search.
    static const std::string zeros(64 * KiB, '\0');
    Region rest = *this;
    for (std::size_t step = 16; rest.size() > 0; step = std::min(2 * step, zeros.size())) {
        const std::string block = rest.head(step);
        if (!zeros.starts_with(block)) return rest.from(block.find_first_not_of('\0'));
        rest = rest.from(block.size());
    }
    return rest;
}

std::uint64_t Field::in(std::string_view header) const {
    if (offset + width > header.size()) throw Damaged("a header is cut short");
    std::uint64_t value = 0;
    for (std::size_t i = width; i-- > 0;) value = value << 8 | static_cast<unsigned char>(header[offset + i]);
    return value;
}

std::string_view string_at(std::string_view table, std::uint64_t offset) {
    constexpr std::size_t longest_of_interest = 256;
    if (offset >= table.size()) return {};
    const std::string_view text = table.substr(offset, longest_of_interest);
    return text.substr(0, text.find('\0'));
}

}  // namespace wg::binary
