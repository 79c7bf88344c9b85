#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "model/device.hpp"

// Finding by trial what a device really gives.
namespace wg::measure {

struct Setting {
    bool force = false;
    std::chrono::milliseconds timeout{};
    // The device's memory.free at this moment.
    std::function<std::optional<std::int64_t>()> read_free;
    std::function<void(std::string_view)> show_progress;
};

// A figure, or why there is none. Nothing where the device lacks the API, or the trial was held back.
using Figure = std::optional<Result<std::int64_t>>;

struct Measurement {
    Figure cuda_context;
    Figure cuda_largest;
    Figure opencl_context;
    Figure opencl_largest;
    std::string held_back;             // why the context alone was measured
    std::optional<std::int64_t> cost;  // what `memory.context` is to be from now on
};

// Why filling the device's memory could harm somebody, or empty. Pure.
std::string reason_to_hold_back(const Device& device, const Snapshot& snapshot);

// `snapshot` is the live one that `device` comes from, with CUDA, OpenCL and the processes in it.
Measurement measure_device(const Device& device, const Snapshot& snapshot, const Setting& setting);

}  // namespace wg::measure
