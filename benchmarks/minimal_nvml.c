/* The floor for any question about free memory: start NVML, ask, and exit without shutting it down. */
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void* nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (!nvml) return 1;
    int (*init)(void) = dlsym(nvml, "nvmlInit_v2");
    int (*handle)(unsigned, void**) = dlsym(nvml, "nvmlDeviceGetHandleByIndex_v2");
    int (*memory)(void*, unsigned long long*) = dlsym(nvml, "nvmlDeviceGetMemoryInfo");
    void* gpu;
    unsigned long long total_free_used[3];
    if (init() != 0 || handle(0, &gpu) != 0 || memory(gpu, total_free_used) != 0) return 1;
    printf("%llu\n", total_free_used[1]);
    return 0;
}
