#include "diagnose/python/frameworks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "binary/compatibility.hpp"
#include "binary/scan.hpp"
#include "diagnose/diagnosis.hpp"
#include "diagnose/python/shadows.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace wg::python {
namespace {

// A framework's files for one vendor, and all the code in them.
struct FoundBuild {
    const diagnose::Advice* advice;
    std::vector<std::string> files;
    binary::Code code;
    std::string damage;
};

FoundBuild read_build(const diagnose::Advice& advice, std::vector<std::string> files) {
    FoundBuild build{&advice, std::move(files)};
    for (const std::string& path : build.files) {
        for (const binary::ScannedFile& file : binary::scan_path(path)) {
            try {
                if (!file.code) throw binary::Damaged(file.code.error().message);
                for (const auto& [unit, tally] : file.code->units()) build.code.add(unit, "", tally.count);
                build.code.toolkit = std::max(build.code.toolkit, file.code->toolkit);
            } catch (const binary::Damaged& fault) {
                build.damage = fault.what();
            }
        }
    }
    return build;
}

// Of several, as JAX may have, the one for a GPU that is here.
std::optional<FoundBuild> find_build(const Framework& framework, const std::string& site,
                                     const Inventory& inventory) {
    std::optional<FoundBuild> found;
    for (const diagnose::Advice* advice : diagnose::all_advice()) {
        const auto row = std::ranges::find(advice->builds, framework.name, &diagnose::Build::framework);
        if (row == advice->builds.end()) continue;
        FoundBuild build = read_build(*advice, find_files(site, row->files));
        if (build.files.empty() ||
            (row->is_told_by_code && build.damage.empty() && !build.code.serves(advice->vendor)))
            continue;
        if (std::ranges::count(inventory.devices, advice->vendor, &Device::vendor) > 0) return build;
        if (!found) found = std::move(build);
    }
    return found;
}

void note_code(TextMap& evidence, const Framework& framework, const binary::Code& code,
               const Inventory& inventory, const TextMap& settings) {
    evidence[clue::of(framework, "targets")] = join(code.target_names(), ", ");
    for (const Device& gpu : inventory.devices) {
        if (!gpu.is_gpu() || !code.serves(gpu.vendor())) continue;
        const binary::Compatibility result = binary::compatibility_of(code, gpu.facts, settings);
        // A framework has some units for a few chips alone, and may have a stray one for an old chip.
        const bool mostly_fails =
            result.outcome == binary::Outcome::partly && 4 * (result.native + result.jit) < result.units;
        if (result.outcome != binary::Outcome::fails && !mostly_fails) continue;
        evidence[clue::on(framework, gpu, "obstacle")] =
            clue::obstacles[static_cast<std::size_t>(result.obstacle)];
        evidence[clue::on(framework, gpu, "reason")] = result.reason;
        evidence[clue::on(framework, gpu, "remedy")] = result.remedy;
    }
}

void note_packages(TextMap& evidence, const Framework& framework, const std::string& site) {
    const std::string first_file = wg::format("{}/__init__.py", framework.name);
    std::string& version = evidence[clue::of(framework, "version")] = "of unknown version";
    for (const Package& package : packages_in(site)) {
        const auto is_among = [&](std::string_view patterns) {
            return std::ranges::any_of(split_words(patterns),
                                       [&](auto pattern) { return fits(package.name, pattern); });
        };
        // A package of the framework's name may only depend on the one that has the files, as TensorFlow's
        // does on Windows and Arm.
        const bool is_namesake = package.name == framework.name;
        const bool is_owner =
            contains(package.name, framework.name) && installs(package, first_file).value_or(is_namesake);
        const char* list = is_owner                                     ? "owners"
                           : is_namesake || is_among(framework.plugins) ? "plugins"
                           : is_among(framework.companions)             ? "companions"
                                                                        : nullptr;
        if (is_owner || is_namesake) version = package.version;
        if (!list) continue;
        std::string& names = evidence[clue::of(framework, list)];
        names += (names.empty() ? "" : " ") + package.name;
    }
}

void note_framework(TextMap& evidence, const Framework& framework, const Environment& environment,
                    const Inventory& inventory, const TextMap& settings) {
    const auto site = std::ranges::find_if(environment.sites, [&](const std::string& folder) {
        return !find_files(folder, wg::format("{}/__init__.py", framework.name)).empty();
    });
    if (site == environment.sites.end()) return;
    note_packages(evidence, framework, *site);
    for (const std::string& entry : platform::list_directory(environment.prefix + "/conda-meta")) {
        const std::string start = wg::format("{}-", framework.conda_name);
        if (entry.starts_with(start) && is_digit(entry[start.size()]))
            evidence[clue::of(framework, "conda")] = "yes";
    }
    if (!framework.platforms.empty())
        evidence[clue::of(framework, "platforms")] =
            platform::get_variable(std::string(framework.platforms)).value_or("");

    const auto build = find_build(framework, *site, inventory);
    if (!build) return;
    evidence[clue::of(framework, "vendor")] = build->advice->vendor;
    evidence[clue::of(framework, "damage")] = build->damage;
    note_code(evidence, framework, build->code, inventory, settings);
    const std::string& version = evidence[clue::of(framework, "version")];
    const auto release = parse_version(version.substr(0, version.find('.', version.find('.') + 1)));
    const bool preloads = framework.preloads_since && release >= framework.preloads_since;
    const Shadows shadows = find_shadows(preloads ? std::vector<std::string>{} : build->files,
                                         find_files(*site, build->advice->bundled_libraries));
    evidence[clue::of(framework, "shadow")] = shadows.unfit;
    evidence[clue::of(framework, "symbol")] = shadows.missing_symbol;
    if (!shadows.other.empty()) evidence[clue::other_copy] = shadows.other;
}

}  // namespace

void note_frameworks(Snapshot& snapshot, const Inventory& inventory, const Environment& environment,
                     bool is_named) {
    if (snapshot.responses.empty()) return;
    for (Response& response : snapshot.responses)
        std::erase_if(response.evidence,
                      [](const auto& entry) { return entry.first.starts_with(clue::interpreter); });
    TextMap evidence;
    const TextMap settings = binary::settings_of(snapshot);
    for (const Framework& framework : all_frameworks)
        note_framework(evidence, framework, environment, inventory, settings);
    if (evidence.empty() && !is_named) return;
    evidence[clue::interpreter] = environment.interpreter;
    evidence[clue::prefix] = environment.prefix;
    if (is_named) evidence[clue::named] = "yes";
    // uv leaves pip out of the environments that it makes.
    const std::string settings_file =
        platform::read_attribute(environment.prefix + "/pyvenv.cfg").value_or("");
    if (labelled_value(settings_file, "uv =")) evidence[clue::uses_uv] = "yes";
    std::erase_if(evidence, [](const auto& entry) { return entry.second.empty(); });
    snapshot.responses.front().evidence.merge(evidence);
}

}  // namespace wg::python
