#include "platform/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "base/text.hpp"

namespace wg::platform {

Result<Library> Library::load(std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
        if (void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return Library(handle);
        const std::string_view reason = ::dlerror();
        // The message starts with the file that is missing, which may be one that this library needs.
        const bool is_missing = reason.starts_with(name + ": cannot open shared object file");
        if (!is_missing) return fail(Failure::system, "{} does not load: {}", name, reason);
    }
    return fail(Failure::no_match, "{} is not installed", *names.begin());
}

std::optional<Library> Library::already_loaded(const std::string& name) {
    if (void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return Library(handle);
    ::dlerror();  // or the program's own next dlerror would show ours
    return std::nullopt;
}

void* Library::symbol(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (!address) ::dlerror();
    return address;
}

std::string Library::path() const {
    link_map* module = nullptr;
    return ::dlinfo(handle_, RTLD_DI_LINKMAP, &module) == 0 ? module->l_name : "";
}

}  // namespace wg::platform
