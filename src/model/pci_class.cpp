#include "model/pci_class.hpp"

#include <algorithm>

namespace wg {
namespace {

constexpr std::uint32_t display_class = 0x03;
constexpr std::uint32_t other_display_controller = 0x0380;
constexpr std::uint32_t accelerator = 0x1200;
constexpr std::uint32_t amd_graphics = 0x1002;
constexpr std::uint32_t intel = 0x8086;

constexpr std::uint32_t screen_only_vendors[] = {
    0x1013,  // Cirrus Logic, as QEMU emulates it
    0x102b,  // Matrox: the G200 in BMCs
    0x1234,  // QEMU and Bochs
    0x126f,  // Silicon Motion
    0x1414,  // Hyper-V's screen, and the stand-in that WSL has for the real GPU
    0x15ad,  // VMware
    0x18ca,  // XGI
    0x19e5,  // Huawei's iBMC
    0x1a03,  // ASPEED
    0x1ab8,  // Parallels
    0x1ae0,  // Google Cloud
    0x1af4,  // virtio
    0x1b36,  // QXL
    0x1d0f,  // Amazon EC2
    0x5333,  // S3, as Virtual PC emulates it
    0x80ee,  // VirtualBox
};

// The Rage XL, Radeon 7000 and ES1000 served as server consoles.
constexpr std::uint32_t amd_console_chips[] = {0x4752, 0x5159, 0x515e, 0x515f, 0x5969};

}  // namespace

bool may_be_gpu(std::uint32_t class_code) {
    return class_code >> 8 == display_class || class_code == accelerator;
}

std::optional<std::string_view> kind_of_pci_function(std::uint32_t class_code, std::uint32_t vendor,
                                                     std::uint32_t device, std::uint32_t function) {
    // AMD's Instinct cards call themselves accelerators, and so do NPUs, which have other vendor numbers.
    if (class_code == accelerator && vendor == amd_graphics) return "gpu";
    if (class_code >> 8 != display_class) return std::nullopt;
    // Old chips have a second function for their second screen. Newer Intel ones have virtual functions
    // there.
    const bool has_second_head = vendor == amd_graphics || (vendor == intel && device < 0x3000);
    if (class_code == other_display_controller && function == 1 && has_second_head) return std::nullopt;
    const bool screen_only = std::ranges::count(screen_only_vendors, vendor) > 0 ||
                             (vendor == amd_graphics && std::ranges::count(amd_console_chips, device) > 0);
    return screen_only ? "display" : "gpu";
}

}  // namespace wg
