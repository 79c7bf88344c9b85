#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "binary/code.hpp"
#include "model/snapshot.hpp"

// Whether one GPU can load one unit.
namespace wg::binary {

// Best first. A single unit never runs partly.
enum class Outcome : std::uint8_t { native, jit, partly, unknown, fails };

struct Fit {
    Outcome outcome = Outcome::fails;
    std::string reason;  // for `unknown` and `fails`
    std::string remedy;  // a way out other than building again, if there is one
};

struct CudaGpu {
    Version capability;
    std::optional<Version> driver;  // the newest CUDA release that it supports
};

Fit fit_cuda(const Unit& unit, const CudaGpu& gpu, const TextMap& environment);
// The CUDA release that brought this version of PTX.
Version cuda_release_of_ptx(Version ptx);

// The target that ROCm takes a GPU for, which HSA_OVERRIDE_GFX_VERSION changes.
std::string hip_target(std::string_view architecture, const TextMap& environment);
Fit fit_hip(const Unit& unit, std::string_view target, const TextMap& environment);

}  // namespace wg::binary
