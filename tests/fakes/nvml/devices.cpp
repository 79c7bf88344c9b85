// NVML: starting, and which devices there are.
#include <span>
#include "nvml/nvml.hpp"

std::string fake::driver_name() { return "nvml"; }

namespace fake::nvml {
namespace {

// NVML numbers the GPUs that its driver holds, in the order of the description.
std::vector<Handle> handles() {
    std::vector<Handle> found;
    for (int i = 0; i < machine()["gpus"].size(); ++i) {
        if (machine()["gpus"].at(i)["driver"].text == "nvidia") found.push_back(Handle::of(i));
    }
    return found;
}

int put_handle(Handle* out, Handle handle) {
    const Node& error = handle.card()["nvml_error"];
    return error.exists ? static_cast<int>(error.number) : put(out, handle);
}

int put_whole_text(char* out, unsigned capacity, const Node& value) {
    if (!value.exists) return not_supported;
    return value.text.size() < capacity ? put_text(out, capacity, value.text) : insufficient_size;
}

int start() {
    ++starts;
    return success;
}

}  // namespace

FAKE_EXPORT int nvmlInit_v2() { return call(__func__, start); }

FAKE_EXPORT int nvmlInitWithFlags(unsigned /*flags*/) { return call(__func__, start); }

FAKE_EXPORT int nvmlShutdown() {
    return started_call(__func__, [] {
        --starts;
        return success;
    });
}

FAKE_EXPORT const char* nvmlErrorString(int code) {
    const Call entered(__func__, no_gpu);
    switch (code) {
        case success: return "Success";
        case uninitialized: return "Uninitialized";
        case invalid_argument: return "Invalid Argument";
        case not_supported: return "Not Supported";
        case no_permission: return "Insufficient Permissions";
        case not_found: return "Not Found";
        case insufficient_size: return "Insufficient Size";
        case 9: return "Driver Not Loaded";
        case 15: return "GPU is lost";
        case 16: return "GPU requires reset";
        case 17: return "GPU access blocked by the operating system";
        case 18: return "Driver/library version mismatch";
        default: return "Unknown Error";
    }
}

FAKE_EXPORT int nvmlSystemGetDriverVersion(char* out, unsigned capacity) {
    return started_call(__func__, [&] { return put_whole_text(out, capacity, machine()["driver_version"]); });
}

FAKE_EXPORT int nvmlSystemGetNVMLVersion(char* out, unsigned capacity) {
    return call(__func__, [&] {
        const std::string release = machine()["driver_version"].text;
        return put_text(out, capacity,
                        std::to_string(machine()["cuda_version"].number / 1000) + "." + release);
    });
}

FAKE_EXPORT int nvmlSystemGetCudaDriverVersion(int* out) {
    return call(__func__, [&] { return put_if_told(out, machine()["cuda_version"]); });
}

FAKE_EXPORT int nvmlSystemGetCudaDriverVersion_v2(int* out) {
    return call(__func__, [&] { return put_if_told(out, machine()["cuda_version"]); });
}

FAKE_EXPORT int nvmlDeviceGetCount_v2(unsigned* out) {
    return started_call(__func__, [&] { return put(out, handles().size()); });
}

FAKE_EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* out) {
    const std::vector<Handle> all = handles();
    return call(__func__, index < all.size() ? all[index].gpu() : no_gpu, [&]() -> int {
        if (starts == 0) return uninitialized;
        return index < all.size() ? put_handle(out, all[index]) : invalid_argument;
    });
}

FAKE_EXPORT int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* out) {
    Handle found{};
    for (const Handle handle : handles()) {
        if (parse_pci(handle.card()["pci"].text) == parse_pci(address)) found = handle;
    }
    return call(__func__, found.gpu(), [&]() -> int {
        if (starts == 0) return uninitialized;
        return found.card().exists ? put_handle(out, found) : not_found;
    });
}

FAKE_EXPORT int nvmlDeviceGetHandleByUUID(const char* uuid, Handle* out) {
    return started_call(__func__, [&]() -> int {
        for (const Handle gpu : handles()) {
            for (int slot = -1; slot < gpu.card()["mig"].size(); ++slot) {
                if (const Handle each = Handle::of(gpu.gpu(), slot); each.device()["uuid"].text == uuid)
                    return put_handle(out, each);
            }
        }
        return not_found;
    });
}

FAKE_EXPORT int nvmlDeviceGetIndex(Handle handle, unsigned* out) {
    return device_call(__func__, handle, [&](const Node&) {
        if (handle.is_instance()) return put(out, handle.slot());
        unsigned before = 0;
        for (const Handle other : handles()) before += other.gpu() < handle.gpu() ? 1 : 0;
        return put(out, before);
    });
}

FAKE_EXPORT int nvmlDeviceGetMinorNumber(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["minor"]); });
}

FAKE_EXPORT int nvmlDeviceGetName(Handle handle, char* out, unsigned capacity) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_whole_text(out, capacity, device["name"]); });
}

FAKE_EXPORT int nvmlDeviceGetUUID(Handle handle, char* out, unsigned capacity) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_whole_text(out, capacity, device["uuid"]); });
}

FAKE_EXPORT int nvmlDeviceGetPciInfo_v3(Handle handle, PciInfo* out) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        if (handle.is_instance()) return invalid_argument;
        if (!device["pci"].exists) return not_supported;
        const PciAddress pci = parse_pci(device["pci"].text);
        const auto ids = static_cast<unsigned>(device["device_id"].number << 16 | device["vendor_id"].number);
        PciInfo info{{}, pci.domain, pci.bus, pci.device, ids};
        put_text(info.legacy_id, sizeof info.legacy_id, pci.text("%04X:%02X:%02X.%X"));
        put_text(info.id, sizeof info.id, pci.text("%08X:%02X:%02X.%X"));
        return put(out, info);
    });
}

FAKE_EXPORT int nvmlDeviceGetCudaComputeCapability(Handle handle, int* major, int* minor) {
    return device_call(__func__, handle, [&](const Node& device) {
        put_if_told(major, device["compute_capability"].at(0));
        return put_if_told(minor, device["compute_capability"].at(1));
    });
}

FAKE_EXPORT int nvmlDeviceGetComputeMode(Handle handle, int* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["compute_mode"]); });
}

FAKE_EXPORT int nvmlDeviceGetDisplayMode(Handle handle, int* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["display_attached"]); });
}

FAKE_EXPORT int nvmlDeviceGetDisplayActive(Handle handle, int* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["display_active"]); });
}

#ifndef FAKE_OLD

FAKE_EXPORT int nvmlDeviceGetNumGpuCores(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["cores"]); });
}

FAKE_EXPORT int nvmlDeviceGetAttributes_v2(Handle handle, unsigned* out) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        return handle.is_instance() ? put_if_told(out, device["multiprocessors"]) : not_supported;
    });
}

FAKE_EXPORT int nvmlDeviceGetMaxClockInfo(Handle handle, int clock, unsigned* out) {
    return device_call(__func__, handle, [&](const Node& device) {
        return clock == 2 ? put_if_told(out, device["memory_mhz"])
                          : put(out, device["clock_khz"].number / 1000);
    });
}

FAKE_EXPORT int nvmlDeviceGetMemoryBusWidth(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["bus_bits"]); });
}

struct FieldValue {
    unsigned field, scope;
    std::int64_t time, latency;
    int type, code;
    std::uint64_t value;
};

FAKE_EXPORT int nvmlDeviceGetFieldValues(Handle handle, int count, FieldValue* fields) {
    return device_call(__func__, handle, [&](const Node& device) {
        for (FieldValue& each : std::span(fields, static_cast<std::size_t>(count))) {
            put(&each.code, each.field == 230 ? success : not_supported);
            put(&each.value, device["recovery_action"].number);
        }
        return success;
    });
}

FAKE_EXPORT int nvmlDeviceGetRemappedRows(Handle handle, unsigned* corrected, unsigned* uncorrected,
                                          unsigned* pending, unsigned* failed) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        const Node& rows = device["remapped_rows"];
        if (!rows.exists) return not_supported;
        put(corrected, rows["corrected"].number);
        put(uncorrected, rows["uncorrected"].number);
        put(pending, rows["pending"].number);
        return put(failed, rows["failed"].number);
    });
}

struct MemoryLimits {
    const char* cgroup;
    std::uint64_t soft, hard, used;
};

FAKE_EXPORT int nvmlDeviceGetMemoryLimits_v1(Handle handle, MemoryLimits* limits) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        const Node& told = device["memory_limits"][limits->cgroup];
        if (!told.exists) return not_found;
        put(&limits->hard, told["hard"].number);
        return put(&limits->used, told["used"].number);
    });
}

FAKE_EXPORT int nvmlDeviceGetMigMode(Handle handle, unsigned* current, unsigned* pending) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        if (device["compute_capability"].at(0).number < 8) return not_supported;
        put(current, device["mig"].exists);
        return put(pending, device["mig"].exists);
    });
}

FAKE_EXPORT int nvmlDeviceGetMaxMigDeviceCount(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put(out, device["mig"].exists ? 7 : 0); });
}

FAKE_EXPORT int nvmlDeviceGetMigDeviceHandleByIndex(Handle handle, unsigned slot, Handle* out) {
    return device_call(__func__, handle, [&](const Node& device) -> int {
        if (!device["mig"].at(slot).exists) return not_found;
        return put(out, Handle::of(handle.gpu(), static_cast<int>(slot)));
    });
}

FAKE_EXPORT int nvmlDeviceGetGpuInstanceId(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["gpu_instance"]); });
}

FAKE_EXPORT int nvmlDeviceGetComputeInstanceId(Handle handle, unsigned* out) {
    return device_call(__func__, handle,
                       [&](const Node& device) { return put_if_told(out, device["compute_instance"]); });
}

#endif

}  // namespace fake::nvml
