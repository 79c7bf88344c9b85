"""`whichgpu doctor`: one cause for each fault, live and from a recording."""

import grp
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from support import BUILD, COMMAND, LIBRARY, GiB, Machine, gpu, opencl_cpu, opencl_platform
from support.doctor import cause, findings, summary
from support.toolkit import toolkit_library

RADEON = {"name": "Radeon", "vendor_id": 0x1002, "device_id": 0x744C, "class": 0x030000, "driver": "amdgpu"}
RADEON["sysfs"] = {"drm/renderD128/dev": "226:128"}


def installed_as(folder, fake, name, release):
    """A fake library behind a link, as driver packages install theirs."""
    folder.mkdir(parents=True)
    shutil.copyfile(BUILD / "fakes" / fake / f"{name}.so.1", folder / f"{name}.so.{release}")
    (folder / f"{name}.so.1").symlink_to(f"{name}.so.{release}")
    return folder


def in_front(box, folder):
    return {"LD_LIBRARY_PATH": f"{folder}:{box.env['LD_LIBRARY_PATH']}"}


def test_a_healthy_machine_has_no_findings_and_gets_no_context(machine):
    box = machine("H100", "H100")
    assert findings(box) == []
    assert box.run("doctor").ok().lines[-1] == "Nothing is broken."
    assert not box.called() & {"cuDevicePrimaryCtxRetain", "cuCtxCreate_v2", "clCreateContext"}


def test_no_gpu_is_no_error(machine):
    cause(machine(), "note no-gpu")
    cause(machine(nvml=True, cuda=True), "note no-gpu")


@pytest.mark.parametrize(
    ("driver", "code", "word"),
    [
        (None, "no-driver", "modprobe nvidia"),
        ("nouveau", "nouveau", "blacklist"),
        ("vfio-pci", "vfio", "0000:17:00.0"),
    ],
)
def test_the_kernel_driver_is_the_cause_and_the_libraries_are_not(machine, driver, code, word):
    box = machine(gpu("T4", driver=driver), nvml=True, cuda=True)
    box.fault("nvmlInit*", 9)
    cause(box, f"error {code}", word, env={"CUDA_VISIBLE_DEVICES": "0"})


def test_libraries_without_a_module_are_no_error_where_no_card_is_known(machine):
    box = machine(nvml=True, cuda=True)
    box.fault("nvmlInit*", 9)
    assert summary(findings(box)) == ["warning no-driver", "note no-gpu"]
    assert box.run("doctor").ok().lines[-1] == "No error was found, but see the warnings."


def test_a_refusal_is_one_finding_even_with_no_gpu_listed(machine):
    box = machine("H100", sysfs=False)
    for call, error in (("nvmlInit*", 4), ("cuInit", 999), ("clIcd*", -6)):
        box.fault(call, error)
    cause(box, "error permission")


def test_vfio_beside_a_working_card_is_no_error(machine):
    cause(machine("H100", gpu("H100", driver="vfio-pci")), "warning vfio", "GPU 1")


def test_the_toolkits_stub_is_named_with_its_path_entry(machine, tmp_path):
    box = machine("H100")
    stubs = tmp_path / "cuda/stubs"
    stubs.mkdir(parents=True)
    shutil.copyfile(toolkit_library("stubs/libcuda.so"), stubs / "libcuda.so")
    cause(box, "warning stub-library", f"take {stubs} out of LD_LIBRARY_PATH", env=in_front(box, stubs))
    (stubs / "libcuda.so.1").symlink_to("libcuda.so")
    words = (stubs / "libcuda.so.1", f"take {stubs}/ out of LD_LIBRARY_PATH")
    cause(box, "error stub-library", *words, env=in_front(box, f"{stubs}/"))


@pytest.mark.parametrize("error", [803, 804])
def test_a_compatibility_library_is_named_with_both_versions(machine, tmp_path, error):
    box = machine("H100")
    box.write({".dockerenv": ""})
    box.fault("cuInit", error)
    compat = installed_as(tmp_path / "cuda/compat", "cuda", "libcuda", "570.124.06")
    cause(
        box,
        "error driver-mismatch",
        "570.124.06",
        "580.178.04",
        f"take {compat} out",
        env=in_front(box, compat),
    )


def test_an_upgrade_without_a_reboot_leaves_the_gpu_listed(machine, tmp_path):
    box = machine("T4")
    box.fault("nvmlInit*", 18)
    box.fault("cuInit", 803)
    box.fault("clIcdGetPlatformIDsKHR", -6)
    newer = in_front(box, installed_as(tmp_path / "lib", "nvml", "libnvidia-ml", "590.44.01"))
    cause(box, "error driver-mismatch", "590.44.01", "580.178.04", "sudo reboot", env=newer)
    (listed,) = box.run("--json").json["devices"]
    assert (listed["name"], listed["usable"]) == ("Tesla T4", False)


def test_a_denied_kfd_names_its_group_and_the_command():
    if os.geteuid() != 0:
        pytest.skip("only root can make a file of a group that the user is not in")
    # Another user must reach the machine and the programs.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        programs = shutil.copytree(COMMAND.parent, f"{folder}/bin", ignore=shutil.ignore_patterns("*test*"))
        box = Machine(Path(folder) / "box", RADEON)
        box.write({"dev/kfd": "", "dev/dri/renderD128": ""})
        (box.sysroot / "dev/dri/renderD128").chmod(0o666)
        (box.sysroot / "dev/kfd").chmod(0o660)
        shutil.chown(box.sysroot / "dev/kfd", group="video")

        def as_nobody(*groups):
            outcome = box.execute(
                f"{programs}/whichgpu", "doctor", "--json", user=65534, group=65534, extra_groups=groups
            )
            return [each for each in outcome.json["findings"] if each["severity"] == "error"]

        (found,) = as_nobody()
        assert found["code"] == "permission"
        assert "/dev/kfd, which is for the group video" in found["message"]
        assert found["fix"].startswith('sudo usermod -aG video "$USER"')
        assert as_nobody(grp.getgrnam("video").gr_gid) == []


def test_a_container_without_its_gpu(machine):
    box = machine("H100", nvml=False, cuda=False, opencl=False)
    cause(box, "error no-library", "libcuda1")
    box.write({".dockerenv": ""})
    for file in (box.sysroot / "dev").iterdir():
        file.unlink()
    cause(box, "error container", "--gpus all")


def test_a_container_with_one_gpu_of_two_is_healthy(machine):
    box = machine("H100", "H100")
    box.write({".dockerenv": ""})
    (box.sysroot / "dev/nvidia1").unlink()
    box.gpus.pop()
    box.description["opencl"]["nvidia"]["platforms"][0]["devices"].pop()
    box.save()
    cause(box, "note container", "GPU 1")


def test_an_amd_container_without_kfd(machine):
    box = machine(RADEON)
    box.write({"run/.containerenv": "", "dev/dri/renderD128": ""})
    cause(box, "warning container", "--device /dev/kfd", env={"WHICHGPU_SOURCES": "host,sysfs,kfd"})


@pytest.mark.parametrize(
    ("call", "action", "expected", "word"),
    [
        ("cuInit", 802, "error fabric-manager", "systemctl enable --now nvidia-fabricmanager"),
        ("cuInit", 999, "error driver-error", "nvidia-modprobe"),
        ("cuInit", 100, "error driver-error", "CUDA sees no device"),
        ("nvmlInit*", 4, "error permission", "/dev/nvidia"),
        ("load", "crash", "error driver-crash", "nvml and cuda and opencl"),
    ],
)
def test_a_driver_that_does_not_start(machine, call, action, expected, word):
    box = machine("H100")
    box.fault(call, action)
    cause(box, expected, word)


def test_a_driver_that_hangs(machine):
    box = machine("H100")
    box.fault("cuInit", "hang")
    assert summary(findings(box, "--timeout", "1")) == ["error driver-timeout"]


@pytest.mark.parametrize("error", [15, 999], ids=["lost", "unknown"])
@pytest.mark.parametrize("asked_by", ["Index", "PciBusId"])
def test_a_lost_gpu_is_told_from_its_neighbour_whatever_nvml_calls_it(machine, error, asked_by):
    # A slow NVML is asked again for each GPU by its address, and the evidence quotes the call that failed.
    # The live run and the recorded one must take the same way, however busy this machine is.
    box = machine("H100", gpu("H100", nvml_error=error))
    if asked_by == "Index":
        box.env["WHICHGPU_IN_PROCESS"] = "1"
    else:
        box.fault("nvmlDeviceGetHandleByIndex*", "hang", milliseconds=60_000)
    (evidence,) = cause(box, "error device-lost", "GPU 1 (")["evidence"]
    assert f"error {error} from nvmlDeviceGetHandleBy{asked_by}" in evidence


def test_a_crashing_icd_is_named(machine):
    box = machine("H100")
    library = box.add_icd("bad", opencl_platform("Bad", [opencl_cpu()]))
    box.fault("load", "abort", driver="bad")
    cause(box, "error driver-crash", library)


def test_a_missing_icd_is_named_and_is_no_error(machine):
    box = machine("H100", opencl=False)
    cause(box, "warning no-icd", "write libnvidia-opencl.so.1 into")
    assert findings(box, "--sources", "sysfs,nvml,cuda") == []
    (box.icd_folder / "nvidia.icd").write_text("libnvidia-opencl-gone.so.1\n")
    cause(box, "warning no-icd", "libnvidia-opencl-gone.so.1, which is not installed")


@pytest.mark.parametrize(
    ("mask", "expected", "word"),
    [
        ("", "error masked", "hidden by CUDA_VISIBLE_DEVICES=''."),
        ("-1", "error masked", "CUDA_VISIBLE_DEVICES=-1"),
        ("1", "note masked", "GPU 0"),
        ("1,-1", "note masked", "GPU 0"),
        ("2", "error bad-mask", "there is no GPU 2"),
        ("all", "error bad-mask", "the word 'all'"),
        ('"0"', "error bad-mask", "quotes"),
        (",0", "error bad-mask", "an entry is empty"),
        ("0,0", "error bad-mask", "twice"),
        ("GPU-ffffffff", "error bad-mask", "UUID"),
        ("MIG-11111111-2222-3333-4444-555555555555", "error bad-mask", "UUID"),
        ("0,x,1", "warning bad-mask", "It hides GPU 1"),
        ("0;1", "warning bad-mask", "commas"),
        ("0,1,2", "warning bad-mask", "It hides no GPU"),
    ],
)
def test_masks(machine, mask, expected, word):
    cause(machine("H100", "H100"), expected, word, env={"CUDA_VISIBLE_DEVICES": mask})


def test_an_icd_that_fails_under_a_mask_is_a_consequence(machine):
    box = machine("H100")
    box.fault("clIcdGetPlatformIDsKHR", -6)
    cause(box, "warning driver-error", "icd/nvidia.")
    cause(box, "error masked", env={"CUDA_VISIBLE_DEVICES": ""})


@pytest.mark.parametrize("order", ["pci_bus_id", ""])
def test_a_bad_order_hides_the_mask(machine, order):
    variables = {"CUDA_DEVICE_ORDER": order, "CUDA_VISIBLE_DEVICES": "0"}
    cause(machine("H100"), "error bad-device-order", "PCI_BUS_ID", env=variables)


def test_cuda_and_nvidia_smi_count_unlike_cards_differently(machine):
    box = machine("T4", "H100")
    cause(box, "note device-order", "CUDA_DEVICE_ORDER=PCI_BUS_ID")
    assert "Tesla T4 is 0 to nvidia-smi and 1 to CUDA" in box.run("doctor").stdout
    assert summary(findings(box, env={"CUDA_VISIBLE_DEVICES": "0"})) == [
        "warning device-order",
        "note masked",
    ]
    assert findings(box, env={"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}) == []


def test_compute_modes(machine):
    taken = {"compute_mode": 3, "utilization": 90, "processes": [{"pid": 4121, "memory": GiB}]}
    cause(machine(gpu("H100", compute_mode=2)), "error compute-mode", "prohibited", "-c DEFAULT")
    cause(machine(gpu("H100", compute_mode=3)), "note compute-mode", "one process at a time")
    cause(machine(gpu("H100", **taken)), "error compute-mode", "pid 4121")
    cause(machine(gpu("H100", **taken), "H100"), "warning compute-mode", "pid 4121")


def test_memory_that_is_held_and_not_worked_with(machine):
    holder = {"used": 70 * GiB, "processes": [{"pid": 4121, "memory": 70 * GiB}]}
    cause(machine(gpu("H100", **holder)), "warning memory-held", "70.0 GiB", "kill 4121")
    cause(machine(gpu("H100", used=9 * GiB)), "note memory-held", "no process that can be seen")
    working = machine(gpu("H100", utilization=97, **holder))
    assert findings(working) == []
    working.write({"proc/4121/status": "Name:\tpython\nState:\tT (stopped)"})
    cause(working, "warning memory-held", "Ctrl-Z")


def test_a_display_server_is_no_fault_even_in_an_anonymous_recording(machine):
    xorg = {"pid": 900, "memory": 3 * GiB, "kind": "graphics"}
    box = machine(gpu("T4", used=3 * GiB, compute_mode=3, processes=[xorg]))
    assert "memory-held" not in box.run("doctor").ok().stdout
    hidden = box.run("record", "--anonymous").ok().stdout
    assert box.get("memory.available", "--from=-", stdin=hidden) == box.get("memory.available") != "0"


@pytest.mark.parametrize(("program", "is_named"), [("python", True), ("/usr/lib/xorg/Xorg", False)])
def test_a_display_server_in_a_report_is_known_by_its_name(machine, program, is_named):
    report = (
        "==============NVSMI LOG==============\nGPU 00000000:01:00.0\n    Product Name : Tesla T4\n"
        "    FB Memory Usage\n        Total : 15360 MiB\n        Used : 9000 MiB\n        Free : 6360 MiB\n"
        "    Utilization\n        Gpu : 0 %\n    Processes\n        Process ID : 900\n"
        f"            Name : {program}\n            Used GPU Memory : 9000 MiB\n"
    )
    assert ("kill 900" in machine().run("doctor", "--from=-", stdin=report).stdout) == is_named


def test_a_gpu_that_nvml_has_lost_is_not_offered_though_cuda_still_lists_it(machine):
    box = machine("T4")
    box.fault("nvmlDeviceGetMemoryInfo*", 15)
    assert "error device-lost" in summary(findings(box))
    assert box.run("pick").status == 1


def test_limited_managed_memory_says_what_it_forbids(machine):
    box = machine(gpu("RTX 4090", managed_memory="limited"), sysfs=False)
    box.write({"dev/dxg": ""})
    assert box.get("cuda.managed_memory") == "limited"
    cause(box, "note managed-memory", "oversubscribed", "while a kernel runs")


def test_a_mask_cannot_steer_the_terminal(machine):
    assert "\x1b" not in machine("H100").run("doctor", env={"CUDA_VISIBLE_DEVICES": "\x1b[2J"}).stdout


def test_an_anonymous_recording_has_no_names_and_the_same_causes(machine, tmp_path):
    box = machine(gpu("H100", used=70 * GiB, processes=[{"pid": 4121, "memory": 70 * GiB}]))
    box.write({"proc/sys/kernel/hostname": "skunkworks7", "proc/4121/comm": "secret-model"})
    box.fault("cuInit", 34)
    stubs = installed_as(tmp_path / "home/ada/scratch/lovelace envs/stubs", "cuda", "libcuda", "1.0")
    variables = in_front(box, stubs) | {"USER": "root"}
    plain = box.run("record", env=variables).ok().stdout
    hidden = box.run("record", "--anonymous", env=variables).ok().stdout
    assert all(name in plain for name in ("skunkworks7", "/ada/", "lovelace"))
    assert (
        box.run("record", "--anonymous", "--from", "-", stdin=plain, env=variables).stdout.count("anonymous")
        > 2
    )
    assert not [name for name in ("skunkworks7", "/ada/", "lovelace", "secret-model") if name in hidden]
    assert summary(findings(box, "--from", "-", stdin=hidden)) == ["error stub-library"]
    assert box.get("memory.used", "--from", "-", stdin=hidden) == str(70 * GiB)


FROM_C = """
import ctypes, json, sys
c = ctypes.CDLL(sys.argv[1])
handle, count, texts = ctypes.c_void_p(), ctypes.c_int(), [ctypes.c_char_p() for _ in range(4)]
assert c.whichgpu_open(0, ctypes.byref(handle)) == 0
assert c.whichgpu_finding_count(handle, ctypes.byref(count)) == 0
assert c.whichgpu_finding(handle, count, None, None, None, None) == 2
assert c.whichgpu_finding(handle, 0, *map(ctypes.byref, texts)) == 0
told = [text.value.decode() for text in texts]
assert c.whichgpu_findings_json(handle, ctypes.byref(texts[0])) == 0
print(json.dumps([count.value, told, json.loads(texts[0].value)]))
c.whichgpu_close(handle)
"""


def test_the_c_api_gives_the_commands_findings(machine):
    box = machine(gpu("H100", compute_mode=2))
    (found,) = findings(box)
    count, told, document = box.execute(sys.executable, "-c", FROM_C, LIBRARY).ok().json
    assert (count, told) == (1, [found[key] for key in ("code", "severity", "message", "fix")])
    assert document["findings"] == [found]
