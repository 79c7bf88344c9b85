#include <gmock/gmock.h>

#include "base/bytes.hpp"
#include "unit/formats/fixtures.hpp"

namespace wg::reports {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Clinfo, ReadsEachPlatformAndNotTheTrailer) {
    EXPECT_EQ(
        table_of(fixture("clinfo.txt"), {Key::opencl_platform, Key::name, Key::pci, Key::opencl_global_memory,
                                         Key::memory_free, Key::opencl_local_memory}),
        "0|NVIDIA A30|0000:3b:00.0|25339101184|?|49152\n"
        "1|AMD Instinct MI210|0000:c3:00.0|68702699520|67645734912|65536\n");
    EXPECT_EQ(
        table_of(fixture("clinfo.txt"), {Key::uuid, Key::luid, Key::compute_capability, Key::architecture}),
        "GPU-11111111-2222-3333-4444-555555555555|?|8.0|?\n?|?|?|gfx90a\n");
}

TEST(Clinfo, AmdsFormNamesADeviceAfterItsMemory) {
    EXPECT_EQ(table_of(fixture("clinfo-amd.txt"),
                       {Key::kind, Key::vendor, Key::name, Key::pci, Key::opencl_global_memory}),
              "gpu|amd|AMD Radeon HD 7900 Series|0000:83:00.0|3221225472\n"
              "cpu|intel|Intel(R) Core(TM) i5 CPU|?|8589934592\n");
}

TEST(Clinfo, RawAndJsonGiveTheSameKeys) {
    const auto keys = {Key::name, Key::pci, Key::compute_capability, Key::opencl_global_memory,
                       Key::memory_free};
    EXPECT_EQ(table_of(fixture("clinfo-raw.txt"), keys), "NVIDIA A30|0000:3b:00.0|8.0|25339101184|?\n");
    EXPECT_EQ(table_of(fixture("clinfo.json"), keys),
              "AMD Instinct MI210|0000:c3:00.0|?|68702699520|67645734912\n");
}

TEST(Clinfo, JsonMayHaveItsKeysSorted) {
    EXPECT_EQ(
        table_of(R"({"devices": [{"online": [{"CL_DEVICE_GLOBAL_MEM_SIZE": 4096.0, "CL_DEVICE_NAME": "A",
                           "CL_DEVICE_TYPE": {"raw": 4, "type": ["CL_DEVICE_TYPE_GPU"]}}]}],
                           "platforms": [{"CL_PLATFORM_NAME": "P"}]})",
                 {Key::opencl_platform_name, Key::name, Key::opencl_global_memory}),
        "P|A|4096\n");
}

TEST(Clinfo, NvidiasSlotIsTheDeviceNumber) {
    EXPECT_EQ(table_of("Device Name  Tesla T4\nDevice Type  GPU\nDevice Topology (NV)  PCI-E, 0000:00:03.6\n",
                       {Key::pci}),
              "0000:00:1e.0\n");
}

TEST(Clinfo, NoPlatformIsAnAnswer) {
    const Snapshot snapshot = snapshot_of("Number of platforms      0\n");
    ASSERT_EQ(snapshot.responses.size(), 1U);
    EXPECT_TRUE(snapshot.responses[0].devices.empty() && snapshot.warnings.empty());
}

TEST(NvidiaSmi, NeitherInstancesNorBar1AreTakenForTheGpusMemory) {
    const auto keys = {Key::pci, Key::partition, Key::memory_total, Key::memory_used, Key::memory_free};
    EXPECT_EQ(table_of(fixture("smi-q.txt"), keys),
              "0000:3b:00.0|?|25769803776|26214400|25312624640\n"
              "0000:3b:00.0|0|12549357568|26214400|12523143168\n"
              "0000:af:00.0|?|16106127360|1258291200|?\n");
    EXPECT_EQ(table_of(fixture("smi.xml"), keys),
              "0000:3b:00.0|?|25769803776|?|25312624640\n0000:3b:00.0|0|12549357568|?|?\n");
}

TEST(NvidiaSmi, AnErrorInPlaceOfAValueIsTheReasonThatItIsUnknown) {
    EXPECT_EQ(views_in(snapshot_of(fixture("smi-q.txt"))).at(2).facts.note(Key::memory_free),
              "the report says 'Unknown Error'");
}

TEST(NvidiaSmi, ReadsSensorsAndProcesses) {
    const auto keys = {Key::nvml_index, Key::utilization, Key::temperature, Key::cuda_compute_mode};
    EXPECT_THAT(table_of(fixture("smi-q.txt"), keys), HasSubstr("1|37|51|exclusive_process\n"));
    EXPECT_THAT(table_of(fixture("smi-table.txt"), keys), HasSubstr("1|37|51|exclusive_process\n"));
    const Process training{4121, 1196 * MiB, "", "python train.py"};
    EXPECT_THAT(views_in(snapshot_of(fixture("smi-q.txt"))).at(2).processes.value(), ElementsAre(training));
    EXPECT_THAT(views_in(snapshot_of(fixture("smi-table.txt"))).at(1).processes.value(),
                ElementsAre(training));
    EXPECT_EQ(views_in(snapshot_of(fixture("smi.xml"))).at(0).processes.value().at(0).command, "a&b");
}

TEST(NvidiaSmi, TheTableGivesFreeMemoryLessAReserveAndTheStartOfACutName) {
    EXPECT_EQ(table_of(fixture("smi-table.txt"),
                       {Key::name, Key::partition, Key::memory_total, Key::memory_free, Key::cuda_version}),
              "NVIDIA A30|?|25769803776|24455099188|12.0\nTesla V100-SXM2...|?|17179869184|15062584525|12.0\n"
              "?|0|12549357568|11895675290|?\n");
}

TEST(NvidiaSmi, ReadsTheTablesOfOldDriversAndOfJetsons) {
    EXPECT_EQ(table_of("|   0  GeForce GT 620   | 0000:01:00.0  N/A |   N/A |\n| 42%  60C  N/A  N/A /  N/A | "
                       " 5%  53MB / 1023MB | N/A  Default |\n"
                       "|   1  Orin (nvgpu)  N/A  | N/A    N/A |   N/A |\n| N/A  N/A  N/A  N/A /  N/A | Not "
                       "Supported | N/A  N/A |\n",
                       {Key::name, Key::memory_used, Key::memory_total}),
              "GeForce GT 620|55574528|1072693248\nOrin (nvgpu)|?|?\n");
}

TEST(NvidiaSmi, ItsFailureIsAFailedSource) {
    const Response report =
        snapshot_of("$ nvidia-smi\nFailed to initialize NVML: Driver/library version mismatch\n")
            .responses.at(0);
    EXPECT_EQ(report.status, Status::failed);
    EXPECT_EQ(report.error, 18);
}

TEST(Csv, TakesAnyColumnsWithOrWithoutUnits) {
    EXPECT_EQ(table_of(fixture("smi.csv"), {Key::name, Key::compute_capability, Key::memory_free}),
              "NVIDIA A30|8.0|25312624640\nTesla T4|7.5|?\n");
    EXPECT_EQ(table_of("memory.free [MiB];\"name\"\n100;\"A; B\"\n", {Key::name, Key::memory_free}),
              "A; B|104857600\n");
}

TEST(Csv, TheLastWholeSampleOfALogCounts) {
    EXPECT_EQ(table_of("index, memory.used [MiB], name\n0, 1 MiB, A\n1, 2 MiB, B\n0, 3 MiB, A\n1, 4",
                       {Key::name, Key::memory_used}),
              "A|3145728\nB|2097152\n");
    EXPECT_EQ(
        table_of(
            "timestamp, memory.used [MiB]\n2024/01/02 10:00:00.001, 1 MiB\n2024/01/02 10:00:00.004, 2 MiB\n"
            "2024/01/02 10:00:01.001, 3 MiB\n2024/01/02 10:00:01.004, 4 MiB\n",
            {Key::memory_used}),
        "3145728\n4194304\n");
}

TEST(Csv, AnotherTableAfterItIsNotMoreRows) {
    EXPECT_EQ(
        table_of("name, memory.used [MiB]\nA, 5 MiB\npid, used_gpu_memory [MiB]\n77, 4 MiB\n", {Key::name}),
        "A\n");
}

TEST(Csv, ANumberInAnotherSpellingIsUnknownAndNotMisread) {
    EXPECT_EQ(table_of("index;memory.total [MiB]\n0;81,559\n1;81 559\n2;81.559\n", {Key::memory_total}),
              "?\n?\n?\n");
}

TEST(DeviceQuery, TakesTheBytesAndDecimalPciNumbers) {
    EXPECT_EQ(
        table_of(fixture("devicequery.txt"),
                 {Key::cuda_global_memory, Key::pci, Key::cuda_multiprocessors, Key::cuda_clock_rate,
                  Key::cuda_max_grid_size, Key::cuda_overlap, Key::cuda_compute_mode, Key::cuda_version}),
        "25339101184|0000:3b:00.0|56|1440000|2147483647 65535 65535|true|exclusive_process|12.4\n");
}

TEST(DeviceQuery, ReadsTheWordingOfCuda3) {
    EXPECT_EQ(
        table_of(
            "Device 0: \"Tesla C1060\"\nCUDA Driver Version: 3.20\nCUDA Capability Major revision number: 1\n"
            "CUDA Capability Minor revision number: 3\nTotal amount of global memory: 4294770688 "
            "bytes\nClock rate: 1.30 GHz\n",
            {Key::cuda_version, Key::compute_capability, Key::cuda_global_memory, Key::cuda_clock_rate}),
        "3.2|1.3|4294770688|1300000\n");
}

TEST(Accelinfo, TheRevisionIsTheComputeCapability) {
    EXPECT_EQ(table_of(fixture("accelinfo.txt"),
                       {Key::compute_capability, Key::cuda_global_memory, Key::cuda_clock_rate,
                        Key::cuda_texture_alignment, Key::cuda_managed_memory, Key::cuda_version,
                        Key::driver_version}),
              "8.0|25339101184|1440000|512|full|12.4|550.54.15\n");
}

TEST(Accelinfo, AgreesWithDeviceQueryOnTheCacheAndEcc) {
    for (const char* name : {"accelinfo.txt", "devicequery.txt"})
        EXPECT_EQ(table_of(fixture(name), {Key::cuda_l2_cache, Key::cuda_ecc}), "25165824|true\n") << name;
}

TEST(Rocminfo, PoolsAreNotAddedUp) {
    EXPECT_EQ(table_of(fixture("rocminfo.txt"), {Key::kind, Key::memory_total, Key::pci, Key::architecture,
                                                 Key::hip_shared_memory_per_block, Key::hip_clock_rate}),
              "cpu|134217728000|?|?|?|?\ngpu|68702699520|0000:c3:00.0|gfx90a|65536|1700000\n");
}

std::string gpu_agents(std::initializer_list<int> packed_addresses) {
    std::string text;
    int number = 0;
    for (const int address : packed_addresses)
        text += wg::format("Agent {}\nName: gfx942\nDevice Type: GPU\nBDFID: {}\n", ++number, address);
    return text;
}

TEST(Rocminfo, CardsInSeveralDomainsStayApart) {
    EXPECT_EQ(table_of(gpu_agents({512, 512}), {Key::pci}), "?\n?\n");
}

TEST(Rocminfo, ThePartsOfASplitCardArePartitions) {
    EXPECT_EQ(table_of(gpu_agents({512, 513, 768}), {Key::pci, Key::partition}),
              "0000:02:00.0|0\n0000:02:00.0|1\n0000:03:00.0|?\n0000:02:00.0|?\n");
}

TEST(Vulkaninfo, AddsRadvsLocalHeapsAndNoOtherDrivers) {
    std::string text = fixture("vulkaninfo.txt");
    const auto keys = {Key::pci, Key::vulkan_device_memory, Key::memory_budget, Key::vulkan_max_allocation};
    EXPECT_EQ(table_of(text, keys), "0000:0c:00.0|12884901888|11005853696|4294967292\n");
    text.replace(text.find("RADV"), 4, "LLPC");
    EXPECT_EQ(table_of(text, keys), "0000:0c:00.0|12616466432|10737418240|4294967292\n");
}

TEST(Lspci, ARegionIsAWindowAndNotMemory) {
    EXPECT_EQ(
        table_of(fixture("lspci.txt"),
                 {Key::kind, Key::vendor, Key::driver, Key::usable, Key::pci_window, Key::memory_total}),
        "display|other|mgag200|?|?|?\ngpu|nvidia|vfio-pci|false|16777216|?\ngpu|amd|radeon|?|268435456|?\n");
    EXPECT_THAT(std::string(views_in(snapshot_of(fixture("lspci.txt"))).at(2).facts.note(Key::pci_window)),
                HasSubstr("not its memory"));
}

TEST(Lspci, AConsoleIsKnownByItsMakerOrItsChip) {
    EXPECT_EQ(
        table_of("02:00.0 VGA compatible controller: Huawei Technologies Co., Ltd. iBMC Intelligent chip\n"
                 "03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] ES1000\n",
                 {Key::kind}),
        "display\ndisplay\n");
}

TEST(Lspci, EveryFormGivesTheSameCard) {
    const auto keys = {Key::pci, Key::kind, Key::name, Key::pci_id};
    const std::string named = "0000:06:00.0|gpu|NVIDIA Corporation GA102GL [A10]|10de:2236\n";
    EXPECT_EQ(
        table_of("06:00.0 3D controller [0302]: NVIDIA Corporation GA102GL [A10] [10de:2236] (rev a1)\n",
                 keys),
        named);
    EXPECT_EQ(table_of("06:00.0 \"3D controller [0302]\" \"NVIDIA Corporation [10de]\" \"GA102GL [A10] "
                       "[2236]\" -ra1 \"\" \"\"\n",
                       keys),
              named);
    EXPECT_EQ(table_of("Slot:\t06:00.0\nClass:\t3D controller [0302]\nVendor:\tNVIDIA Corporation "
                       "[10de]\nDevice:\tGA102GL [A10] [2236]\n",
                       keys),
              named);
    EXPECT_EQ(table_of("0000:06:00.0 0302: 10de:2236 (rev a1)\n", keys), "0000:06:00.0|gpu|?|10de:2236\n");
}

}  // namespace
}  // namespace wg::reports
