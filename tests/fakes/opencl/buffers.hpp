#pragma once

#include <CL/cl_icd.h>

#include <string_view>

#include "support/description.hpp"

namespace fake::opencl {

const Node& device_node(cl_device_id id);

void add_buffer_functions(cl_icd_dispatch& table);
// The same by name, for ICD 2.0. Null for any other name.
void* buffer_function(std::string_view name);

}  // namespace fake::opencl
