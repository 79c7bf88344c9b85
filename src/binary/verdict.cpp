#include "binary/verdict.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"

namespace wg::binary {
namespace {

constexpr std::string_view outcome_names[] = {"native", "jit", "partly", "unknown", "fails"};

std::optional<Version> capability_named(std::string_view architecture) {
    if (!architecture.starts_with("sm_")) return std::nullopt;
    const auto number = parse_unsigned(architecture.substr(3));
    if (!number || *number < 10 || *number > 9999) return std::nullopt;
    return capability_of(*number);
}

// How to try a unit on one GPU, and how to build for that GPU.
struct Trial {
    std::function<Fit(const Unit&)> fit;
    std::string flag;
    std::string compiler;
    std::string note;
};

// Machine code says nothing of the toolkit, and PTX beside it does.
std::string newer_toolkit_note(const Code& code, std::optional<Version> driver) {
    int newest = 0;
    for (const auto& [unit, tally] : code.units()) {
        for (const Image& image : unit) {
            if (image.kind == ImageKind::ptx)
                newest = std::max(newest, cuda_release_of_ptx(image.ptx_version).major);
        }
    }
    if (!driver || driver->major >= newest) return "";
    return wg::format("It was built with CUDA {}, whose runtime refuses a driver for CUDA {} (error 35).",
                      newest, to_text(*driver));
}

std::string compiler_for(Version capability) {
    // The releases that dropped older chips, each with the oldest that it still builds for.
    constexpr std::pair<int, Version> oldest_in_release[] = {
        {7, {2, 0}}, {9, {3, 0}}, {11, {3, 5}}, {12, {5, 0}}, {13, {7, 5}}};
    for (const auto& [release, oldest] : oldest_in_release) {
        if (capability < oldest) return wg::format("an nvcc older than CUDA {} and", release);
    }
    return "nvcc";
}

std::optional<Trial> cuda_trial(const Code& code, const Facts& facts, const TextMap& environment) {
    auto capability = parse_version(facts.text(Key::compute_capability));
    if (!capability) capability = capability_named(facts.text(Key::architecture));
    if (!capability) return std::nullopt;
    const CudaGpu gpu{*capability, parse_version(facts.text(Key::cuda_version))};
    return Trial{
        [gpu, &environment](const Unit& unit) { return fit_cuda(unit, gpu, environment); },
        wg::format("-gencode arch=compute_{0}{1},code=sm_{0}{1}", capability->major, capability->minor),
        compiler_for(*capability), newer_toolkit_note(code, gpu.driver)};
}

std::optional<Trial> hip_trial(const Facts& facts, const TextMap& environment) {
    const std::string real = printable(facts.text(Key::architecture));
    if (!real.starts_with("gfx")) return std::nullopt;
    const std::string target = hip_target(real, environment);
    return Trial{[target, &environment](const Unit& unit) { return fit_hip(unit, target, environment); },
                 "--offload-arch=" + target, "hipcc",
                 target == real ? "" : wg::format("HSA_OVERRIDE_GFX_VERSION makes this GPU a {}.", target)};
}

Outcome overall(const Verdict& verdict, std::int64_t failing) {
    const std::int64_t running = verdict.native + verdict.jit;
    if (running == verdict.units) return verdict.jit > 0 ? Outcome::jit : Outcome::native;
    if (failing == verdict.units) return Outcome::fails;
    return running > 0 && failing > 0 ? Outcome::partly : Outcome::unknown;
}

Verdict try_units(const Code& code, std::string_view vendor, const Trial& trial) {
    Verdict verdict{.note = trial.note};
    std::int64_t failing = 0;
    Fit failed;
    Fit doubtful;
    for (const auto& [unit, tally] : code.units()) {
        if (vendor_of(*unit.begin()) != vendor) continue;
        Fit fit = trial.fit(unit);
        if (!tally.example.empty())
            fit.reason = wg::format("in {}, {}", printable(tally.example), fit.reason);
        verdict.units += tally.count;
        if (fit.outcome == Outcome::native) verdict.native += tally.count;
        if (fit.outcome == Outcome::jit) verdict.jit += tally.count;
        if (fit.outcome == Outcome::unknown) doubtful = fit;
        if (fit.outcome == Outcome::fails) {
            failing += tally.count;
            // A cause that can be mended without a compiler is the one to tell.
            if (failed.remedy.empty()) failed = fit;
        }
    }
    verdict.outcome = overall(verdict, failing);
    verdict.reason = verdict.outcome == Outcome::unknown ? doubtful.reason : failed.reason;
    if (verdict.outcome == Outcome::native || verdict.outcome == Outcome::unknown) return verdict;
    verdict.flag = trial.flag;
    verdict.fix = wg::format("build with {} {}", trial.compiler, trial.flag);
    // More machine code is of no help while it is set aside.
    if (failed.remedy.starts_with("unset CUDA_FORCE")) {
        verdict.flag.replace(verdict.flag.find("code=sm"), 7, "code=compute");
        verdict.fix = wg::format("build with {} {}", trial.compiler, verdict.flag);
    }
    if (!failed.remedy.empty()) verdict.fix = wg::format("{}, or {}", failed.remedy, verdict.fix);
    return verdict;
}

}  // namespace

std::string_view name_of(Outcome outcome) { return outcome_names[static_cast<std::size_t>(outcome)]; }

KeySet keys_for_verdict() {
    return {Key::vendor, Key::architecture, Key::compute_capability, Key::cuda_version};
}

Verdict judge(const Code& code, const Facts& gpu, const TextMap& environment) {
    const std::string_view vendor = gpu.text(Key::vendor);
    if (!code.serves(vendor)) {
        const bool is_cuda = code.serves("nvidia");
        return {.outcome = Outcome::fails,
                .units = code.unit_count(),
                .reason = wg::format("it holds {} code, which needs an {} GPU", is_cuda ? "CUDA" : "HIP",
                                     is_cuda ? "NVIDIA" : "AMD")};
    }
    const auto trial = vendor == "nvidia" ? cuda_trial(code, gpu, environment) : hip_trial(gpu, environment);
    if (trial) return try_units(code, vendor, *trial);
    return {
        .units = code.unit_count(),
        .reason = "the GPU's architecture is unknown; --arch names it, and `whichgpu doctor` may say why"};
}

std::vector<const Device*> concerned_gpus(const Code& code, const std::vector<const Device*>& gpus) {
    std::vector<const Device*> concerned;
    std::copy_if(gpus.begin(), gpus.end(), std::back_inserter(concerned),
                 [&](const Device* gpu) { return code.serves(gpu->vendor()); });
    return concerned.empty() ? gpus : concerned;
}

Result<Device> imagined_gpu(std::string_view architecture) {
    const std::string name = lower(trim(architecture));
    auto capability = capability_named(name);
    if (!capability && contains(name, ".")) capability = parse_version(name);
    Device gpu;
    if (capability) {
        gpu.facts.set(Key::vendor, std::string("nvidia"));
        gpu.facts.set(Key::architecture, wg::format("sm_{}{}", capability->major, capability->minor));
        gpu.facts.set(Key::compute_capability, to_text(*capability));
        gpu.facts.set(Key::cuda_version, std::string("99.0"));
    } else if (name.starts_with("gfx") && name.size() > 3 && is_digit(name[3])) {
        gpu.facts.set(Key::vendor, std::string("amd"));
        gpu.facts.set(Key::architecture, name);
    } else {
        return fail(Failure::invalid, "'{}' is no GPU's architecture. Write it as sm_90, 9.0 or gfx90a.",
                    printable(architecture));
    }
    return gpu;
}

}  // namespace wg::binary
