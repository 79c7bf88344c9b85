#include "sources/sources.hpp"

#include "base/text.hpp"
#include "inventory/vulkan_masks.hpp"
#include "platform/library.hpp"
#include "platform/process.hpp"
#include "sources/vulkan/manifests.hpp"
#include "sources/vulkan/physical_device.hpp"

namespace wg::vulkan {
namespace {

#define WG_VK_FUNCTION(instance, name) reinterpret_cast<PFN_##name>(find(instance, #name))

// Drivers such as MoltenVK are left out unless the program says that it can live with their gaps.
constexpr const char* portability_extension = "VK_KHR_portability_enumeration";
constexpr VkInstanceCreateFlags list_portability_drivers = 1;

bool knows_version_1_1(PFN_vkGetInstanceProcAddr find) {
    const auto get_version = WG_VK_FUNCTION(nullptr, vkEnumerateInstanceVersion);
    std::uint32_t version = 0;
    return get_version && get_version(&version) == VK_SUCCESS && version >= VK_API_VERSION_1_1;
}

// The instance is never destroyed: its devices are asked again at each refresh.
Result<VkInstance> create_instance(PFN_vkGetInstanceProcAddr find, std::uint32_t api_version) {
    const auto create = WG_VK_FUNCTION(nullptr, vkCreateInstance);
    if (!create) return fail(Failure::system, "Vulkan's loader lacks vkCreateInstance");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "whichgpu",
                                        .apiVersion = api_version};
    VkInstanceCreateInfo options{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .flags = list_portability_drivers,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &portability_extension};
    VkInstance instance = nullptr;
    VkResult result = create(&options, nullptr, &instance);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        options.flags = 0;
        options.enabledExtensionCount = 0;
        result = create(&options, nullptr, &instance);
    }
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return fail(Failure::no_match, "no Vulkan driver starts");
    if (result != VK_SUCCESS) {
        return fail(Failure::system, "vkCreateInstance failed with error {}", static_cast<int>(result));
    }
    return instance;
}

Result<std::vector<PhysicalDevice>> find_devices() {
    const auto loader = platform::Library::load({platform::is_windows ? "vulkan-1.dll" : "libvulkan.so.1"});
    if (!loader) return fail(loader);
    const auto find =
        loader->function<std::remove_pointer_t<PFN_vkGetInstanceProcAddr>>("vkGetInstanceProcAddr");
    if (!find) return fail(Failure::system, "{} lacks vkGetInstanceProcAddr", loader->path());
    const bool has_chains = knows_version_1_1(find);
    const auto instance = create_instance(find, has_chains ? VK_API_VERSION_1_2 : VK_API_VERSION_1_0);
    if (!instance) return fail(instance);
    const auto list_devices = WG_VK_FUNCTION(*instance, vkEnumeratePhysicalDevices);
    const Functions functions{
        WG_VK_FUNCTION(*instance, vkEnumerateDeviceExtensionProperties),
        WG_VK_FUNCTION(*instance, vkGetPhysicalDeviceProperties),
        WG_VK_FUNCTION(*instance, vkGetPhysicalDeviceMemoryProperties),
        WG_VK_FUNCTION(*instance, vkGetPhysicalDeviceFeatures),
        has_chains ? WG_VK_FUNCTION(*instance, vkGetPhysicalDeviceProperties2) : nullptr,
        has_chains ? WG_VK_FUNCTION(*instance, vkGetPhysicalDeviceMemoryProperties2) : nullptr,
        has_chains ? WG_VK_FUNCTION(*instance, vkGetPhysicalDeviceFeatures2) : nullptr,
    };
    if (!list_devices || !functions.list_extensions || !functions.get_properties || !functions.get_memory ||
        !functions.get_features) {
        return fail(Failure::system, "{} lacks functions of Vulkan 1.0", loader->path());
    }
    // The loader fails here for a driver whose hardware is not present, which is no fault.
    const auto handles = list_of<VkPhysicalDevice>([&](auto... list) {
                             return list_devices(*instance, list...);
                         }).value_or(std::vector<VkPhysicalDevice>());
    std::vector<PhysicalDevice> devices;
    devices.reserve(handles.size());
    for (VkPhysicalDevice handle : handles) {
        if (!devices.emplace_back(functions, handle).is_identified())
            return fail(Failure::system, "{}", unidentified_gpu);
    }
    return devices;
}

#undef WG_VK_FUNCTION

// As "DRI_PRIME=1 and VK_LOADER_DEVICE_SELECT=0x10de:0x20b0". Empty if none is set.
std::string describe_masks() {
    std::vector<std::string> settings;
    for (const VulkanVariable& variable : vulkan_variables) {
        const std::string value = platform::get_variable(variable.name).value_or("");
        if (!value.empty()) settings.push_back(wg::format("{}={}", variable.name, value));
    }
    return join(settings, " and ");
}

class VulkanReader : public Reader {
public:
    explicit VulkanReader(Result<std::vector<PhysicalDevice>> devices) : devices_(std::move(devices)) {}

    Response read(const Request& /*request*/) override {
        if (!devices_) return failed_response(devices_.error());
        Response response;
        if (std::string masks = describe_masks(); !masks.empty())
            response.evidence["masks"] = std::move(masks);
        for (const PhysicalDevice& device : *devices_) {
            Observation view = device.observe();
            view.facts.set(Key::vulkan_index, static_cast<std::int64_t>(response.devices.size()));
            response.devices.push_back(std::move(view));
        }
        return response;
    }

private:
    Result<std::vector<PhysicalDevice>> devices_;
};

}  // namespace

std::unique_ptr<Reader> open(const std::string& driver) {
    // Inside the caller the loader cannot be kept to one driver, so the first reader has the devices of all.
    if (driver != whole_vulkan_loader && platform::get_variable("VK_DRIVER_FILES") != driver &&
        driver != list_drivers().front()) {
        return std::make_unique<VulkanReader>(std::vector<PhysicalDevice>());
    }
    return std::make_unique<VulkanReader>(find_devices());
}

// A loader may know of places that we do not.
std::vector<std::string> list_drivers() {
    std::vector<std::string> manifests = find_manifests();
    if (manifests.empty()) manifests.emplace_back();
    if (!describe_masks().empty()) manifests.emplace_back(whole_vulkan_loader);
    return manifests;
}

platform::EnvironmentChanges environment(const std::string& driver, const Request& /*request*/) {
    if (driver == whole_vulkan_loader) return {};
    // Overlays and capture tools have no business in a query, and Mesa's chooser would wait for a display.
    platform::EnvironmentChanges changes{{"VK_LOADER_LAYERS_DISABLE", "~all~"},
                                         {"VK_INSTANCE_LAYERS", std::nullopt},
                                         {"NODEVICE_SELECT", "1"}};
    for (const VulkanVariable& variable : vulkan_variables) changes[variable.name] = std::nullopt;
    if (!driver.empty()) changes["VK_DRIVER_FILES"] = changes["VK_ICD_FILENAMES"] = driver;
    return changes;
}

}  // namespace wg::vulkan
