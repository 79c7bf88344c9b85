#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/value.hpp"

// What GPU code a file holds: plain data.
namespace wg::binary {

enum class ImageKind : std::uint8_t {
    cubin,       // NVIDIA machine code
    ptx,         // what the driver can compile
    lto,         // what only a linker can compile
    other_cuda,  // a kind newer than this reader
    amdgpu,
    packed_hip,  // a compressed bundle that could not be opened
};

// One compilation of a unit, for one target.
struct Image {
    ImageKind kind{};
    Version capability;   // CUDA
    char suffix = '\0';   // CUDA: 'a' for this chip alone, 'f' for its family
    Version ptx_version;  // PTX
    std::string text;     // amdgpu: "gfx90a:xnack-"; packed_hip: why it stayed shut
    auto operator<=>(const Image&) const = default;
};

// "nvidia" or "amd".
std::string_view vendor_of(const Image& image);
// As compilers spell it: "sm_90a", "compute_75", "lto_80", "gfx90a".
std::string name_of(const Image& image);
// 90 is 9.0, and 103 is 10.3.
Version capability_of(std::uint64_t architecture);

// A translation unit's images. A GPU loads each unit on its own, from the one image that fits best.
using Unit = std::set<Image>;

// A library has thousands of units and few kinds of them, so units with the same images are only counted.
class Code {
public:
    struct Tally {
        std::int64_t count = 0;
        std::string example;  // the archive member or file that holds the first, if it has a name
    };

    void add(const Unit& unit, std::string_view origin, std::int64_t count = 1);
    [[nodiscard]] const std::map<Unit, Tally>& units() const { return units_; }
    [[nodiscard]] std::int64_t unit_count() const;
    [[nodiscard]] bool serves(std::string_view vendor) const;
    // Each once: machine code first, oldest first.
    [[nodiscard]] std::vector<std::string> target_names() const;

    std::string hint;  // for a file without units, what it is and what to check in its place

private:
    std::map<Unit, Tally> units_;
    std::size_t image_count_ = 0;
};

// Adds an image, within a limit that no compiler comes near.
void add_image(Unit& unit, Image image);

}  // namespace wg::binary
