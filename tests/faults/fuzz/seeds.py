"""Makes the fuzzer's work folder from the simulated machines and the reports' fixtures: seeds.py NEW_FOLDER."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
from support import ROOT, GiB, Machine, sysroot, vendors
from support.fleet import FLEET
from support.outputs import STORED
from support.pastes import PASTES, TABLE, notebook, prefixed

WORK = Path(sys.argv[1])


def add(target, *seeds):
    folder = WORK / "seeds" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / str(len(list(folder.iterdir())))).write_text(seed, encoding="utf-8")


def from_reports():
    add("report-pastes", *PASTES.values(), notebook(TABLE), prefixed(TABLE, "a: ") + prefixed(TABLE, "b: "))
    for path in sorted((ROOT / "tests/fixtures/reports").iterdir()):
        if path.suffix != ".md":
            add(
                "report-" + path.name.removesuffix(".txt").replace(".", "-"), path.read_text(encoding="utf-8")
            )


def add_recording(text):
    """Also torn by srun; and without its sums, which no changed line would match, one source at a time."""
    add("recording", text)
    add("recording", "".join(f" 1: {piece}\n" for piece in re.findall(r".{1,150}", text)))
    first, *lines, _ = re.sub(r',"sum":"[^"]*"', "", text).splitlines()
    prefix = first[: first.index(',"recording"')]
    for part in re.split(r'\n(?=.*"source":)', "\n".join(lines)):
        add("recording", f'{first}\n{part}\n{prefix},"end":{len(part.splitlines()) + 1}}}\n')


def from_machine(number, box):
    choice = chr(number)
    devices = box.run("show", "--json", "--all").ok().json["devices"]
    for device in devices + [part for gpu in devices for part in gpu["partitions"]]:
        names = (
            device["id"],
            device["name"],
            device["pci"] or "",
            device["index"],
            "1.0",
            "cuda:0",
            "opencl:0:1",
        )
        add("spelling", *(f"{choice}{name}" for name in names))
        masks = ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")
        add("masks", *(f"{choice}{mask}={device['id']},1" for mask in masks))
    add("masks", f"{choice}ZE_AFFINITY_MASK=0.1,1\nZE_FLAT_DEVICE_HIERARCHY=COMPOSITE")
    add(
        "masks",
        f"{choice}CUDA_DEVICE_ORDER=PCI_BUS_ID\nNVIDIA_VISIBLE_DEVICES=all\nHSA_OVERRIDE_GFX_VERSION=10.3.0",
    )
    recording = box.run("record").ok().stdout
    add_recording(recording)
    with (WORK / "fleet").open("a", encoding="utf-8") as fleet:
        fleet.write(recording)


def from_tree():
    sensors = {
        "gpu_busy_percent": 3,
        "hwmon/hwmon0/temp1_input": 41000,
        "hwmon/hwmon0/power1_average": 90000000,
    }
    card = vendors.amd("MI300X", partitions=2, unique_id="11112222aaaabbbb", sysfs=sensors)
    box = vendors.install_amd(Machine(WORK / "tree", "H100", card | {"kfd_processes": [{4121: GiB}]}))
    box.write(
        {
            "proc/4121/fdinfo/5": f"drm-pdev: {box.gpus[1]['pci']}\ndrm-client-id: 4\ndrm-memory-vram: 512 MiB",
            "proc/acpi/bbswitch": "0000:01:00.0 OFF",
            "proc/self/cgroup": "0::/job",
            "proc/self/mountinfo": "30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw",
            "proc/sys/kernel/hostname": "node7",
            "sys/fs/cgroup/job/memory.max": 8 * GiB,
            "sys/fs/cgroup/job/memory.current": 2 * GiB,
            "sys/fs/cgroup/job/memory.stat": f"anon 1024\ninactive_file {GiB}",
        }
    )
    add("tree-cgroup", "proc/self/cgroup\n4:cpu,memory:/job/step")
    names = [str(path.relative_to(box.sysroot)) for path in box.sysroot.rglob("*") if path.is_file()]
    (WORK / "tree-files").write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
    groups = {"kfd": "kfd", "fdinfo": "fdinfo", "cgroup|mountinfo|meminfo": "cgroup", "": "sysfs"}
    for name in names:
        group = next(group for pattern, group in groups.items() if re.search(pattern, name))
        add(f"tree-{group}", f"{name}\n{(box.sysroot / name).read_text(encoding='utf-8')}")


def from_environment():
    site = "lib/python3.12/site-packages"
    files = {
        "pyvenv.cfg": "home = /nowhere/bin\ninclude-system-site-packages = true\nuv = 0.9.0",
        f"{site}/cupy/__init__.py": "",
        f"{site}/cupy/cuda/cub.abi3.so": "",
        f"{site}/cupy_cuda12x-1.dist-info/RECORD": "cupy/__init__.py,,",
        f"{site}/cupy_cuda13x-1.dist-info/RECORD": "cupy/__init__.py,,",
    }
    sysroot.write_files(WORK / "environment", files)
    (WORK / "environment-files").write_text("".join(f"{name}\n" for name in files), encoding="utf-8")
    add("environment", *(f"{name}\n{text}" for name, text in files.items()))


def from_small_formats():
    add("binary")  # the fuzzer builds these itself
    add("options", "memory.free", "Global memory size", "nvml,level-zero", "2.5", "1")
    add("size", "768MB", "1.5 GiB", "2097152")
    add("expression", "compute_capability >= 8.0 and not (memory.total < 40GiB or name == 'k40')")
    add("expression", "memory.free > memory.used", "integrated or temperature <= 80.5")
    add("ledger", *(path.read_text(encoding="utf-8") for path in STORED.glob("ledger-*")))
    add("protocol", "whichgpu-helper 2 0.2.0", "power processes only=0000:17:00.0,0000:29:00.0\t/root")
    add("protocol", "changes 0 memory.used 512 0 memory.free 1024\n")
    add("catalogue", "# PCI\n10de  NVIDIA\n\t2000  One\n\t\t10de 0001  A board\n1a03  ASPEED\n\t2000  Two\n")
    add("manifests", "*radv*,lvp_icd.json\nlibnvidia-opencl.so.1\n")
    (WORK / "manifests").mkdir()
    (WORK / "manifests/radv_icd.json").touch()
    box = Machine(WORK / "measured", "H100", opencl=False)
    box.run("measure", env={"XDG_CACHE_HOME": WORK / "cache"}).ok()
    add("costs", (WORK / "cache/whichgpu/contexts.json").read_text(encoding="utf-8"))


WORK.mkdir(parents=True)
from_reports()
for number, (name, make) in enumerate(FLEET.items()):
    from_machine(number, make(WORK / name))
from_tree()
from_environment()
from_small_formats()
