"""A CUDA program for the guard's tests, on the fake driver or a real one. It prints the value of each line that it reads.

Each way of allocating takes bytes, and gives a function that frees them, or None if CUDA is out of memory.
"""

import ctypes
import os
import sys
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

GiB = 1 << 30
cuda = ctypes.CDLL(os.environ.get("OPEN_AS", "libcuda.so.1"))
kept = []


def looked_up(name, version=12000, flags=0):
    """As CUDA's runtime finds a function: through the cuGetProcAddress that cuGetProcAddress gives."""
    found, as_function = c_void_p(), ctypes.CFUNCTYPE(c_int)
    assert cuda.cuGetProcAddress_v2(b"cuGetProcAddress", byref(found), 12000, c_uint64(0), None) == 0
    assert as_function(found.value)(name.encode(), byref(found), version, c_uint64(flags), None) == 0
    return as_function(found.value)


def made(create, destroy, *arguments):
    handle = c_void_p()
    code = create(byref(handle), *arguments)
    assert code in (0, 2), code
    return None if code else lambda: destroy(handle)


def plain(size):
    return made(cuda.cuMemAlloc_v2, cuda.cuMemFree_v2, c_size_t(size))


def by_name(size):
    return made(looked_up("cuMemAlloc"), looked_up("cuMemFree"), c_size_t(size))


def pitched(size):
    return made(
        cuda.cuMemAllocPitch_v2,
        cuda.cuMemFree_v2,
        byref(c_size_t()),
        c_size_t(1 << 20),
        c_size_t(size >> 20),
        4,
    )


def array(size):
    floats, one_channel = 0x20, 1 << 32
    return made(
        cuda.cuArray3DCreate_v2,
        cuda.cuArrayDestroy,
        (c_uint64 * 5)(1024, 1024, size >> 22, floats | one_channel, 0),
    )


def virtual(size, destroy=None):
    pinned_on_the_first_gpu = (c_int * 8)(1, 0, 1, 0)
    return made(
        cuda.cuMemCreate, destroy or cuda.cuMemRelease, c_size_t(size), pinned_on_the_first_gpu, c_uint64(0)
    )


def pooled(size, flags=0):
    free = looked_up("cuMemFreeAsync", flags=flags)
    return made(
        looked_up("cuMemAllocAsync", flags=flags),
        lambda handle: free(handle, None) or cuda.cuCtxSynchronize(),
        c_size_t(size),
        None,
    )


def keep_cached():
    """Has the real driver's pool keep what is freed, as frameworks do."""
    release_threshold = 4
    pool = c_void_p()
    return cuda.cuDeviceGetMemPool(byref(pool), 0) or cuda.cuMemPoolSetAttribute(
        pool, release_threshold, byref(c_size_t(1 << 60))
    )


def per_thread(size):
    return pooled(size, flags=2)


def take(gib, way=plain):
    if free := way(int(gib * GiB)):
        kept.append(free)
    return bool(free)


def free_last():
    return kept.pop()() == 0


def figures():
    """Free and total by cuMemGetInfo, and total by cuDeviceTotalMem, in GiB."""
    sizes = [c_size_t() for _ in range(3)]
    assert cuda.cuMemGetInfo_v2(byref(sizes[0]), byref(sizes[1])) == 0
    assert cuda.cuDeviceTotalMem_v2(byref(sizes[2]), 0) == 0
    return [size.value / GiB for size in sizes]


def fork_idle_child():
    """Returns once the child has run, since until then it holds copies of all that its parent holds."""
    has_run, tells = os.pipe()
    if os.fork() == 0:
        os.write(tells, b"1")
        os.read(os.pipe()[0], 1)
    return os.read(has_run, 1) == b"1"


def start(device=0):
    context = c_void_p()
    assert cuda.cuInit(0) == 0
    return cuda.cuDevicePrimaryCtxRetain(byref(context), device) or cuda.cuCtxSetCurrent(context)


if __name__ == "__main__":
    print(os.getpid(), flush=True)
    for line in sys.stdin:
        print(repr(eval(line)), flush=True)
