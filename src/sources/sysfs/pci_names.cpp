#include "sources/sysfs/pci_names.hpp"

#include <algorithm>
#include "base/text.hpp"
#include "model/identity.hpp"
#include "platform/files.hpp"

namespace wg::sysfs {
namespace {

// A vendor's line, and the indented lines of its devices.
std::string_view vendor_section(std::string_view catalogue, std::uint32_t vendor) {
    const auto start = catalogue.find(wg::format("\n{:04x}  ", vendor));
    if (start == std::string_view::npos) return {};
    auto end = catalogue.find('\n', start + 1);
    while (end < catalogue.size() - 1 && !is_hex_digit(catalogue[end + 1]))
        end = catalogue.find('\n', end + 1);
    return catalogue.substr(start, end - start);
}

// The file has over a megabyte, and holding it all would take longer than the rest of a query.
std::string read_vendors_part(std::uint32_t vendor) {
    const std::string heading = wg::format("\n{:04x}  ", vendor);
    std::string text;
    const auto add = [&](std::string_view piece) {
        text += piece;
        // Where the heading is yet to come, the end may be its start.
        const std::size_t start = text.find(heading);
        text.erase(0,
                   start != std::string::npos ? start : text.size() - std::min(text.size(), heading.size()));
        const auto starts_vendor = [](char a, char b) { return a == '\n' && is_hex_digit(b); };
        const bool is_under_heading = start == 0 && text.size() >= piece.size() + heading.size();
        return !is_under_heading || std::ranges::adjacent_find(piece, starts_vendor) == piece.end();
    };
    for (const char* path : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids", "/usr/share/pci.ids"}) {
        if (platform::read_in_pieces(path, add)) break;
    }
    return text;
}

std::string vendor_name(std::string_view section, std::uint32_t vendor) {
    if (const VendorInfo* known = find_vendor(vendor_of(vendor))) return std::string(known->label);
    const auto listed = labelled_value(section, wg::format("{:04x}  ", vendor));
    return listed ? std::string(*listed) : wg::format("Vendor {:04x}", vendor);
}

}  // namespace

std::string name_in_catalogue(std::string_view catalogue, std::uint32_t vendor, std::uint32_t device) {
    const std::string_view section = vendor_section(catalogue, vendor);
    const auto product = labelled_value(section, wg::format("\t{:04x}  ", device));
    return vendor_name(section, vendor) + " " +
           (product ? std::string(*product) : wg::format("device {:04x}", device));
}

const std::string& PciNames::name_of(std::uint32_t vendor, std::uint32_t device) {
    std::string& name = found_[{vendor, device}];
    if (name.empty()) {
        if (!parts_.contains(vendor)) parts_[vendor] = read_vendors_part(vendor);
        name = name_in_catalogue(parts_.at(vendor), vendor, device);
    }
    return name;
}

}  // namespace wg::sysfs
