"""The keys of a device, for type checkers and editors. scripts/regenerate writes this file."""

from __future__ import annotations

from ._version import Version


class DeviceKeys:
    index: int
    partition: int | None
    partition_group: int | None
    id: str
    name: str | None
    vendor: str | None
    kind: str | None
    uuid: str | None
    parent: str | None
    luid: str | None
    pci: str | None
    pci_id: str | None
    pci_window: int | None
    driver: str | None
    driver_version: str | None
    numa_node: int | None
    cpus: str | None
    link_group: int | None
    render_node: str | None
    drives_display: bool | None
    architecture: str | None
    compute_capability: Version | None
    integrated: bool | None
    visible: bool | None
    usable: bool | None
    suspended: bool | None
    utilization: int | None
    temperature: float | None
    power: float | None
    pcie: PcieKeys
    memory: MemoryKeys
    supports: SupportsKeys
    nvml: NvmlKeys
    cuda: CudaKeys
    hip: HipKeys
    level_zero: LevelZeroKeys
    opencl: OpenclKeys
    vulkan: VulkanKeys


class PcieKeys:
    path: str | None
    width: int | None
    max_width: int | None


class MemoryKeys:
    total: int | None
    reserved: int | None
    used: int | None
    free: int | None
    shared: int | None
    shared_used: int | None
    budget: int | None
    cgroup_room: int | None
    context: int | None
    available: int | None
    limited_by: str | None
    bandwidth: int | None
    granted: int | None


class SupportsKeys:
    fp16: bool | None
    bf16: bool | None
    fp64: bool | None


class NvmlKeys:
    index: int | None
    max_clock: int | None


class CudaKeys:
    index: int | None
    unmasked_index: int | None
    version: Version | None
    global_memory: int | None
    shared_memory_per_block: int | None
    registers_per_block: int | None
    warp_size: int | None
    max_pitch: int | None
    max_threads_per_block: int | None
    max_block_size: tuple[int, int, int] | None
    max_grid_size: tuple[int, int, int] | None
    constant_memory: int | None
    clock_rate: int | None
    texture_alignment: int | None
    overlap: bool | None
    multiprocessors: int | None
    kernel_timeout: bool | None
    can_map_host_memory: bool | None
    l2_cache: int | None
    shared_memory_optin: int | None
    shared_memory_per_sm: int | None
    registers_per_sm: int | None
    max_threads_per_sm: int | None
    max_blocks_per_sm: int | None
    concurrent_kernels: bool | None
    cooperative_launch: bool | None
    unified_addressing: bool | None
    ecc: bool | None
    compute_mode: str | None
    mps: bool | None
    managed_memory: str | None


class HipKeys:
    index: int | None
    unmasked_index: int | None
    global_memory: int | None
    compute_units: int | None
    warp_size: int | None
    shared_memory_per_block: int | None
    max_threads_per_block: int | None
    clock_rate: int | None
    managed_memory: str | None


class LevelZeroKeys:
    index: int | None
    unmasked_index: int | None
    max_allocation: int | None


class OpenclKeys:
    platform: int | None
    platform_name: str | None
    index: int | None
    version: Version | None
    global_memory: int | None
    max_allocation: int | None
    local_memory: int | None
    compute_units: int | None


class VulkanKeys:
    index: int | None
    driver: str | None
    version: Version | None
    device_memory: int | None
    max_allocation: int | None
