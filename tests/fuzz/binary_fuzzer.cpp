// A libFuzzer target for the reader behind `whichgpu check`. .ci/full.d/fuzz-binary builds and runs it.
#include <cstdlib>
#include <fstream>

#include "binary/builders.hpp"
#include "binary/verdict.hpp"

namespace wg::binary::build {
namespace {

// One file of each format, for the fuzzer to start from.
std::vector<std::string> seeds() {
    const std::string empty_cubin = elf({{".nv.compat", number(4, 0x00010902)}}, 190, 0x6005a04, 8);
    std::string packed = entry(cubin, 75, 0x2000, lz4_block(empty_cubin));
    put(packed, 16, 4, lz4_block(empty_cubin).size());
    put(packed, 56, 8, empty_cubin.size());
    const std::string cuda =
        fatbin(packed) + fatbin(entry(cubin, 80) + entry(ptx, 90, 0x100000) + entry(lto, 75));
    const std::string hip = bundle({"host-x86_64", "hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"});
    const std::string object = elf({{".nv_fatbin", cuda}, {"__nv_relfatbin", cuda}, {".hip_fatbin", hip}});
    return {empty_cubin,
            cuda,
            hip,
            packed_bundle(1, hip),
            packed_bundle(3, hip),
            object,
            pe({{".nv_fatbin", cuda}}),
            archive({{"//", "long.o/\n"}, {"/0", object}, {"#1/1", "b" + cuda}})};
}

}  // namespace
}  // namespace wg::binary::build

extern "C" int LLVMFuzzerInitialize(int*, char***) {
    if (const char* folder = std::getenv("WHICHGPU_FUZZ_SEEDS")) {
        int number = 0;
        for (const std::string& seed : wg::binary::build::seeds()) {
            std::ofstream(wg::format("{}/seed{}", folder, number++), std::ios::binary) << seed;
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    using namespace wg::binary;
    static const wg::Device gpus[] = {imagined_gpu("sm_90").value(), imagined_gpu("gfx90a").value()};
    MemorySource source({bytes, size});
    is_bare_gpu_code(source);
    const auto code = scan(source);
    if (!code || code->units().empty()) return 0;
    if (code->target_names().empty()) std::abort();
    for (const wg::Device& gpu : gpus) {
        const Verdict verdict = judge(*code, gpu.facts, {});
        if (verdict.units < 1 || verdict.native + verdict.jit > verdict.units) std::abort();
    }
    return 0;
}
