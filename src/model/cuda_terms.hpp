#pragma once

#include <optional>
#include <string>

#include "model/value.hpp"

// Numbers that NVML, CUDA and HIP share, as the values of our keys.
namespace wg {

inline std::optional<std::string> compute_mode_name(int mode) {
    switch (mode) {
        case 0: return "default";
        case 2: return "prohibited";
        case 3: return "exclusive_process";
        default: return std::nullopt;
    }
}

// 12040 is 12.4.
inline std::string cuda_version_text(int packed) {
    return to_text(Version{packed / 1000, packed % 1000 / 10});
}

}  // namespace wg
