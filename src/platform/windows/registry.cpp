#include "platform/adapters.hpp"
#include "platform/library.hpp"
#include "platform/windows/system.hpp"

// It needs <windows.h> before it.
#include <cfgmgr32.h>

// Khronos's loaders look in the keys of the devices that are present, and then in a list of their own.
namespace wg::platform {
namespace {

struct KeyCloser {
    void operator()(HKEY key) const { ::RegCloseKey(key); }
};
using RegistryKey = std::unique_ptr<std::remove_pointer_t<HKEY>, KeyCloser>;

constexpr const wchar_t* device_classes[] = {
    L"{4d36e968-e325-11ce-bfc1-08002be10318}",  // display adapters
    L"{5c4c3332-344d-483c-8739-259e934c9cc8}",  // the software components of their drivers
};

// Each ends with a NUL.
std::vector<std::wstring> texts_in(const std::wstring& block) {
    std::vector<std::wstring> texts;
    for (std::size_t at = 0; at < block.size() && block[at] != L'\0'; at += texts.back().size() + 1) {
        texts.emplace_back(&block[at]);
    }
    return texts;
}

// A value that holds one text or several.
std::vector<std::wstring> texts_of_value(HKEY key, const wchar_t* name) {
    constexpr DWORD types = RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ;
    DWORD bytes = 0;
    if (::RegGetValueW(key, nullptr, name, types, nullptr, nullptr, &bytes) != ERROR_SUCCESS) return {};
    std::wstring block(bytes / sizeof(wchar_t) + 1, L'\0');
    if (::RegGetValueW(key, nullptr, name, types, nullptr, block.data(), &bytes) != ERROR_SUCCESS) return {};
    return texts_in(block);
}

#define WG_CM_FUNCTION(name) manager.function<decltype(::name)>(#name)

std::vector<RegistryKey> keys_of_devices(const Library& manager, const wchar_t* device_class) {
    auto* get_size = WG_CM_FUNCTION(CM_Get_Device_ID_List_SizeW);
    auto* get_list = WG_CM_FUNCTION(CM_Get_Device_ID_ListW);
    auto* locate = WG_CM_FUNCTION(CM_Locate_DevNodeW);
    auto* open = WG_CM_FUNCTION(CM_Open_DevNode_Key);
    if (!get_size || !get_list || !locate || !open) return {};
    constexpr ULONG filter = CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT;
    ULONG size = 0;
    if (get_size(&size, device_class, filter) != CR_SUCCESS) return {};
    std::wstring ids(size, L'\0');
    if (get_list(device_class, ids.data(), size, filter) != CR_SUCCESS) return {};
    std::vector<RegistryKey> keys;
    for (std::wstring& id : texts_in(ids)) {
        DEVINST device = 0;
        HKEY key = nullptr;
        if (locate(&device, id.data(), CM_LOCATE_DEVNODE_NORMAL) == CR_SUCCESS &&
            open(device, KEY_QUERY_VALUE, 0, RegDisposition_OpenExisting, &key, CM_REGISTRY_SOFTWARE) ==
                CR_SUCCESS) {
            keys.emplace_back(key);
        }
    }
    return keys;
}

#undef WG_CM_FUNCTION

void add_drivers_of_devices(std::vector<std::string>& drivers, const wchar_t* value) {
    // Linking to it would make every start of the program pay for it.
    const auto manager = Library::load({"cfgmgr32.dll"});
    if (!manager) return;
    for (const wchar_t* device_class : device_classes) {
        for (const RegistryKey& key : keys_of_devices(*manager, device_class)) {
            for (const std::wstring& path : texts_of_value(key.get(), value)) drivers.push_back(narrow(path));
        }
    }
}

// A value's name is the driver's path, and any number but 0 switches it off.
void add_listed_drivers(std::vector<std::string>& drivers, const wchar_t* list) {
    HKEY key = nullptr;
    if (::RegOpenKeyExW(HKEY_LOCAL_MACHINE, list, 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS) return;
    const RegistryKey owner(key);
    constexpr DWORD longest_name = 16384;
    std::wstring name(longest_name, L'\0');
    for (DWORD index = 0;; ++index) {
        DWORD length = longest_name;
        DWORD type = 0;
        DWORD is_off = 0;
        DWORD size = sizeof is_off;
        const LSTATUS status = ::RegEnumValueW(key, index, name.data(), &length, nullptr, &type,
                                               reinterpret_cast<BYTE*>(&is_off), &size);
        if (status == ERROR_MORE_DATA) continue;
        if (status != ERROR_SUCCESS) return;
        if (type == REG_DWORD && is_off == 0) drivers.push_back(narrow({name.data(), length}));
    }
}

bool is_elevated() {
    HANDLE token = nullptr;
    if (!::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token)) return true;
    const Handle owner = own(token);
    TOKEN_ELEVATION elevation{};
    DWORD size = 0;
    return !::GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size) ||
           elevation.TokenIsElevated != 0;
}

}  // namespace

std::vector<std::string> registered_opencl_drivers() {
    std::vector<std::string> libraries;
    add_drivers_of_devices(libraries, L"OpenCLDriverName");
    add_listed_drivers(libraries, LR"(SOFTWARE\Khronos\OpenCL\Vendors)");
    return libraries;
}

std::vector<std::string> registered_vulkan_drivers() {
    // An administrator's loader ignores the variable that would keep it to one of them.
    if (is_elevated()) return {};
    std::vector<std::string> manifests;
    add_drivers_of_devices(manifests, L"VulkanDriverName");
    add_listed_drivers(manifests, LR"(SOFTWARE\Khronos\Vulkan\Drivers)");
    return manifests;
}

}  // namespace wg::platform
