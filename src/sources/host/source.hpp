#pragma once

#include "sources/reader.hpp"

// The host's name and memory.
namespace wg::host {

std::unique_ptr<Reader> open(const std::string& driver);

}  // namespace wg::host
