#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wg {

// A quick look at the class alone, for a walk over a bus of hundreds of functions.
bool may_be_gpu(std::uint32_t class_code);

// The key `kind` for a PCI function, or nothing if it is neither a GPU nor a screen.
// `class_code` is the class and subclass, as 0x0302.
std::optional<std::string_view> kind_of_pci_function(std::uint32_t class_code, std::uint32_t vendor,
                                                     std::uint32_t device, std::uint32_t function);

}  // namespace wg
