"""A simulated machine: a description for the fake drivers, a tree for --sysroot, and a clean environment."""

import contextlib
import copy
import functools
import json
import os
import shutil
import signal
import subprocess
import uuid
from collections import namedtuple

import pytest

from . import sysroot, wine
from .cards import GiB, gpu, opencl_platform
from .programs import BUILD, COMMAND, HELPER, IS_EMULATED, IS_WINDOWS, LAUNCHER, launched, run

Call = namedtuple("Call", "pid driver function gpu")

# Nothing else is inherited, so no mask, rank or setting of the person who runs the tests gets in.
_INHERITED = ("PATH", "ASAN_", "UBSAN_", "LSAN_", "TSAN_", "GCOV_", "LLVM_PROFILE", "WINE", "QEMU_")
# These stand where Linux has /sys, and count as drivers only for a test that names them.
_PART_OF_WINDOWS = ("dxgi", "gdi")
_REAL_LIBRARIES = {"nvml": "libnvidia-ml.so.1", "cuda": "libcuda.so.1"}


@functools.cache
def _installed_libraries():
    ldconfig = shutil.which("ldconfig", path="/sbin:/usr/sbin")
    return run(ldconfig, "-p").stdout if ldconfig else ""


def _uuid(prefix, seed):
    return f"{prefix}-{uuid.uuid5(uuid.NAMESPACE_OID, seed)}"


def _completed(device, place):
    """The card with the address and the identifiers that it has in this place on the bus."""
    device = gpu(device) if isinstance(device, str) else copy.deepcopy(device)
    device.setdefault("pci", f"0000:{0x17 + 0x12 * place & 0xFF:02x}:00.0")
    device.setdefault("uuid", _uuid("GPU", str(place)))
    device.setdefault("minor", place)
    for slot, instance in enumerate(device.get("mig") or []):
        if instance:
            instance.setdefault("name", f"{device['name']} MIG {instance['profile']}")
            instance.setdefault("uuid", _uuid("MIG", f"{place}/{slot}"))
            instance.setdefault("gpu_instance", slot + 1)
    return device


class Machine:
    """`nvml` and `cuda` are True, False or "old"; `opencl` adds NVIDIA's ICD; `sysfs=False` shows no device files.

    Each is on by default where there is an NVIDIA card. Further options go into the description.
    """

    def __init__(self, folder, *gpus, nvml=None, cuda=None, opencl=None, sysfs=True, **description):
        self.folder = folder
        self.sysroot = folder / "root"
        self.icd_folder = folder / "icd"
        self.state_folder = folder / "state"
        for each in (
            self.sysroot / "sys/bus/pci/devices",
            self.sysroot / "dev",
            self.icd_folder,
            self.state_folder,
        ):
            each.mkdir(parents=True)
        self.gpus = [_completed(device, place) for place, device in enumerate(gpus)]
        self.description = {
            "driver_version": "580.178.04",
            "cuda_version": 13000,
            "gpus": self.gpus,
            "opencl": {},
            "faults": [],
            "log": str(folder / "calls.log"),
            "ledger": str(folder / "ledger"),
            **description,
        }
        self.env = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)} | {
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "LD_LIBRARY_PATH": str(self.icd_folder),
            "OCL_ICD_VENDORS": str(self.icd_folder),
            "VK_DRIVER_FILES": str(folder / "no-vulkan-driver.json"),
            "WHICHGPU_FAKE_MACHINE": str(folder / "machine.json"),
            "WHICHGPU_STATE_DIR": str(self.state_folder),
            "WHICHGPU_SYSROOT": str(self.sysroot),
        }
        self._processes = []
        self._fakes = []
        self._prepare_other_system()
        self.set_host_memory(total=256 * GiB, available=200 * GiB)
        self._install_nvidia({"nvml": nvml, "cuda": cuda}, opencl, sysfs)
        self.save()

    def _prepare_other_system(self):
        if LAUNCHER:
            self.use_fake("vulkan-loader")
        if IS_WINDOWS:
            self.env |= wine.ENVIRONMENT
            self.use_fake("dxgi")
            self.use_fake("gdi")
        if IS_EMULATED:
            self.env["WHICHGPU_HELPER"] = str(HELPER)

    def _install_nvidia(self, libraries, opencl, sysfs):
        driven = [device for device in self.gpus if device.get("driver") == "nvidia"]
        for name, variant in libraries.items():
            if variant or (variant is None and driven):
                self.use_fake(f"{name}-{variant}" if isinstance(variant, str) else name)
            elif _REAL_LIBRARIES[name] in _installed_libraries():
                pytest.skip(f"this test needs a system without {_REAL_LIBRARIES[name]}")
        if opencl or (opencl is None and driven):
            self.add_icd(
                "nvidia", opencl_platform("NVIDIA CUDA", driven, "NVIDIA Corporation", "OpenCL 3.0 CUDA")
            )
        if sysfs and IS_WINDOWS:
            wine.show_to_dxgi(self.gpus)
            return
        if sysfs:
            for device in self.gpus:
                sysroot.write_pci_device(self.sysroot, device)
        if sysfs and driven:
            sysroot.write_nvidia_driver(self.sysroot, self.description["driver_version"], driven)

    # Shaping the machine

    def save(self):
        """Publishes changes to `description` and `gpus`. Drivers that are already loaded see them too."""
        draft = self.folder / "machine.draft"
        draft.write_text(json.dumps(self.description), encoding="utf-8")
        draft.replace(self.env["WHICHGPU_FAKE_MACHINE"])

    def set_used(self, place, size):
        self.gpus[place]["memory"]["used"] = size
        self.save()

    def set_host_memory(self, total, available, free=None):
        sysroot.write_meminfo(self.sysroot, total, available, available // 2 if free is None else free)

    def write(self, files):
        """Adds files to the tree: write({"sys/fs/cgroup/memory.max": 1024})."""
        if any(not name.startswith(("sys/fs/cgroup", "proc/self", "proc/sys")) for name in files):
            sysroot.need_linux()
        sysroot.write_files(self.sysroot, files)

    def use_fake(self, name):
        """Puts the library in the build's fakes/<name> on the loader's path."""
        folder = BUILD / "fakes" / name
        assert folder.is_dir(), f"{folder} is missing: build the target `fakes`"
        self.env["LD_LIBRARY_PATH"] += f":{folder}"
        self._fakes.append(folder)

    def add_icd(self, name, *platforms, icd2=False):
        """Installs an OpenCL driver of its own, which faults and the log know as `name`."""
        built = next((BUILD / "fakes/opencl").glob("*.dll"), BUILD / "fakes/opencl/libfake-opencl.so.1")
        library = self.icd_folder / (name + "".join(built.suffixes))
        shutil.copyfile(built, library)
        (self.icd_folder / f"{name}.icd").write_text(f"{library}\n", encoding="utf-8")
        self.description["opencl"][name] = {"platforms": platforms, "icd2": icd2}
        self.save()
        return library

    def fault(self, call, action, **details):
        """fault("cuInit", "crash"), or fault("nvmlInit_v2", 18) to fail with that code."""
        what = {"action": "fail", "code": action} if isinstance(action, int) else {"action": action}
        self.description["faults"].append({"call": call, **what, **details})
        self.save()

    # Running programs on it

    def environment(self, changes=None):
        """A change to None removes the variable."""
        variables = {
            name: str(value) for name, value in (self.env | (changes or {})).items() if value is not None
        }
        if not IS_WINDOWS:
            return variables
        wine.install(self._fakes, self.folder)
        # Wine keeps Vulkan's variables from its programs, unless they have its prefix.
        return {f"WINE{name}" if name.startswith("VK_") else name: value for name, value in variables.items()}

    def execute(self, *command, env=None, **options):
        return run(*command, env=self.environment(env), **options)

    def run(self, *arguments, **options):
        """Runs whichgpu."""
        return self.execute(COMMAND, *arguments, **options)

    def get(self, *arguments, **options):
        """What a successful `whichgpu get` prints."""
        return self.run("get", *arguments, **options).ok().stdout.strip()

    def start(self, *command, env=None, **options):
        """Starts a program with pipes for its streams. It and its children are killed when the test ends."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            launched(command),
            env=self.environment(env),
            encoding="utf-8",
            start_new_session=True,
            **(streams | options),
        )
        self._processes.append(process)
        return process

    def stop_processes(self):
        for process in self._processes:
            with process, contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    # What the drivers saw

    def calls(self, driver=None):
        log = self.folder / "calls.log"
        rows = [line.split() for line in log.read_text(encoding="utf-8").splitlines()] if log.exists() else []
        return [
            Call(int(pid), name, call, int(place))
            for pid, name, call, place in rows
            if name == driver or (driver is None and name not in _PART_OF_WINDOWS)
        ]

    def called(self, driver=None):
        """The names of the functions that were called, and "load" if a library was loaded."""
        return {call.function for call in self.calls(driver)}

    def forget_calls(self):
        (self.folder / "calls.log").unlink(missing_ok=True)
