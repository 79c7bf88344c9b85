#include "monitor/log_line.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "monitor/sampler.hpp"
#include "recording/json.hpp"
#include "render/document.hpp"
#include "render/list.hpp"

namespace wg::monitor {
namespace {

std::string utc_text(WallTime time) {
    using namespace std::chrono;
    const sys_days day = floor<days>(time);
    const year_month_day date(day);
    const hh_mm_ss clock(floor<seconds>(time - day));
    return wg::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", int{date.year()}, unsigned{date.month()},
                      unsigned{date.day()}, clock.hours().count(), clock.minutes().count(),
                      clock.seconds().count());
}

std::string figures_of(const Device& gpu, const Snapshot& snapshot) {
    if (gpu.is_unusable()) return "unusable";
    if (gpu.is_suspended()) return "asleep";
    constexpr std::pair<Key, std::string_view> figures[] = {
        {Key::memory_used, "used"}, {Key::memory_available, "available"}, {Key::utilization, "load"}};
    std::vector<std::string> parts;
    for (const auto& [key, word] : figures) {
        if (gpu.facts.knows(key))
            parts.push_back(wg::format("{} {}", readable_text(key, *gpu.facts.find(key)->value), word));
    }
    if (gpu.processes && !gpu.processes->empty())
        parts.push_back(wg::format("{} running", gpu.processes->size()));
    if (const auto held = std::ranges::count(snapshot.reservations, gpu.id(), &Reservation::device); held > 0)
        parts.push_back(wg::format("{} reserving", held));
    return parts.empty() ? "unknown" : join(parts, ", ");
}

Json user_json(const Device& gpu, const Process& process, std::optional<std::int64_t> bytes) {
    const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
    return {{"device", gpu.id()},
            {"pid", process.pid},
            {"user", text(process.user)},
            {"command", text(process.command)},
            {"memory", bytes ? Json(*bytes) : Json()}};
}

}  // namespace

std::string text_line(const Snapshot& snapshot, const Inventory& inventory, WallTime time) {
    std::vector<std::string> gpus;
    for (const Device* gpu : monitored_gpus(inventory))
        gpus.push_back(wg::format("GPU {}: {}", gpu->number(), figures_of(*gpu, snapshot)));
    return wg::format("{}  {}\n", utc_text(time), gpus.empty() ? "no GPU" : join(gpus, "; "));
}

std::string json_line(const Snapshot& snapshot, const Inventory& inventory, WallTime time) {
    const std::vector<const Device*> gpus = monitored_gpus(inventory);
    std::vector<const Device*> whole = gpus;
    std::erase_if(whole, std::mem_fn(&Device::is_partition));
    Json line =
        Json::parse(render_document(inventory, whole, {.keys = keys_of_list(false), .one_line = true}));
    const auto since_1970 = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
    line["time"] = std::chrono::duration<double>(since_1970).count();
    line["processes"] = Json::array();
    line["reservations"] = Json::array();
    for (const Device* gpu : gpus) {
        for (const Process& process : own_processes(*gpu))
            line["processes"].push_back(user_json(*gpu, process, process.bytes));
        for (const Reservation& held : snapshot.reservations) {
            if (held.device != gpu->id()) continue;
            line["reservations"].emplace_back(user_json(*gpu, held.holder, held.bytes))["exclusive"] =
                held.exclusive;
        }
    }
    return to_text(line) + '\n';
}

}  // namespace wg::monitor
