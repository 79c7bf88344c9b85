#pragma once

#include "sources/reader.hpp"

// DXGI, through which Windows lists every vendor's adapters.
namespace wg::dxgi {

std::unique_ptr<Reader> open(const std::string& driver);

struct OwnBudget {
    std::int64_t left = 0;
    bool is_in_use = false;
};

// This process's budget on the adapter with that LUID. A helper would be told its own.
std::optional<OwnBudget> own_budget(std::string_view luid);

}  // namespace wg::dxgi
