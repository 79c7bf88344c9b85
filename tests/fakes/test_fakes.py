"""The fakes behave as the real drivers were seen to, since every other test leans on that."""

import signal
import sys

import pytest
from support import MiB, gpu, mig, opencl_cpu, opencl_platform

PRELUDE = """
import os
from ctypes import *
cuda, nvml = CDLL("libcuda.so.1"), CDLL("libnvidia-ml.so.1")
def out(kind, function, *after, before=()):
    value = kind()
    assert function(*before, byref(value), *after) == 0
    return getattr(value, "value", value)
def names():
    return [out(c_char * 96, cuda.cuDeviceGetName, 96, i).decode() for i in range(out(c_int, cuda.cuDeviceGetCount))]
def handle(index):
    nvml.nvmlInit_v2()
    return c_void_p(out(c_void_p, nvml.nvmlDeviceGetHandleByIndex_v2, before=[index]))
def free_mib():
    return out(c_uint64 * 3, nvml.nvmlDeviceGetMemoryInfo, before=[handle(0)])[1] >> 20
"""


def python(box, code, **env):
    return box.execute(sys.executable, "-S", "-c", PRELUDE + code, env=env)


@pytest.mark.parametrize(
    ("mask", "result"),
    [("0abc", 0), ("0,1,0", 0), ("4294967296", 0), ("{U},0", 0), ("", 100), (" {U}", 100), ("0, 0", 101)],
)
def test_cuda_reads_odd_masks_as_the_real_driver_does(machine, mask, result):
    box = machine("H100")
    seen = python(box, "print(cuda.cuInit(0))", CUDA_VISIBLE_DEVICES=mask.format(U=box.gpus[0]["uuid"]))
    assert seen.lines == [str(result)]


def test_cuda_counts_the_fastest_first_unless_told_otherwise(machine):
    box = machine("K40", "TITAN X")
    code = "cuda.cuInit(0); print(names()[0])"
    assert python(box, code).lines == ["GeForce GTX TITAN X"]
    assert python(box, code, CUDA_DEVICE_ORDER="PCI_BUS_ID").lines == ["Tesla K40c"]


def test_a_child_forked_after_cuda_started_cannot_use_it(machine):
    assert python(
        machine("H100"), "cuda.cuInit(0); os.wait() if os.fork() else print(cuda.cuInit(0))"
    ).lines == ["3"]


def test_an_h100_gives_the_measured_figures_and_gets_its_memory_back(machine):
    box = machine("H100")
    code = """
cuda.cuInit(0)
cuda.cuCtxSetCurrent(c_void_p(out(c_void_p, cuda.cuDevicePrimaryCtxRetain, 0)))
print(free_mib(), *[cuda.cuMemAlloc_v2(byref(c_void_p()), c_size_t(n << 20)) for n in (80552, 80550)], free_mib())
"""
    assert python(box, code).lines == ["80552 2 0 2"]
    box.set_used(0, 79 * MiB)
    assert python(box, "print(free_mib())").lines == ["81000"]


def test_mig_slots_have_holes_and_cuda_shows_the_instances(machine):
    box = machine(gpu("A100", mig=[mig(), None, mig("3g.40gb")]))
    code = (
        "print([nvml.nvmlDeviceGetMigDeviceHandleByIndex(handle(0), i, byref(c_void_p())) for i in range(3)])"
    )
    assert python(box, code).lines == ["[0, 6, 0]"]
    seen = python(box, "cuda.cuInit(0); print(*names())", CUDA_VISIBLE_DEVICES=box.gpus[0]["mig"][2]["uuid"])
    assert seen.lines == ["NVIDIA A100-SXM4-80GB MIG 3g.40gb"]


def test_old_drivers_lack_the_newer_functions(machine):
    code = "print(hasattr(nvml, 'nvmlDeviceGetMemoryInfo_v2'), hasattr(cuda, 'cuDeviceGetUuid_v2'))"
    assert python(machine("K40"), code).lines == ["True True"]
    assert python(machine("K40", nvml="old", cuda="old"), code).lines == ["False False"]


@pytest.mark.parametrize(
    ("action", "status", "lines"),
    [(34, 0, ["34"]), ("print", 0, ["noise from a driver", "0"]), ("crash", -signal.SIGSEGV, [])],
)
def test_a_call_suffers_its_fault_and_is_logged(machine, action, status, lines):
    box = machine("H100")
    box.fault("cuInit", action)
    seen = python(box, "print(cuda.cuInit(0))")
    assert (seen.status, seen.lines) == (status, lines)
    assert box.called("cuda") == {"load", "cuInit"}


def test_each_icd_plays_its_own_part(machine):
    box = machine("H100")
    pocl = box.add_icd("pocl", opencl_platform("Portable Computing Language", [opencl_cpu()]))
    broken = box.add_icd("broken")
    box.fault("load", "abort", driver="broken")
    code = f"""
find = CDLL("{pocl}").clGetExtensionFunctionAddress
find.restype = c_void_p
def function(name):
    return cast(find(name), CFUNCTYPE(c_int))
platform = c_void_p(out(c_void_p, function(b"clIcdGetPlatformIDsKHR"), None, before=[1]))
print(out(c_char * 96, function(b"clGetPlatformInfo"), None, before=[platform, 0x902, 96]).decode(), flush=True)
CDLL("{broken}")
"""
    seen = python(box, code)
    assert (seen.status, seen.lines) == (-signal.SIGABRT, ["Portable Computing Language"])
