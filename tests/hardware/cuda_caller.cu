// What the library says inside a program that uses the CUDA runtime, beside what that runtime says.
#include <whichgpu/buffer.h>
#include <whichgpu/managed.h>

#include <cuda_runtime.h>
#include <cstdio>

static_assert(WHICHGPU_TOOLKIT_HAS_MANAGED_MEMORY && WHICHGPU_CUDART_VERSION == CUDART_VERSION);

int main() {
    char id[128];
    std::printf("%d\n", whichgpu_get_string("current", "id", id, sizeof id));
    cudaSetDevice(0);
    whichgpu_get_string("current", "id", id, sizeof id);
    std::puts(id);

    size_t free = 0;
    size_t total = 0;
    int64_t available = 0;
    cudaMemGetInfo(&free, &total);
    whichgpu_memory(nullptr, &available, nullptr);
    std::printf("%lld\n", static_cast<long long>(free) - available);

    whichgpu_buffer* buffer = nullptr;
    std::printf("%d\n", whichgpu_buffer_create(nullptr, available, WHICHGPU_BUFFER_DEVICE, &buffer));
    whichgpu_buffer_free(buffer);
    const int status = whichgpu_buffer_create(nullptr, total, WHICHGPU_BUFFER_DEVICE, &buffer);
    std::printf("%d %s\n", status, whichgpu_last_error());

    // Written to one buffer, copied to another, and read back by the CUDA runtime.
    whichgpu_buffer* other = nullptr;
    int number = 42;
    whichgpu_buffer_create(nullptr, sizeof number, WHICHGPU_BUFFER_MANAGED, &buffer);
    whichgpu_buffer_create(nullptr, sizeof number, WHICHGPU_BUFFER_DEVICE, &other);
    whichgpu_buffer_write(buffer, 0, &number, sizeof number);
    whichgpu_buffer_copy(other, 0, buffer, 0, sizeof number);
    number = 0;
    cudaMemcpy(&number, whichgpu_buffer_device(other), sizeof number, cudaMemcpyDeviceToHost);
    std::printf("%d\n", number);
    whichgpu_buffer_free(buffer);
    whichgpu_buffer_free(other);
}
