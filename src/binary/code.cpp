#include "binary/code.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "binary/region.hpp"

namespace wg::binary {

std::string_view vendor_of(const Image& image) {
    return image.kind == ImageKind::amdgpu || image.kind == ImageKind::packed_hip ? "amd" : "nvidia";
}

std::string name_of(const Image& image) {
    const auto cuda_name = [&](std::string_view prefix) {
        std::string name = wg::format("{}_{}{}", prefix, image.capability.major, image.capability.minor);
        if (image.suffix != '\0') name += image.suffix;
        return name;
    };
    switch (image.kind) {
        case ImageKind::cubin: return cuda_name("sm");
        case ImageKind::ptx: return cuda_name("compute");
        case ImageKind::lto: return cuda_name("lto");
        case ImageKind::other_cuda: return cuda_name("unknown");
        case ImageKind::amdgpu: return image.text;
        case ImageKind::packed_hip: break;
    }
    return "compressed";
}

Version capability_of(std::uint64_t architecture) {
    if (architecture < 10 || architecture > 9999) {
        throw Damaged(wg::format("an image is for sm_{}, which is no architecture", architecture));
    }
    return {static_cast<int>(architecture / 10), static_cast<int>(architecture % 10)};
}

void add_image(Unit& unit, Image image) {
    constexpr std::size_t limit = 1000;
    unit.insert(std::move(image));
    if (unit.size() > limit) throw Damaged(wg::format("a unit has more than the limit of {} targets", limit));
}

void Code::add(const Unit& unit, std::string_view origin, std::int64_t count) {
    constexpr std::size_t limit = 100'000;
    if (unit.empty()) return;
    Tally& tally = units_[unit];
    if (tally.count == 0) {
        tally.example = origin;
        image_count_ += unit.size();
    }
    tally.count += count;
    if (image_count_ > limit)
        throw Damaged(wg::format("it has more than the limit of {} unlike images", limit));
}

std::int64_t Code::unit_count() const {
    std::int64_t count = 0;
    for (const auto& [unit, tally] : units_) count += tally.count;
    return count;
}

bool Code::serves(std::string_view vendor) const {
    return std::any_of(units_.begin(), units_.end(),
                       [&](const auto& entry) { return vendor_of(*entry.first.begin()) == vendor; });
}

std::vector<std::string> Code::target_names() const {
    Unit all;
    for (const auto& [unit, tally] : units_) all.insert(unit.begin(), unit.end());
    std::vector<std::string> names;
    for (const Image& image : all) names.push_back(name_of(image));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

}  // namespace wg::binary
