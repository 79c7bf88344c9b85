#include "sources/sysfs/sensors.hpp"

#include "sources/device_files.hpp"

namespace wg::sysfs {
namespace {

struct MonitorFile {
    Key key;
    const char* name;
    double per_unit;
};

// The first that can be read counts. Chips with no sensor at their edge start with the second.
constexpr MonitorFile monitor_files[] = {
    {Key::temperature, "temp1_input", 1e3},
    {Key::temperature, "temp2_input", 1e3},
    {Key::power, "power1_average", 1e6},
    {Key::power, "power1_input", 1e6},
};

void add_monitor(const std::string& monitor, const Request& request, Facts& facts) {
    for (const MonitorFile& file : monitor_files) {
        if (!request.keys.has(file.key) || facts.knows(file.key)) continue;
        const auto reading = read_integer(wg::format("{}/{}", monitor, file.name));
        if (reading) facts.set(file.key, static_cast<double>(*reading) / file.per_unit);
    }
}

}  // namespace

void add_sensors(const std::string& folder, const Request& request, Facts& facts) {
    if (facts.boolean(Key::suspended) == true) return;
    if (request.keys.has(Key::utilization)) {
        if (const auto percent = read_integer(folder + "/gpu_busy_percent"))
            facts.set(Key::utilization, *percent);
    }
    if (!request.keys.has_any({Key::temperature, Key::power})) return;
    for (const std::string& monitor : platform::list_directory(folder + "/hwmon")) {
        add_monitor(wg::format("{}/hwmon/{}", folder, monitor), request, facts);
    }
}

}  // namespace wg::sysfs
