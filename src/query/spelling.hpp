#pragma once

#include <string_view>
#include <vector>

#include "model/device.hpp"

// The ways to name a device that need nothing but an inventory.
namespace wg {

// An API's index, a PCI address, an id, a UUID or its start, our number, or a name: tried in that order.
Result<const Device*> match_device(const Inventory& inventory, std::string_view spelling);

// "1" or "1.0", in the form of Device::number. From 100 up it is a name, such as 4090.
std::optional<std::string> our_number(std::string_view spelling);

// The API of a spelling such as "opencl:0:0".
std::optional<Source> api_in(std::string_view spelling);

// The keys that must be known before `match_device` can be trusted with this spelling.
KeySet keys_to_match(std::string_view spelling);

// Those of `devices` whose name fits best, in any case: the whole name, else whole words, else a part.
std::vector<const Device*> match_name(const std::vector<const Device*>& devices, std::string_view text);

// A device that the environment names, by a variable such as CUDA_DEVICE.
struct NamedDevice {
    std::string_view variable;
    std::string value;
    std::string spelling;  // a bare number is the runtime's, and not ours
};

std::optional<NamedDevice> device_named_in(const TextMap& environment);

// The first GPU that its runtime would give this process.
Result<const Device*> first_of_runtime(const Inventory& inventory);

}  // namespace wg
