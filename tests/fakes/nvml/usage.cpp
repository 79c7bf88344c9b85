// NVML: memory, sensors and processes.
#include <algorithm>

#include "nvml/nvml.hpp"
#include "support/memory.hpp"

namespace fake::nvml {
namespace {

struct MemoryV1 {
    std::int64_t total, free, used;
};

struct MemoryV2 {
    unsigned version;
    std::int64_t total, reserved, free, used;
};

struct Utilization {
    unsigned gpu, memory;
};

struct Process {
    unsigned pid;
    std::int64_t bytes;
    unsigned gpu_instance, compute_instance;
    std::int64_t protected_bytes;
};

// Each generation of the process lists writes a longer start of `Process`.
constexpr std::size_t plain_record = 16;
[[maybe_unused]] constexpr std::size_t v2_record = 24;

int read_memory(const Node& device, MemoryV2& memory) {
    if (device["mig_parent_denied"].number != 0) return no_permission;
    if (device["integrated"].number != 0 || !device["memory"].exists) return not_supported;
    memory.total = device["memory"]["total"].number;
    memory.reserved = device["memory"]["reserved"].number;
    memory.free = std::max<std::int64_t>(free_memory(device), 0);
    memory.used = memory.total - memory.reserved - memory.free;
    return success;
}

std::vector<Process> own_processes(const Node& device, const std::string& kind) {
    const auto gpu_instance = static_cast<unsigned>(device["gpu_instance"].number_or(-1));
    const auto compute_instance = static_cast<unsigned>(device["compute_instance"].number_or(-1));
    std::vector<Process> found;
    for (const Node& process : device["processes"].items) {
        if (process["kind"].text_or("compute") != kind) continue;
        found.push_back({static_cast<unsigned>(process["pid"].number), process["memory"].number_or(-1),
                         gpu_instance, compute_instance});
    }
    if (kind != "compute") return found;
    for (const auto& [pid, bytes] : memory_holders(device)) {
        found.push_back({static_cast<unsigned>(pid), bytes, gpu_instance, compute_instance});
    }
    return found;
}

int list_processes(const char* function, Handle handle, const char* kind, std::size_t record, unsigned* count,
                   char* out) {
    return device_call(function, handle, [&](const Node& device) -> int {
        if (device["mig_parent_denied"].number != 0) return no_permission;
        std::vector<Process> all = own_processes(device, kind);
        for (const Node& instance : device["mig"].items) {
            for (const Process& process : own_processes(instance, kind)) all.push_back(process);
        }
        const unsigned capacity = *count;
        put(count, all.size());
        if (all.size() > capacity) return insufficient_size;
        for (std::size_t i = 0; i < all.size(); ++i) put_bytes(out + i * record, &all[i], record);
        return success;
    });
}

}  // namespace

FAKE_EXPORT int nvmlDeviceGetMemoryInfo(Handle handle, MemoryV1* out) {
    return device_call(__func__, handle, [&](const Node& device) {
        MemoryV2 memory{};
        if (const int error = read_memory(device, memory)) return error;
        return put(out, MemoryV1{memory.total, memory.free, memory.used + memory.reserved});
    });
}

FAKE_EXPORT int nvmlDeviceGetUtilizationRates(Handle handle, Utilization* out) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        if (device["mig"].exists || !device["utilization"].exists) return not_supported;
        return put(out, Utilization{static_cast<unsigned>(device["utilization"].number), 0});
    });
}

FAKE_EXPORT int nvmlDeviceGetTemperature(Handle handle, int /*sensor*/, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["temperature"]); });
}

FAKE_EXPORT int nvmlDeviceGetPowerUsage(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["milliwatts"]); });
}

#define PROCESS_LIST(function, kind, record)                               \
    FAKE_EXPORT int function(Handle handle, unsigned* count, char* out) {  \
        return list_processes(__func__, handle, kind, record, count, out); \
    }

PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses, "compute", plain_record)
PROCESS_LIST(nvmlDeviceGetGraphicsRunningProcesses, "graphics", plain_record)
PROCESS_LIST(nvmlDeviceGetMPSComputeRunningProcesses, "mps", plain_record)

#ifndef FAKE_OLD

static std::size_t v3_record() {
    return machine()["long_process_records"].number != 0 ? sizeof(Process) : v2_record;
}

PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses_v2, "compute", v2_record)
PROCESS_LIST(nvmlDeviceGetGraphicsRunningProcesses_v2, "graphics", v2_record)
PROCESS_LIST(nvmlDeviceGetMPSComputeRunningProcesses_v2, "mps", v2_record)
PROCESS_LIST(nvmlDeviceGetComputeRunningProcesses_v3, "compute", v3_record())
PROCESS_LIST(nvmlDeviceGetGraphicsRunningProcesses_v3, "graphics", v3_record())
PROCESS_LIST(nvmlDeviceGetMPSComputeRunningProcesses_v3, "mps", v3_record())

FAKE_EXPORT int nvmlDeviceGetMemoryInfo_v2(Handle handle, MemoryV2* out) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        MemoryV2 memory{sizeof(MemoryV2) | 2U << 24};
        if (out->version != memory.version) return version_mismatch;
        if (const int error = read_memory(device, memory)) return error;
        return put(out, memory);
    });
}

#endif

}  // namespace fake::nvml
