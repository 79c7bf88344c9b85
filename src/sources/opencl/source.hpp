#pragma once

#include "sources/reader.hpp"

// OpenCL, one installable client driver (ICD) at a time, so that a bad one cannot take the others down.
namespace wg::opencl {

std::unique_ptr<Reader> open(const std::string& driver);
// The drivers' libraries, by the rules of the ICD loaders.
std::vector<std::string> list_drivers();

}  // namespace wg::opencl
