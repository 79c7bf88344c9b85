#pragma once

#include "model/facts.hpp"
#include "sources/opencl/icd.hpp"

namespace wg::opencl {

// Nothing for a device that is neither a GPU nor a processor, such as an FPGA.
Result<std::optional<Facts>> read_properties(const Platform& platform, cl_device_id device);

}  // namespace wg::opencl
