// Stands in for Vulkan's loader in a cross build, which has no real one. It hands every call to the one
// driver whose manifest VK_DRIVER_FILES names.
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/system.hpp"

namespace {

VkResult find_no_driver() { return VK_ERROR_INCOMPATIBLE_DRIVER; }

PFN_vkGetInstanceProcAddr load_driver() {
    const char* path = std::getenv("VK_DRIVER_FILES");
    const auto manifest = nlohmann::json::parse(std::ifstream(path != nullptr ? path : ""), nullptr, false);
    if (!manifest.is_object()) return nullptr;
    const std::string library = manifest.value("/ICD/library_path"_json_pointer, "");
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        fake::load_function(library, "vk_icdGetInstanceProcAddr"));
}

}  // namespace

FAKE_EXPORT PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const auto find = load_driver();
    return find != nullptr ? find(instance, name) : reinterpret_cast<PFN_vkVoidFunction>(find_no_driver);
}
