#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "model/source.hpp"

namespace wg {

struct Settings {
    std::vector<std::string> from;  // files to read in place of this machine
    SourceSet sources = SourceSet::all();
    // Enough for a cold start of the driver on a server with eight GPUs and no persistence daemon.
    std::chrono::milliseconds timeout = std::chrono::seconds(20);
    std::string sysroot;
    std::optional<std::string> helper;  // its path, in place of the one that find_helper gives
    bool in_process = false;
    bool all_devices = false;                     // a number may name a device that is no GPU
    bool may_wake = true;                         // false overrides every question
    std::function<void(std::string_view)> trace;  // if set, gets a line for each source that is asked
};

// Sets "from" (which adds a file), "sources", "timeout", "sysroot", "helper" or "in_process" from its text.
Result<> set_option(Settings& settings, std::string_view name, const std::string& value);

using GivenOptions = std::vector<std::pair<std::string, std::string>>;
// From the options, and for each that is not given from its variable, such as WHICHGPU_FROM.
Result<Settings> read_settings(const GivenOptions& given);

}  // namespace wg
