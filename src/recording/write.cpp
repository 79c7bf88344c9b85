#include "recording/json.hpp"
#include "recording/recording.hpp"

namespace wg {
namespace {

void put_text(Json& object, const char* name, const std::string& text) {
    if (!text.empty()) object[name] = text;
}

Json fact_json(const Fact& fact) {
    if (!fact.value) return {{"unknown", fact.note}};
    if (fact.quality == Quality::exact && fact.note.empty()) return to_json(*fact.value);
    Json described{{"value", to_json(*fact.value)}, {"quality", name_of(fact.quality)}};
    put_text(described, "note", fact.note);
    return described;
}

Json facts_json(const Facts& facts) {
    Json object = Json::object();
    for (const Fact& fact : facts) object[std::string(info(fact.key).name)] = fact_json(fact);
    return object;
}

Json process_json(const Process& process) {
    Json object{{"pid", process.pid}};
    if (process.bytes) object["bytes"] = *process.bytes;
    put_text(object, "user", process.user);
    put_text(object, "command", process.command);
    return object;
}

Json report_json(const Report& report) {
    Json object{{"name", info(report.source).name}, {"status", name_of(report.status)}};
    put_text(object, "message", report.message);
    put_text(object, "driver", report.driver);
    put_text(object, "tool", report.tool);
    if (!report.host.empty()) object["facts"] = facts_json(report.host);
    if (!report.evidence.empty()) object["evidence"] = report.evidence;
    return object;
}

Json observation_json(const Observation& device) {
    Json object{{"facts", facts_json(device.facts)}};
    if (device.processes) {
        Json& processes = object["processes"] = Json::array();
        for (const Process& process : *device.processes) processes.push_back(process_json(process));
    }
    return object;
}

Json reservation_json(const Reservation& held) {
    return {{"device", held.device},
            {"bytes", held.bytes},
            {"exclusive", held.exclusive},
            {"own", held.own},
            {"holder", process_json(held.holder)},
            {"pids", held.pids}};
}

}  // namespace

std::string write_recording(const Snapshot& snapshot, std::string_view id) {
    std::string text;
    std::size_t lines = 0;
    const auto add_line = [&](const char* kind, Json content) {
        Json line{{"whichgpu", id}};
        line[kind] = std::move(content);
        text += to_text(line) + '\n';
        ++lines;
    };
    Json start{{"version", recording_version}};
    if (snapshot.time) start["time"] = *snapshot.time;
    if (!snapshot.environment.empty()) start["environment"] = snapshot.environment;
    add_line("recording", std::move(start));
    for (const Report& report : snapshot.reports) {
        add_line("source", report_json(report));
        for (const Observation& device : report.devices) add_line("device", observation_json(device));
    }
    for (const Reservation& held : snapshot.reservations) add_line("reservation", reservation_json(held));
    for (const ContextCost& cost : snapshot.context_costs) {
        add_line("context_cost",
                 {{"name", cost.name}, {"driver_version", cost.driver_version}, {"bytes", cost.bytes}});
    }
    for (const std::string& warning : snapshot.warnings) add_line("warning", warning);
    add_line("end", lines);
    return text;
}

}  // namespace wg
