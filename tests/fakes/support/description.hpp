#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fake {

// A part of the machine's description. Whatever is missing or null reads as an empty node.
struct Node {
    std::string key;  // its name in the object that holds it
    bool exists = false;
    std::int64_t number = 0;  // booleans too
    std::string text;
    std::vector<Node> items;  // of an array or an object

    const Node& operator[](std::string_view name) const;
    [[nodiscard]] const Node& at(std::int64_t index) const;
    [[nodiscard]] int size() const { return static_cast<int>(items.size()); }
    [[nodiscard]] std::int64_t number_or(std::int64_t fallback) const { return exists ? number : fallback; }
    [[nodiscard]] std::string text_or(const std::string& fallback) const { return exists ? text : fallback; }
};

// The file that WHICHGPU_FAKE_MACHINE names, as it was when the current call began. Nodes never dangle.
const Node& machine();
void reread_machine();

struct PciAddress {
    unsigned domain = 0, bus = 0, device = 0, function = 0;
    bool operator==(const PciAddress&) const = default;
    [[nodiscard]] std::string text(const char* pattern = "%04x:%02x:%02x.%x") const;
};
PciAddress parse_pci(const std::string& text);

// The hex digits at the start of `text`, in lower case, past any "GPU-" or "MIG-" and without dashes.
std::string uuid_digits(std::string_view text);
std::array<unsigned char, 16> uuid_bytes(std::string_view text);

}  // namespace fake
