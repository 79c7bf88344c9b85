// Prints what the CUDA runtime says of its first device, under our keys.
#include <cstdio>

static int attribute(cudaDeviceAttr which) {
    int value = -1;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

static const char* truth(int value) { return value ? "true" : "false"; }

int main() {
    cudaDeviceProp p;
    if (cudaGetDeviceProperties(&p, 0) != cudaSuccess) return 1;
    const char* modes[] = {"default", "", "prohibited", "exclusive_process"};
    const char* managed = !p.managedMemory ? "none" : p.concurrentManagedAccess ? "full" : "limited";
    std::printf("name=%s\ncompute_capability=%d.%d\n", p.name, p.major, p.minor);
    std::printf("integrated=%s\n", truth(p.integrated));
    std::printf("cuda.global_memory=%zu\n", p.totalGlobalMem);
    std::printf("cuda.shared_memory_per_block=%zu\n", p.sharedMemPerBlock);
    std::printf("cuda.registers_per_block=%d\n", p.regsPerBlock);
    std::printf("cuda.warp_size=%d\n", p.warpSize);
    std::printf("cuda.max_pitch=%zu\n", p.memPitch);
    std::printf("cuda.max_threads_per_block=%d\n", p.maxThreadsPerBlock);
    std::printf("cuda.max_block_size=%d %d %d\n", p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
    std::printf("cuda.max_grid_size=%d %d %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    std::printf("cuda.constant_memory=%zu\n", p.totalConstMem);
    std::printf("cuda.texture_alignment=%zu\n", p.textureAlignment);
    std::printf("cuda.multiprocessors=%d\n", p.multiProcessorCount);
    std::printf("cuda.can_map_host_memory=%s\n", truth(p.canMapHostMemory));
    std::printf("cuda.l2_cache=%d\n", p.l2CacheSize);
    std::printf("cuda.shared_memory_optin=%zu\n", p.sharedMemPerBlockOptin);
    std::printf("cuda.shared_memory_per_sm=%zu\n", p.sharedMemPerMultiprocessor);
    std::printf("cuda.registers_per_sm=%d\n", p.regsPerMultiprocessor);
    std::printf("cuda.max_threads_per_sm=%d\n", p.maxThreadsPerMultiProcessor);
    std::printf("cuda.max_blocks_per_sm=%d\n", p.maxBlocksPerMultiProcessor);
    std::printf("cuda.concurrent_kernels=%s\n", truth(p.concurrentKernels));
    std::printf("cuda.cooperative_launch=%s\n", truth(p.cooperativeLaunch));
    std::printf("cuda.unified_addressing=%s\n", truth(p.unifiedAddressing));
    std::printf("cuda.ecc=%s\n", truth(p.ECCEnabled));
    std::printf("cuda.managed_memory=%s\n", managed);
    // CUDA 13 has dropped these from the struct.
    std::printf("cuda.clock_rate=%d\n", attribute(cudaDevAttrClockRate));
    std::printf("cuda.overlap=%s\n", truth(attribute(cudaDevAttrGpuOverlap)));
    std::printf("cuda.kernel_timeout=%s\n", truth(attribute(cudaDevAttrKernelExecTimeout)));
    std::printf("cuda.compute_mode=%s\n", modes[attribute(cudaDevAttrComputeMode)]);
}
