// An OpenCL driver. Each copy of the library plays the entry of "opencl" that has its file's name.
#include <CL/cl_icd.h>

#include <cstring>

#include "opencl/buffers.hpp"
#include "support/call.hpp"
#include "support/memory.hpp"

// Every object starts with its table of functions, and under ICD 2.0 a word for the loader.
struct _cl_platform_id {
    const cl_icd_dispatch* dispatch;
    void* loader_data;
    int index;
};

struct _cl_device_id {
    const cl_icd_dispatch* dispatch;
    void* loader_data;
    int platform;
    int index;
};

std::string fake::driver_name() {
    const std::string path = own_path();
    const std::string file = path.substr(path.find_last_of("/\\") + 1);
    return file.substr(0, file.find('.'));
}

namespace fake::opencl {
namespace {

constexpr int most_platforms = 4;
constexpr int most_devices = 64;
constexpr auto icd2_tag = static_cast<std::uintptr_t>(0x4F50454E434C3331);

const Node& driver() { return machine()["opencl"][driver_name()]; }
const Node& platform_node(int index) { return driver()["platforms"].at(index); }
const cl_icd_dispatch* dispatch();

cl_platform_id platform_at(int index) {
    static std::array<_cl_platform_id, most_platforms> all;
    all.at(index).dispatch = dispatch();
    all.at(index).index = index;
    return &all.at(index);
}

cl_device_id device_at(int platform, int index) {
    static std::array<std::array<_cl_device_id, most_devices>, most_platforms> all;
    return &(all.at(platform).at(index) = {dispatch(), platform_at(platform)->loader_data, platform, index});
}

// Where the answer to a clGet*Info call goes.
struct Reply {
    std::size_t capacity;
    void* out;
    std::size_t* size;

    [[nodiscard]] int bytes(const void* start, std::size_t count) const {
        if (out != nullptr && capacity < count) return CL_INVALID_VALUE;
        if (size != nullptr) *size = count;
        return out != nullptr ? put_bytes(out, start, count) : CL_SUCCESS;
    }
    [[nodiscard]] int text(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
    template <typename T>
    [[nodiscard]] int value(const T& value) const {
        return bytes(static_cast<const void*>(&value), sizeof(T));
    }
    template <typename T>
    [[nodiscard]] int number(const Node& node) const {
        return node.exists ? value(static_cast<T>(node.number)) : CL_INVALID_VALUE;
    }
};

template <typename Object>
int put_list(const std::vector<Object>& all, cl_uint capacity, Object* out, cl_uint* count, int if_empty) {
    if (count != nullptr) put(count, all.size());
    for (std::size_t i = 0; out != nullptr && i < capacity && i < all.size(); ++i) out[i] = all[i];
    return all.empty() ? if_empty : CL_SUCCESS;
}

cl_device_type type_of(const Node& device) {
    const std::string type = device["type"].text_or("gpu");
    if (type == "accelerator") return CL_DEVICE_TYPE_ACCELERATOR;
    return type == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

// The extension that a query belongs to, if any.
const char* extension_of(cl_device_info query) {
    if (query >= CL_DEVICE_UUID_KHR && query <= CL_DEVICE_NODE_MASK_KHR) return "cl_khr_device_uuid";
    if (query >= 0x4000 && query <= 0x400A) return "cl_nv_device_attribute_query";
    if (query >= 0x4030 && query <= 0x404C) return "cl_amd_device_attribute_query";
    return query == CL_DEVICE_PCI_BUS_INFO_KHR ? "cl_khr_pci_bus_info" : "";
}

int amd_topology(const PciAddress& pci, const Reply& reply) {
    std::array<unsigned char, 24> topology{1};
    topology[21] = static_cast<unsigned char>(pci.bus);
    topology[22] = static_cast<unsigned char>(pci.device);
    topology[23] = static_cast<unsigned char>(pci.function);
    return reply.value(topology);
}

int amd_free_memory(const Node& device, const Reply& reply) {
    const auto kib = static_cast<std::size_t>(free_memory(device) / 1024);
    const std::array<std::size_t, 2> free_and_largest{kib, kib};
    return reply.capacity == sizeof kib ? reply.value(kib) : reply.value(free_and_largest);
}

int describe_device(cl_device_id id, cl_device_info query, const Reply& reply) {
    const Node& device = device_node(id);
    if (device["extensions"].text.find(extension_of(query)) == std::string::npos) return CL_INVALID_VALUE;
    const PciAddress pci = parse_pci(device["pci"].text);
    const std::int64_t capacity = device["memory"]["total"].number - device["memory"]["reserved"].number;
    switch (query) {
        case CL_DEVICE_TYPE: return reply.value(type_of(device));
        case CL_DEVICE_PLATFORM: return reply.value(platform_at(id->platform));
        case CL_DEVICE_NAME: return reply.text(device["name"].text);
        case CL_DEVICE_VENDOR:
            return reply.text(device["vendor"].text_or(platform_node(id->platform)["vendor"].text));
        case CL_DEVICE_VENDOR_ID: return reply.number<cl_uint>(device["vendor_id"]);
        case CL_DEVICE_VERSION: return reply.text(platform_node(id->platform)["version"].text);
        case CL_DRIVER_VERSION:
            return reply.text(device["driver_version"].text_or(machine()["driver_version"].text));
        case CL_DEVICE_EXTENSIONS: return reply.text(device["extensions"].text);
        case CL_DEVICE_AVAILABLE: return reply.value<cl_bool>(CL_TRUE);
        case CL_DEVICE_GLOBAL_MEM_SIZE: return reply.value(capacity);
        case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
            return reply.value(device["max_allocation"].number_or(capacity / 4));
        case CL_DEVICE_LOCAL_MEM_SIZE: return reply.value(device["local_memory"].number_or(49152));
        case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.number<cl_uint>(device["multiprocessors"]);
        case CL_DEVICE_MAX_CLOCK_FREQUENCY:
            return reply.value(static_cast<cl_uint>(device["clock_khz"].number / 1000));
        case CL_DEVICE_HOST_UNIFIED_MEMORY:
        case CL_DEVICE_INTEGRATED_MEMORY_NV:
            return reply.value(static_cast<cl_bool>(device["integrated"].number));
        case CL_DEVICE_PCI_BUS_INFO_KHR: return reply.value(pci);
        case CL_DEVICE_UUID_KHR: return reply.value(uuid_bytes(device["uuid"].text));
        case CL_DEVICE_LUID_VALID_KHR:
            return reply.value<cl_bool>(device["luid"].exists ? CL_TRUE : CL_FALSE);
        case CL_DEVICE_LUID_KHR: return reply.bytes(uuid_bytes(device["luid"].text).data(), CL_LUID_SIZE_KHR);
        case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
            return reply.number<cl_uint>(device["compute_capability"].at(0));
        case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
            return reply.number<cl_uint>(device["compute_capability"].at(1));
        case 0x4008: return reply.value(pci.bus);  // NVIDIA's undocumented bus, slot and domain
        case 0x4009: return reply.value(pci.device);
        case 0x400A: return reply.value(pci.domain);
        case CL_DEVICE_TOPOLOGY_AMD: return amd_topology(pci, reply);
        case CL_DEVICE_BOARD_NAME_AMD: return reply.text(device["board_name"].text);
        case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: return amd_free_memory(device, reply);
        default: return CL_INVALID_VALUE;
    }
}

cl_int CL_API_CALL get_platforms(cl_uint capacity, cl_platform_id* out, cl_uint* count) {
    return call("clIcdGetPlatformIDsKHR", [&] {
        std::vector<cl_platform_id> all(driver()["platforms"].items.size());
        for (std::size_t i = 0; i < all.size(); ++i) all[i] = platform_at(static_cast<int>(i));
        return put_list(all, capacity, out, count, CL_PLATFORM_NOT_FOUND_KHR);
    });
}

cl_int CL_API_CALL get_platform_info(cl_platform_id id, cl_platform_info query, std::size_t capacity,
                                     void* out, std::size_t* size) {
    return call("clGetPlatformInfo", [&] {
        const Reply reply{capacity, out, size};
        switch (query) {
            case CL_PLATFORM_NAME: return reply.text(platform_node(id->index)["name"].text);
            case CL_PLATFORM_VENDOR: return reply.text(platform_node(id->index)["vendor"].text);
            case CL_PLATFORM_VERSION: return reply.text(platform_node(id->index)["version"].text);
            case CL_PLATFORM_PROFILE: return reply.text("FULL_PROFILE");
            case CL_PLATFORM_EXTENSIONS: return reply.text("cl_khr_icd");
            case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.text("FAKE");
            default: return CL_INVALID_VALUE;
        }
    });
}

cl_int CL_API_CALL get_devices(cl_platform_id id, cl_device_type types, cl_uint capacity, cl_device_id* out,
                               cl_uint* count) {
    return call("clGetDeviceIDs", [&] {
        const Node& devices = platform_node(id->index)["devices"];
        std::vector<cl_device_id> all;
        for (int i = 0; i < devices.size(); ++i) {
            if ((type_of(devices.at(i)) & types) != 0) all.push_back(device_at(id->index, i));
        }
        return put_list(all, capacity, out, count, CL_DEVICE_NOT_FOUND);
    });
}

cl_int CL_API_CALL get_device_info(cl_device_id id, cl_device_info query, std::size_t capacity, void* out,
                                   std::size_t* size) {
    return call("clGetDeviceInfo", id->index, [&] {
        return describe_device(id, query, {capacity, out, size});
    });
}

void* CL_API_CALL function_for_platform(cl_platform_id /*platform*/, const char* name) {
    const Call entered("clIcdGetFunctionAddressForPlatformKHR", no_gpu);
    const std::string_view wanted = name;
    if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(get_platform_info);
    if (wanted == "clGetDeviceIDs") return reinterpret_cast<void*>(get_devices);
    return wanted == "clGetDeviceInfo" ? reinterpret_cast<void*>(get_device_info) : buffer_function(wanted);
}

cl_int CL_API_CALL set_loader_data(cl_platform_id platform, void* data) {
    return call("clIcdSetPlatformDispatchDataKHR", [&] {
        platform->loader_data = data;
        return CL_SUCCESS;
    });
}

// Under ICD 2.0 the table holds tags and no functions, so a caller that ignores the tag crashes.
const cl_icd_dispatch* dispatch() {
    static cl_icd_dispatch table{};
    if (driver()["icd2"].number != 0) {
        std::memcpy(static_cast<void*>(&table.clGetPlatformIDs), &icd2_tag, sizeof icd2_tag);
        std::memcpy(static_cast<void*>(&table.clUnloadCompiler), &icd2_tag, sizeof icd2_tag);
    } else {
        table = {get_platforms, get_platform_info, get_devices, get_device_info};
        add_buffer_functions(table);
    }
    return &table;
}

void* extension_function(std::string_view name) {
    if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(get_platforms);
    if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(get_platform_info);
    if (driver()["icd2"].number == 0) return nullptr;
    if (name == "clIcdGetFunctionAddressForPlatformKHR")
        return reinterpret_cast<void*>(function_for_platform);
    return name == "clIcdSetPlatformDispatchDataKHR" ? reinterpret_cast<void*>(set_loader_data) : nullptr;
}

}  // namespace

const Node& device_node(cl_device_id id) { return platform_node(id->platform)["devices"].at(id->index); }

}  // namespace fake::opencl

FAKE_EXPORT void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
    const fake::Call entered(__func__, fake::no_gpu);
    return entered.failure() ? nullptr : fake::opencl::extension_function(name);
}
