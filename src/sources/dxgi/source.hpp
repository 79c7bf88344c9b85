#pragma once

#include "sources/reader.hpp"

// DXGI, through which Windows lists every vendor's adapters.
namespace wg::dxgi {

std::unique_ptr<Reader> open(const std::string& driver);

// What is left of this process's budget on the adapter with that LUID. A helper would be told its own.
std::optional<std::int64_t> own_budget(std::string_view luid);

}  // namespace wg::dxgi
