#pragma once

#include <string>

#include "model/device.hpp"

// What the calling program is doing with GPUs. Only runtimes that it has loaded are asked, and none is
// started.
namespace wg {

struct CurrentDevice {
    std::string runtime;
    Facts identity;  // its UUID, PCI address or LUID
};

// The GPU that the calling thread is really using. Fails with `no_match` if it uses none.
Result<CurrentDevice> current_device();

// Whether this process has paid for a context on the device already.
bool holds_context(const Device& device);

}  // namespace wg
