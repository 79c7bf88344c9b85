// One program for GPUs with and without managed memory. Any C++ compiler builds it, and nvcc adds the kernel.
//
//     nvcc -x cu managed_or_explicit.cpp $(pkg-config --cflags --libs whichgpu) && ./a.out [managed|explicit]
#include <whichgpu/managed.h>

#include <iostream>
#include <numeric>
#include <string>
#include <whichgpu/buffer.hpp>

using whichgpu::BufferKind;

#ifdef __CUDACC__
__global__ void square(int* numbers) { numbers[threadIdx.x] *= numbers[threadIdx.x]; }
#endif

int main(int argc, char** argv) try {
    int level = 0;
    char reason[256];
    if (whichgpu_managed_memory_reason(nullptr, &level, reason, sizeof reason) != WHICHGPU_OK) {
        std::cerr << whichgpu_last_error() << '\n';
        return 1;
    }
    std::cout << "toolkit: " << (WHICHGPU_TOOLKIT_HAS_MANAGED_MEMORY ? "has managed memory" : "none") << '\n'
              << "device: " << reason << '\n';

    const std::string forced = argc > 1 ? argv[1] : "";
    BufferKind kind = BufferKind::automatic;
    if (forced == "managed") kind = BufferKind::managed;
    if (forced == "explicit") kind = BufferKind::explicit_copy;

    whichgpu::Buffer<int> numbers(100, kind);
    std::iota(numbers.begin(), numbers.end(), 1);
    numbers.to_device();
#ifdef __CUDACC__
    cudaSetDevice(numbers.cuda_index());
    square<<<1, numbers.size()>>>(numbers.device());
#endif
    numbers.to_host();

    std::cout << "buffer: " << (numbers.kind() == BufferKind::managed ? "managed" : "explicit") << '\n'
              << "sum: " << std::accumulate(numbers.begin(), numbers.end(), 0) << '\n';
    return 0;
} catch (const whichgpu::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
