// The CUDA driver API: as much of modules, streams and events as an offloading runtime needs to start.
// No kernel runs, and the log tells on which GPU each was launched.
#include "cuda/cuda.hpp"

namespace fake::cuda {
namespace {

int do_nothing(const char* function) {
    return context_call(function, [](const Context&) { return success; });
}

int make_handle(const char* function, void** out) {
    return context_call(function, [&](Context& context) { return put(out, &context); });
}

int refuse(const char* function, Code code) {
    return context_call(function, [&](const Context&) { return code; });
}

}  // namespace

// C callers clean up their own arguments, so these need not name those that they ignore.
#define DOES_NOTHING(function) \
    FAKE_EXPORT int function() { return do_nothing(__func__); }
#define MAKES_HANDLE(function) \
    FAKE_EXPORT int function(void** out) { return make_handle(__func__, out); }
#define REFUSES(function, code) \
    FAKE_EXPORT int function() { return refuse(__func__, code); }

MAKES_HANDLE(cuEventCreate)
MAKES_HANDLE(cuModuleGetFunction)
MAKES_HANDLE(cuModuleLoad)
MAKES_HANDLE(cuModuleLoadData)
MAKES_HANDLE(cuStreamCreate)

DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuEventQuery)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventSynchronize)
DOES_NOTHING(cuLaunchKernel)
DOES_NOTHING(cuLinkAddData)
DOES_NOTHING(cuLinkComplete)
DOES_NOTHING(cuLinkCreate)
DOES_NOTHING(cuLinkDestroy)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuStreamDestroy_v2)
DOES_NOTHING(cuStreamQuery)
DOES_NOTHING(cuStreamSynchronize)
DOES_NOTHING(cuStreamWaitEvent)

REFUSES(cuEventElapsedTime, not_supported)
REFUSES(cuMemAllocHost_v2, not_supported)
REFUSES(cuMemFreeHost, not_supported)
REFUSES(cuMemHostGetDevicePointer_v2, not_supported)
REFUSES(cuMemcpyDtoDAsync_v2, not_supported)
REFUSES(cuMemcpyDtoHAsync_v2, not_supported)
REFUSES(cuMemcpyHtoDAsync_v2, not_supported)
REFUSES(cuModuleGetGlobal_v2, not_found)
REFUSES(cuStreamAddCallback, not_supported)

FAKE_EXPORT int cuFuncGetAttribute(int* out, int attribute) {
    constexpr int most_threads_per_block = 0;
    return context_call(
        __func__, [&](const Context&) { return put(out, attribute == most_threads_per_block ? 1024 : 32); });
}

}  // namespace fake::cuda
