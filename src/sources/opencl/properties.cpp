#include "sources/opencl/properties.hpp"

#include <array>

#include "base/bytes.hpp"
#include "model/identity.hpp"

namespace wg::opencl {
namespace {

// NVIDIA's driver answers these, and not every release of the Khronos headers has them.
constexpr cl_device_info nvidia_pci_bus = 0x4008;
constexpr cl_device_info nvidia_pci_slot = 0x4009;
constexpr cl_device_info nvidia_pci_domain = 0x400A;

class DeviceQuery {
public:
    DeviceQuery(const Platform& platform, cl_device_id device)
        : platform_(platform), device_(device), extensions_(text(CL_DEVICE_EXTENSIONS)) {}

    template <typename T>
    [[nodiscard]] std::optional<T> value(cl_device_info query) const {
        T answer{};
        if (platform_.device_info(device_, query, sizeof answer, &answer, nullptr) != CL_SUCCESS)
            return std::nullopt;
        return answer;
    }
    [[nodiscard]] std::optional<std::string> text(cl_device_info query) const {
        return query_text(platform_.device_info, device_, query);
    }
    [[nodiscard]] bool has(std::string_view extension) const {
        return contains(" " + extensions_.value_or("") + " ", wg::format(" {} ", extension));
    }
    [[nodiscard]] bool lists_extensions() const { return extensions_.has_value(); }
    [[nodiscard]] bool has_nvidia_queries() const { return has("cl_nv_device_attribute_query"); }
    [[nodiscard]] bool has_amd_queries() const { return has("cl_amd_device_attribute_query"); }

private:
    const Platform& platform_;
    cl_device_id device_;
    std::optional<std::string> extensions_;
};

template <typename T>
void add_number(Facts& facts, Key key, const DeviceQuery& device, cl_device_info query) {
    if (const auto number = device.value<T>(query)) {
        facts.set(key, static_cast<std::int64_t>(*number));
    } else {
        facts.set_unknown(key, "the OpenCL driver does not tell");
    }
}

std::optional<PciAddress> read_address(const DeviceQuery& device) {
    if (device.has("cl_khr_pci_bus_info")) {
        if (const auto pci = device.value<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR)) {
            return PciAddress{pci->pci_domain, pci->pci_bus, pci->pci_device, pci->pci_function};
        }
    }
    if (device.has_nvidia_queries()) {
        const auto bus = device.value<cl_uint>(nvidia_pci_bus);
        const auto slot = device.value<cl_uint>(nvidia_pci_slot);
        const cl_uint domain = device.value<cl_uint>(nvidia_pci_domain).value_or(0);
        if (bus && slot) return PciAddress{domain, *bus, *slot >> 3, *slot & 7};
    }
    if (device.has_amd_queries()) {
        // A type, 1 for PCIe, and the address in the last three bytes. It has no domain.
        const auto topology = device.value<std::array<unsigned char, 24>>(CL_DEVICE_TOPOLOGY_AMD);
        if (topology && topology->front() == 1)
            return PciAddress{0, (*topology)[21], (*topology)[22], (*topology)[23]};
    }
    return std::nullopt;
}

void add_gpu_identity(Facts& facts, const DeviceQuery& device) {
    if (const auto address = read_address(device); address && address != PciAddress{}) {
        facts.set(Key::pci, to_text(*address));
    }
    if (!device.has("cl_khr_device_uuid")) return;
    if (const auto bytes = device.value<std::array<unsigned char, 16>>(CL_DEVICE_UUID_KHR)) {
        // Only NVIDIA's own driver gives the UUID that CUDA's masks take.
        const auto uuid = format_uuid(*bytes, device.has_nvidia_queries() ? "nvidia" : "other");
        if (uuid) facts.set(Key::uuid, *uuid);
    }
    if (device.value<cl_bool>(CL_DEVICE_LUID_VALID_KHR) == cl_bool{CL_TRUE}) {
        const auto luid = device.value<std::array<unsigned char, 8>>(CL_DEVICE_LUID_KHR);
        if (luid) facts.set(Key::luid, format_luid(*luid));
    }
}

void add_nvidia_extension(Facts& facts, const DeviceQuery& device) {
    const auto major = device.value<cl_int>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    const auto minor = device.value<cl_int>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    if (major && minor) facts.set(Key::compute_capability, to_text(Version{*major, *minor}));
}

void add_amd_extension(Facts& facts, const DeviceQuery& device) {
    // AMD's device name is the compiler's target, and the product has a query of its own.
    const std::string target(facts.text(Key::name));
    if (target.starts_with("gfx")) facts.set(Key::architecture, target.substr(0, target.find(':')));
    const auto board = device.text(CL_DEVICE_BOARD_NAME_AMD);
    if (board && !board->empty()) facts.set(Key::name, *board);
    // In KiB: all that is free, then the largest block.
    const auto free = device.value<std::array<std::size_t, 2>>(CL_DEVICE_GLOBAL_FREE_MEMORY_AMD);
    const auto capacity =
        static_cast<std::size_t>(facts.integer(Key::opencl_global_memory).value_or(0) / KiB);
    if (free && capacity > 0 && free->front() <= 2 * capacity) {
        facts.set(Key::memory_free, static_cast<std::int64_t>(free->front()) * KiB);
    }
}

}  // namespace

Result<std::optional<Facts>> read_properties(const Platform& platform, cl_device_id id) {
    const DeviceQuery device(platform, id);
    const cl_device_type type = device.value<cl_device_type>(CL_DEVICE_TYPE).value_or(0);
    const cl_uint vendor = device.value<cl_uint>(CL_DEVICE_VENDOR_ID).value_or(CL_UINT_MAX);
    if (type == 0 || type > CL_DEVICE_TYPE_ALL || vendor == CL_UINT_MAX || !device.lists_extensions())
        return fail(Failure::system, "the driver does not answer the queries that every device has");
    const bool is_gpu = (type & CL_DEVICE_TYPE_CPU) == 0;
    if ((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == 0) return std::nullopt;

    Facts facts;
    facts.set(Key::kind, is_gpu ? "gpu" : "cpu");
    facts.set(Key::vendor, std::string(vendor_of(vendor)));
    if (auto name = device.text(CL_DEVICE_NAME)) facts.set(Key::name, std::move(*name));
    if (auto version = device.text(CL_DRIVER_VERSION)) facts.set(Key::driver_version, std::move(*version));
    add_number<cl_ulong>(facts, Key::opencl_global_memory, device, CL_DEVICE_GLOBAL_MEM_SIZE);
    add_number<cl_ulong>(facts, Key::opencl_max_allocation, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    add_number<cl_ulong>(facts, Key::opencl_local_memory, device, CL_DEVICE_LOCAL_MEM_SIZE);
    add_number<cl_int>(facts, Key::opencl_compute_units, device, CL_DEVICE_MAX_COMPUTE_UNITS);
    if (const auto capacity = facts.integer(Key::opencl_global_memory)) {
        facts.set(Key::memory_total, *capacity, Quality::at_least);
    }
    if (!is_gpu) return facts;

    const auto unified = device.value<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
    if (unified && *unified <= CL_TRUE) facts.set(Key::integrated, *unified == CL_TRUE);
    add_gpu_identity(facts, device);
    const bool claims_address = device.has("cl_khr_pci_bus_info") || device.has_amd_queries();
    if (claims_address && !facts.knows(Key::pci) && !facts.knows(Key::uuid) && !facts.knows(Key::luid))
        return fail(Failure::system, "{}", unidentified_gpu);
    if (device.has_nvidia_queries()) add_nvidia_extension(facts, device);
    if (device.has_amd_queries()) add_amd_extension(facts, device);
    return facts;
}

}  // namespace wg::opencl
