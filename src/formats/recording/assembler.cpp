#include "formats/recording/stream.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "formats/json.hpp"
#include "formats/recording/recording.hpp"

namespace wg {
namespace {

constexpr std::size_t longest_line = 4 * MiB;
constexpr int deepest_nesting = 16;
constexpr int most_members = 4096;

// The readers below throw this, as nlohmann/json throws for a field that is missing or of another type.
using Damage = std::runtime_error;
// And this for a sound recording that this release does not read.
using PastLimit = std::length_error;

std::int64_t whole_number(const Json& json) {
    if (!json.is_number_integer()) throw Damage("a whole number was expected");
    return json.get<std::int64_t>();
}

std::int64_t size_in(const Json& json) {
    const std::int64_t bytes = whole_number(json);
    if (!is_possible(Key::memory_total, bytes)) throw Damage(wg::format("{} is no size", bytes));
    return bytes;
}

Value read_value(Key key, const Json& json) {
    switch (info(key).type) {
        case Type::boolean: return json.get<bool>();
        case Type::integer: return whole_number(json);
        case Type::real: return json.get<double>();
        case Type::triple:
            return Triple{whole_number(json.at(0)), whole_number(json.at(1)), whole_number(json.at(2))};
        default: return json.get<std::string>();
    }
}

Reason reason_in(const Json& json) { return find_reason(json.value("reason", "")); }

Fact read_fact(Key key, const Json& json) {
    if (json.contains("unknown"))
        return {key, Quality::exact, std::nullopt, json.at("unknown").get<std::string>(), reason_in(json)};
    Fact fact{key, Quality::exact, read_value(key, json.is_object() ? json.at("value") : json)};
    if (!is_possible(key, *fact.value))
        throw Damage(wg::format("{} has a value that is not possible", info(key).name));
    if (json.is_object()) {
        const auto quality = find_quality(json.value("quality", "exact"));
        if (!quality) throw Damage(wg::format("{} has an unknown quality", info(key).name));
        fact.quality = *quality;
        fact.note = json.value("note", "");
        fact.reason = reason_in(json);
    }
    return fact;
}

Process read_process(const Json& json) {
    Process process{whole_number(json.at("pid")), std::nullopt, json.value("user", ""),
                    json.value("command", "")};
    if (json.contains("bytes")) process.bytes = size_in(json.at("bytes"));
    process.kind =
        find_by_name<ProcessKind>(process_kind_names, json.value("kind", "")).value_or(ProcessKind::compute);
    return process;
}

Reservation read_reservation(const Json& json) {
    return {json.at("device").get<std::string>(),
            size_in(json.at("bytes")),
            json.value("exclusive", false),
            json.value("own", false),
            read_process(json.at("holder")),
            json.value("pids", std::vector<std::int64_t>{}),
            json.value("pci", ""),
            json.contains("used") ? std::optional(size_in(json.at("used"))) : std::nullopt};
}

Json parse_line(std::string_view line) {
    if (line.size() > longest_line) throw Damage("the line is longer than " + format_bytes(longest_line));
    // An object keeps its members' order, so each costs as much as those before it.
    int members = 0;
    const auto check_limits = [&](int depth, Json::parse_event_t event, Json& /*parsed*/) {
        if (depth > deepest_nesting)
            throw Damage(wg::format("it nests deeper than {} levels", deepest_nesting));
        if (event == Json::parse_event_t::key && ++members > most_members)
            throw Damage(wg::format("the line has more than {} members", most_members));
        return true;
    };
    // Checking doubles the time, and few lines are long enough, or have enough brackets, to need it.
    const bool is_usual = std::cmp_less(line.size(), most_members) && std::ranges::count_if(line, [](char c) {
                                                                          return c == '{' || c == '[';
                                                                      }) <= deepest_nesting;
    Json json = is_usual ? Json::parse(line, nullptr, false) : Json::parse(line, check_limits, false);
    if (json.is_discarded()) throw Damage("the line is cut short, or is not JSON");
    return json;
}

class Assembler {
public:
    Snapshot snapshot;
    bool has_ended = false;

    void add(const Json& line) {
        if (has_ended) throw Damage("it goes on after its end mark");
        if (line.contains("recording") != (lines_ == 0))
            throw Damage("its first line is missing or repeated");
        if (line.contains("recording")) {
            start(line.at("recording"));
        } else if (line.contains("source")) {
            add_response(line.at("source"));
        } else if (line.contains("device")) {
            add_device(line.at("device"));
        } else if (line.contains("more")) {
            add_members(line.at("more"));
        } else if (line.contains("reservation")) {
            snapshot.reservations.push_back(read_reservation(line.at("reservation")));
        } else if (line.contains("context_cost")) {
            const Json& cost = line.at("context_cost");
            snapshot.context_costs.push_back({cost.at("name").get<std::string>(),
                                              cost.at("driver_version").get<std::string>(),
                                              size_in(cost.at("bytes"))});
        } else if (line.contains("warning")) {
            snapshot.warnings.push_back(line.at("warning").get<std::string>());
        } else if (line.contains("end")) {
            if (whole_number(line.at("end")) != lines_) throw Damage("lines are missing or repeated");
            has_ended = true;
            if (version_ == 1) upgrade_from_version_1(snapshot);
        } else {
            note_unknown("a kind of line");
        }
        ++lines_;
    }

private:
    void start(const Json& json) {
        version_ = whole_number(json.at("version"));
        if (version_ > recording_version) {
            throw PastLimit(wg::format(
                "has format version {}, which is newer than this release reads ({}); upgrade whichgpu",
                version_, recording_version));
        }
        if (version_ < 1) throw Damage(wg::format("there is no format version {}", version_));
        if (json.contains("time")) snapshot.time = whole_number(json.at("time"));
        add_members(json);
    }

    void add_response(const Json& json) {
        const auto name = json.at("name").get<std::string>();
        const auto source = find_source(name);
        const auto status = find_status(json.at("status").get<std::string>());
        skipping_source_ = !source;
        if (!source) return note_unknown("the source " + name);
        if (!status) throw Damage("a source has an unknown status");
        snapshot.responses.push_back({*source, *status, json.value("message", ""), json.value("driver", ""),
                                      json.value("tool", ""), reason_in(json), json.value("error", 0)});
        snapshot.responses.back().ran_masked = json.value("ran_masked", false);
        add_members(json);
    }

    void add_device(const Json& json) {
        if (skipping_source_) return;
        if (snapshot.responses.empty()) throw Damage("a device comes before its source");
        if (++devices_[snapshot.responses.back().source] > most_devices)
            throw PastLimit(wg::format("lists more than {} devices, the most for one machine", most_devices));
        snapshot.responses.back().devices.emplace_back();
        add_members(json);
    }

    // The members that can go on in further lines. They belong to the last device, or source, or to the
    // whole.
    void add_members(const Json& json) {
        snapshot.environment.merge(json.value("environment", TextMap{}));
        if (skipping_source_ || snapshot.responses.empty()) return;
        Response& response = snapshot.responses.back();
        response.evidence.merge(json.value("evidence", TextMap{}));
        for (const Json& error : json.value("gpu_errors", Json::array()))
            response.gpu_errors.push_back(
                {error.at("gpu").get<std::string>(), error.value("code", 0), reason_in(error)});
        if (json.contains("only") && !response.only) response.only.emplace();
        for (const Json& pci : json.value("only", Json::array()))
            response.only->push_back(pci.get<std::string>());
        if (json.contains("facts"))
            add_facts(json.at("facts"),
                      response.devices.empty() ? response.host : response.devices.back().facts);
        if (response.devices.empty() || !json.contains("processes")) return;
        auto& processes = response.devices.back().processes;
        if (!processes) processes.emplace();
        for (const Json& process : json.at("processes")) processes->push_back(read_process(process));
    }

    void add_facts(const Json& json, Facts& facts) {
        facts.reserve_more(json.size());
        for (const auto& [name, fact] : json.get_ref<const Json::object_t&>()) {
            if (const auto key = find_key(name)) {
                facts.put(read_fact(*key, fact));
            } else {
                note_unknown("the key " + name);
            }
        }
    }

    // A later release may add keys and sources without a new format version.
    void note_unknown(const std::string& what) {
        if (std::exchange(warned_, true)) return;
        snapshot.warnings.push_back("the recording holds things that this release does not know, such as " +
                                    what);
    }

    std::int64_t lines_ = 0;
    std::int64_t version_ = 0;
    std::map<Source, std::size_t> devices_;
    bool skipping_source_ = false;
    bool warned_ = false;
};

}  // namespace

Result<Snapshot> assemble(const std::string& id, const std::vector<RecordedLine>& lines,
                          bool needs_right_checksums) {
    using enum RecordedLine::Check;
    Assembler assembler;
    const auto refuse = [&](const std::string& fault) {
        const std::string host(host_of(assembler.snapshot));
        return fail(Failure::invalid, "the recording {}",
                    printable((host.empty() ? "'" + id + "' " : "of " + host + " ") + fault));
    };
    for (const RecordedLine& line : lines) {
        // Among lines with checksums, a line without is a torn line's head that is JSON by chance.
        if (line.check == missing && lines.front().check != missing) continue;
        try {
            assembler.add(parse_line(line.json));
        } catch (const PastLimit& limit) {
            return refuse(limit.what());
        } catch (const Damage& damage) {
            return refuse(wg::format("is damaged at line {}: {}", line.number, damage.what()));
        } catch (const Json::exception& error) {
            const std::string_view what = error.what();  // it starts with the exception's id
            return refuse(wg::format("is damaged at line {}:{}", line.number, what.substr(what.find(' '))));
        }
    }
    if (!assembler.has_ended) return refuse("is cut short: it has no end mark");
    // Other wrong checksums are edits by hand.
    const auto is_torn = [&](const RecordedLine& line) {
        return line.check == wrong && (needs_right_checksums || contains(line.json, "<stdout>:"));
    };
    if (std::ranges::any_of(lines, is_torn))
        return refuse("is damaged: a line does not match its checksum, and may be parts of two");
    return std::move(assembler.snapshot);
}

}  // namespace wg
