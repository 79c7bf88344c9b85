#include "caller/current.hpp"

#include "inventory/merge.hpp"
#include "sources/cuda/properties.hpp"

namespace wg {
namespace {

// Before cuInit every call below fails, and starts nothing.
std::optional<cuda::Api> loaded_cuda() {
    const auto library = platform::Library::already_loaded(cuda::library_name);
    return library ? std::optional(cuda::Api{*library}) : std::nullopt;
}

}  // namespace

Result<CurrentDevice> current_device() {
    const auto api = loaded_cuda();
    cuda::Handle device = 0;
    if (!api || api->context_device(&device) != cuda::success) {
        return fail(Failure::no_match, "this thread uses no GPU");
    }
    return CurrentDevice{"CUDA", cuda::read_identity(*api, device)};
}

bool holds_context(const Device& device) {
    if (const auto current = current_device(); current && is_same_device(current->identity, device.facts))
        return true;
    const auto api = loaded_cuda();
    int count = 0;
    if (!api || api->count(&count) != cuda::success) return false;
    for (int index = 0; index < count; ++index) {
        cuda::Handle handle = 0;
        unsigned flags = 0;
        int is_active = 0;
        if (api->device(&handle, index) == cuda::success &&
            api->primary_context_state(handle, &flags, &is_active) == cuda::success && is_active != 0 &&
            is_same_device(cuda::read_identity(*api, handle), device.facts)) {
            return true;
        }
    }
    return false;
}

}  // namespace wg
