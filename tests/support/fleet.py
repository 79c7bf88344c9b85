"""One machine of each vendor with every driver that it can have, for tests that must reach all the code."""

from . import vendors
from .cards import GiB, gpu, mig, opencl_cpu, opencl_platform
from .machine import Machine
from .vendors import add_vulkan_driver, amd, heap, intel


def _add_vulkan(box, driver_id):
    cards = [card | {"heaps": [heap(card["memory"]["total"], budget=4 * GiB)]} for card in box.gpus]
    add_vulkan_driver(box, "vulkan", driver_id, *(card | {"max_allocation": 2 * GiB} for card in cards))


def _add_opencl(box, name, extensions):
    cards = [card | {"extensions": extensions, "board_name": card["name"]} for card in box.gpus]
    box.add_icd("opencl", opencl_platform(name, cards))


def _add_client(box, pid, region):
    lines = [f"drm-pdev: {box.gpus[0]['pci']}", "drm-client-id: 4", f"drm-resident-{region}: 512 MiB"]
    box.write({f"proc/{pid}/fdinfo/5": "\n".join(lines)})


def nvidia_server(folder):
    job = [{"pid": 4121, "memory": 29 * GiB}]
    instances = [mig(used=GiB, processes=[{"pid": 4122, "memory": GiB}]), None, mig("3g.40gb")]
    box = Machine(folder, gpu("H100", used=30 * GiB, processes=job), gpu("A100", mig=instances))
    box.add_icd("pocl", opencl_platform("Portable Computing Language", [opencl_cpu()]))
    _add_vulkan(box, vendors.NVIDIA_VULKAN)
    return box


def nvidia_old(folder):
    cards = gpu("K40", used=GiB, processes=[{"pid": 4121, "memory": GiB}]), "TITAN X"
    return Machine(folder, *cards, nvml="old", cuda="old", opencl=False)


def amd_server(folder):
    first = amd("MI210", used=3 * GiB, unique_id="11112222aaaabbbb", kfd_processes=[{4121: 2 * GiB}])
    box = vendors.install_hip(vendors.install_amd(Machine(folder, first, amd("R9700"))))
    _add_opencl(box, "AMD Accelerated Parallel Processing", "cl_amd_device_attribute_query")
    _add_vulkan(box, vendors.RADV)
    _add_client(box, 4121, "vram")
    return box


def intel_server(folder):
    box = vendors.install_intel(Machine(folder, intel("Max 1550", used=2 * GiB, tiles=2), intel("B580")))
    vendors.install_level_zero(box)
    _add_opencl(box, "Intel(R) OpenCL Graphics", "cl_khr_pci_bus_info")
    _add_vulkan(box, vendors.ANV)
    return box


def intel_old(folder):
    box = vendors.install_intel(Machine(folder, intel("Iris Xe"), intel("A770")))
    return vendors.install_level_zero(box, old=True)


FLEET = {make.__name__: make for make in (nvidia_server, nvidia_old, amd_server, intel_server, intel_old)}
