#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include "model/vendor.hpp"

// The names by which one card is recognised across APIs.
namespace wg {

struct PciAddress {
    std::uint32_t domain = 0;
    std::uint32_t bus = 0;
    std::uint32_t device = 0;
    std::uint32_t function = 0;
    auto operator<=>(const PciAddress&) const = default;
};

// Takes sysfs's "0000:3b:00.0", NVML's "00000000:3B:00.0" and lspci's "3b:00.0".
std::optional<PciAddress> parse_pci(std::string_view text);
std::string to_text(const PciAddress& address);

// The value of the key `pci_id`.
std::string format_pci_id(std::uint32_t vendor, std::uint32_t device);

// 8-4-4-4-12 hex digits, after the vendor's prefix. Nothing for all zeros or all ones, which drivers give for
// "none".
std::optional<std::string> format_uuid(std::span<const unsigned char, 16> bytes, std::string_view vendor);
std::string format_luid(std::span<const unsigned char, 8> bytes);

// Whether it starts with "GPU-" or "MIG-", as the UUIDs that masks take do.
bool has_runtime_prefix(std::string_view uuid);
// The lower-case digits alone, which are what every API's spelling of a UUID has in common.
std::string uuid_digits(std::string_view uuid);

}  // namespace wg
