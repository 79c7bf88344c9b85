// The CUDA driver API: starting, errors and the properties of devices.
#include "cuda/cuda.hpp"

std::string fake::driver_name() { return "cuda"; }

namespace fake::cuda {
namespace {

struct ErrorText {
    int code;
    const char* name;
    const char* text;
};

constexpr ErrorText errors[] = {
    {success, "CUDA_SUCCESS", "no error"},
    {invalid_value, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {out_of_memory, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {not_initialized, "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
    {34, "CUDA_ERROR_STUB_LIBRARY", "CUDA driver is a stub library"},
    {device_unavailable, "CUDA_ERROR_DEVICE_UNAVAILABLE", "the device is busy or unavailable"},
    {no_device, "CUDA_ERROR_NO_DEVICE", "no CUDA-capable device is detected"},
    {invalid_device, "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
    {invalid_context, "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
    {not_found, "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
    {700, "CUDA_ERROR_ILLEGAL_ADDRESS", "an illegal memory access was encountered"},
    {context_destroyed, "CUDA_ERROR_CONTEXT_IS_DESTROYED", "context is destroyed"},
    {not_supported, "CUDA_ERROR_NOT_SUPPORTED", "operation not supported"},
    {802, "CUDA_ERROR_SYSTEM_NOT_READY", "system not yet initialized"},
    {803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "unsupported display driver / cuda driver combination"},
    {804, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "forward compatibility on unsupported hardware"},
    {999, "CUDA_ERROR_UNKNOWN", "unknown error"},
};

int put_error(int code, const char* ErrorText::*part, const char** out) {
    *out = nullptr;
    for (const ErrorText& error : errors) {
        if (error.code == code) *out = error.*part;
    }
    return *out != nullptr ? success : invalid_value;
}

constexpr int last_attribute = 147;

// What all recent cards share, as an H100 tells it. Any attribute not named here or below is 0.
constexpr std::pair<int, int> common_attributes[] = {
    {1, 1024},    {2, 1024},   {3, 1024}, {4, 64},          {5, 2147483647}, {6, 65535}, {7, 65535},
    {8, 49152},   {9, 65536},  {10, 32},  {11, 2147483647}, {12, 65536},     {14, 512},  {15, 1},
    {19, 1},      {31, 1},     {32, 1},   {38, 52428800},   {39, 2048},      {40, 3},    {41, 1},
    {81, 233472}, {82, 65536}, {95, 1},   {97, 232448},     {106, 32},
};

std::int64_t described_attribute(Device device, int attribute) {
    const Node& card = device.card();
    const PciAddress pci = parse_pci(card["pci"].text);
    switch (attribute) {
        case 13: return card["clock_khz"].number;
        case 16: return device.node()["multiprocessors"].number;
        case 18: return card["integrated"].number;
        case 20: return card["compute_mode"].number;
        case 33: return pci.bus;
        case 34: return pci.device;
        case 36: return card["memory_mhz"].number * 1000;
        case 37: return device.node()["bus_bits"].number;
        case 50: return pci.domain;
        case 75: return card["compute_capability"].at(0).number;
        case 76: return card["compute_capability"].at(1).number;
        case 83: return card["managed_memory"].text != "none" ? 1 : 0;
        case 89: return card["managed_memory"].text == "full" ? 1 : 0;
        default: break;
    }
    for (const auto& [number, value] : common_attributes) {
        if (number == attribute) return value;
    }
    return 0;
}

std::int64_t capacity_of(Device device) {
    return device.node()["memory"]["total"].number - device.node()["memory"]["reserved"].number;
}

}  // namespace

Device device_at(int ordinal) {
    const auto index = static_cast<std::size_t>(ordinal);
    return index < state().devices.size() ? state().devices[index] : Device{};
}

int attribute_of(Device device, int attribute) {
    const Node& given = device.card()["cuda_attributes"][std::to_string(attribute)];
    return static_cast<int>(given.number_or(described_attribute(device, attribute)));
}

FAKE_EXPORT int cuInit(unsigned flags) {
    return call(__func__, [&]() -> int {
        if (flags != 0) return invalid_value;
        if (state().started_in == 0) {
            state().started_in = process_id();
            state().start_result = find_visible(state().devices);
        }
        return state().started_in == process_id() ? state().start_result : not_initialized;
    });
}

FAKE_EXPORT int cuDriverGetVersion(int* out) {
    return call(__func__, [&] { return put(out, machine()["cuda_version"].number); });
}

FAKE_EXPORT int cuGetErrorName(int code, const char** out) {
    return call(__func__, [&] { return put_error(code, &ErrorText::name, out); });
}

FAKE_EXPORT int cuGetErrorString(int code, const char** out) {
    return call(__func__, [&] { return put_error(code, &ErrorText::text, out); });
}

FAKE_EXPORT int cuDeviceGetCount(int* out) {
    return started_call(__func__, no_gpu, [&] { return put(out, state().devices.size()); });
}

FAKE_EXPORT int cuDeviceGet(int* out, int ordinal) {
    return device_call(__func__, ordinal, [&](Device) { return put(out, ordinal); });
}

FAKE_EXPORT int cuDeviceGetName(char* out, int capacity, int ordinal) {
    return device_call(__func__, ordinal, [&](Device device) {
        return put_text(out, static_cast<std::size_t>(capacity), device.node()["name"].text);
    });
}

FAKE_EXPORT int cuDeviceGetAttribute(int* out, int attribute, int ordinal) {
    return device_call(__func__, ordinal, [&](Device device) -> int {
        if (attribute < 1 || attribute > machine()["last_cuda_attribute"].number_or(last_attribute))
            return invalid_value;
        return put(out, attribute_of(device, attribute));
    });
}

FAKE_EXPORT int cuDeviceGetPCIBusId(char* out, int capacity, int ordinal) {
    return device_call(__func__, ordinal, [&](Device device) {
        const PciAddress pci = parse_pci(device.card()["pci"].text);
        return put_text(out, static_cast<std::size_t>(capacity), pci.text("%04X:%02X:%02X.%X"));
    });
}

FAKE_EXPORT int cuDeviceGetUuid(std::array<unsigned char, 16>* out, int ordinal) {
    return device_call(__func__, ordinal,
                       [&](Device device) { return put(out, uuid_bytes(device.card()["uuid"].text)); });
}

FAKE_EXPORT int cuDeviceGetLuid(char* out, unsigned* node_mask, int ordinal) {
    return device_call(__func__, ordinal, [&](Device device) -> int {
        if (!device.card()["luid"].exists) return not_supported;
        put(node_mask, 1);
        return put_bytes(out, uuid_bytes(device.card()["luid"].text).data(), 8);
    });
}

// As in the real driver, the name without a suffix writes 32 bits.
FAKE_EXPORT int cuDeviceTotalMem(std::uint32_t* out, int ordinal) {
    return device_call(__func__, ordinal, [&](Device device) { return put(out, capacity_of(device)); });
}

FAKE_EXPORT int cuDeviceTotalMem_v2(std::size_t* out, int ordinal) {
    return device_call(__func__, ordinal, [&](Device device) { return put(out, capacity_of(device)); });
}

#ifndef FAKE_OLD
FAKE_EXPORT int cuDeviceGetUuid_v2(std::array<unsigned char, 16>* out, int ordinal) {
    return device_call(__func__, ordinal,
                       [&](Device device) { return put(out, uuid_bytes(device.node()["uuid"].text)); });
}
#endif

}  // namespace fake::cuda
