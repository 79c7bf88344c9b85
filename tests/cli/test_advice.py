"""`doctor`'s advice fits where the user is, and is safe to paste."""

import json
import re

import pytest
from support import GiB, gpu, opencl_platform, run, sysroot, vendors
from support.doctor import cause, findings, summary


@pytest.fixture(autouse=True)
def linux():
    sysroot.need_linux()


def edited(box, evidence=(), as_windows=False):
    """The findings of the machine's recording, with evidence that a test cannot arrange."""
    text = re.sub(r',"sum":"[^"]*"', "", box.run("record").ok().stdout)
    lines = [json.loads(line) for line in text.splitlines()]
    sources = [line["source"] for line in lines if "source" in line]
    sources[0].setdefault("evidence", {}).update(evidence)
    if as_windows:
        next(each for each in sources if each["name"] == "sysfs")["reason"] = "other_system"
    stream = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    return findings(box, "--from", "-", stdin=stream)


def without_drivers(box, nvml):
    for call, error in (("nvmlInit*", nvml), ("cuInit", 100), ("clIcd*", -6)):
        box.fault(call, error)
    return box


def test_a_container_that_lost_its_gpu_is_to_be_restarted(machine):
    box = without_drivers(machine("H100"), 999)
    box.write({".dockerenv": ""})
    cause(box, "error container", "daemon-reload", "restart the container")
    (found,) = edited(box, {"access to /dev/nvidiactl": "blocked", "access to /dev/nvidia0": "blocked"})
    assert found["fix"].startswith("restart the container")


@pytest.mark.parametrize("action", [999, 802, 100, "crash"])
def test_a_gpu_is_not_picked_for_a_runtime_that_does_not_start(machine, action):
    box = machine("H100")
    assert box.run("pick", "--api", "cuda").status == 0
    box.fault("cuInit", action)
    assert box.run("doctor").status == 1
    refusal = box.run("pick", "--api", "cuda")
    assert (refusal.status, refusal.stdout) == (1, "")
    assert box.run("run", "--api", "cuda", "--", "true").status != 0


def test_nor_for_one_that_is_missing_or_is_amds(machine):
    assert machine("H100", cuda=False).run("pick", "--api", "cuda").status == 1
    box = vendors.install_amd(machine(vendors.amd("MI210")))
    vendors.install_hip(box)
    assert box.run("pick", "--api", "hip").status == 0
    box.fault("hipInit", 999)
    assert box.run("pick", "--api", "hip").status == 1


@pytest.mark.parametrize(
    ("device", "driver", "module", "words"),
    [
        (0x2B85, "nvidia", "x86_64 Kernel Module  580.95.05", ["Blackwell", "nvidia-driver-580-open"]),
        (0x2B85, None, "Open Kernel Module for x86_64  550.120", ["open kernel module of branch 570"]),
        (0x1C81, None, "x86_64 Kernel Module  595.45.04", ["Pascal", "branch 580 or earlier"]),
        (0x1C81, None, "Open Kernel Module for x86_64  580.95.05", ["needs the proprietary"]),
        (0x128B, None, "x86_64 Kernel Module  535.104.05", ["Kepler", "470"]),
    ],
)
def test_a_chip_that_needs_another_module(machine, device, driver, module, words):
    box = machine(gpu("T4", device_id=device, driver=driver), nvml=True, cuda=True, opencl=False)
    box.gpus.clear()
    box.save()
    box.write({"proc/driver/nvidia/version": f"NVRM version: NVIDIA UNIX {module}  Release Build"})
    cause(box, "error wrong-module", *words)


def test_a_module_that_fits_is_not_blamed(machine):
    box = machine(gpu("GTX 1050", driver=None), nvml=True, cuda=True)
    box.write({"proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.95.05"})
    cause(box, "error no-driver", "dmesg")


def test_a_card_that_awaits_a_reset(machine):
    box = machine("H100", gpu("H100", recovery_action=1))
    cause(box, "error unhealthy", "GPU 1 (", f"--gpu-reset -i {box.gpus[1]['uuid']}")


LINUX_ONLY = re.compile("usermod|srun|nvidia_uvm|modprobe|dmesg|sudo|/etc/|apt ")


@pytest.mark.parametrize(
    ("call", "action"),
    [("nvmlInit*", 17), ("nvmlInit*", 18), ("nvmlInit*", 9), ("cuInit", 999), ("cuInit", "crash")],
)
def test_windows_and_wsl_get_no_advice_about_linuxs_driver(machine, call, action):
    box = machine("RTX 4090", sysfs=False, opencl=False)
    box.fault(call, action)
    if call != "cuInit":
        box.fault("cuInit", 100)
    on_windows = edited(box, as_windows=True)
    box.write({"dev/dxg": ""})
    under_wsl = findings(box)
    assert "restart Windows" in on_windows[0]["fix"]
    assert "wsl --shutdown" in under_wsl[0]["fix"]
    assert not [each for each in on_windows + under_wsl if LINUX_ONLY.search(each["fix"])]


def test_wsl_has_no_icd_to_register(machine):
    box = machine("RTX 4090", sysfs=False, opencl=False)
    box.write({"dev/dxg": ""})
    cause(box, "note no-icd", "no OpenCL driver for WSL")


@pytest.mark.parametrize(("error", "word"), [(102, "licence"), (805, "MPS")])
def test_an_error_of_cudas_that_has_its_own_cause(machine, error, word):
    box = machine("H100")
    box.fault("cuInit", error)
    assert "nvidia_uvm" not in cause(box, "error driver-error", word)["fix"]


def test_a_timeout_without_persistence_mode(machine):
    box = machine("H100")
    box.fault("cuInit", "hang")
    assert findings(box, "--timeout", "1")[0]["fix"].startswith("sudo nvidia-smi -pm 1")
    box.write({"run/nvidia-persistenced/socket": ""})
    assert "-pm" not in findings(box, "--timeout", "1")[0]["fix"]


@pytest.mark.parametrize(
    ("cards", "variable", "value", "expected", "word"),
    [
        (1, "HIP_VISIBLE_DEVICES", "0,9", "warning bad-mask", "no GPU 9"),
        (2, "HIP_VISIBLE_DEVICES", "0,9", "warning bad-mask", "no GPU 9"),
        (2, "ROCR_VISIBLE_DEVICES", "1,2", "warning bad-mask", "no GPU 2"),
        (1, "HSA_OVERRIDE_GFX_VERSION", "10.3", "error driver-error", "three numbers"),
        (
            2,
            "HSA_OVERRIDE_GFX_VERSION_2",
            "gfx1030",
            "error driver-error",
            "unset HSA_OVERRIDE_GFX_VERSION_2",
        ),
    ],
)
def test_amds_variables(machine, cards, variable, value, expected, word):
    box = vendors.install_amd(machine(*[vendors.amd("MI210")] * cards))
    cause(box, expected, word, env={variable: value, "WHICHGPU_SOURCES": "host,sysfs,kfd"})


@pytest.mark.parametrize(
    ("name", "word"),
    [("amdocl64", "knows this chip"), ("libRusticlOpenCL", "export RUSTICL_ENABLE=radeonsi")],
)
def test_an_opencl_driver_that_lists_no_device(machine, name, word):
    box = vendors.install_amd(machine(vendors.amd("R9700")))
    box.add_icd(name, opencl_platform("Empty", []))
    cause(
        box,
        "warning no-icd",
        "is installed, and does not list",
        word,
        env={"WHICHGPU_SOURCES": "host,sysfs,kfd,opencl"},
    )


def test_a_jetsons_user_outside_its_group(machine):
    box = machine(cuda=True)
    box.fault("cuInit", 801)
    evidence = {"jetson": "/dev/nvmap", "group of /dev/nvmap": "video"}
    (found,) = [
        each
        for each in edited(box, evidence | {"access to /dev/nvmap": "denied"})
        if each["severity"] != "note"
    ]
    assert summary([found]) == ["error permission"]
    assert "/dev/nvmap (group video)" in found["message"]
    assert found["fix"].startswith('sudo usermod -aG video "$USER"')
    box.write({"dev/nvmap": ""})
    assert "nvgpu" in findings(box)[0]["fix"]


def test_a_laptops_card_that_is_switched_off(machine):
    box = machine(gpu("GTX 1050", driver=None), nvml=True, cuda=True)
    box.fault("nvmlInit*", 9)
    box.write({"proc/acpi/bbswitch": f"{box.gpus[0]['pci']} OFF"})
    cause(box, "error no-driver", "switched GPU 0", "echo ON | sudo tee /proc/acpi/bbswitch")


@pytest.mark.parametrize(
    ("card", "driver", "word"), [("H100", 12020, "driver is for CUDA 12.2"), ("V100", 13000, "sm_70")]
)
def test_a_toolkit_whose_programs_would_not_run(machine, card, driver, word):
    box = machine(card, cuda_version=driver)
    box.write({"opt/cuda/bin/nvcc": "", "opt/cuda/include/cuda.h": "#define CUDA_VERSION 13000"})
    (box.sysroot / "opt/cuda/bin/nvcc").chmod(0o755)
    cause(
        box, "warning toolkit", word, "toolkit of CUDA 12", env={"PATH": f"/opt/cuda/bin:{box.env['PATH']}"}
    )


@pytest.mark.parametrize(
    "name", ["a b", "a;touch ran;", "a'$(touch ran)'", '`touch ran`"', "a\\' & touch ran #"]
)
def test_a_path_in_a_fix_is_one_word_and_runs_nothing(machine, tmp_path, name):
    stubs = f"{tmp_path}/{name}/stubs"
    (fix,) = [each["fix"] for each in edited(machine("H100"), {"stub_folder": stubs})]
    assert run("sh", "-c", f'take() {{ printf %s "$1"; }}; {fix}', cwd=tmp_path).stdout == stubs
    run("sh", "-c", f"the driver's {fix} isn't", cwd=tmp_path)
    assert not (tmp_path / "ran").exists()


def test_no_text_of_a_recording_is_run_by_any_fix(machine):
    bad = "x;touch$IFS./ran;"
    box = machine("H100", opencl=False)
    denied = {"access to /dev/nvidiactl": "denied"}
    group = {"group of /dev/nvidiactl": bad}
    python = {"python": f"/{bad}/python", "python torch version": "2", "python torch owners": f"{bad} --evil"}
    for evidence in (
        {"OCL_ICD_VENDORS": bad},
        denied | group,
        denied | group | {"joined group of /dev/nvidiactl": "yes"},
        denied | group | {"container": "yes", "group number of /dev/nvidiactl": bad},
        python,
        python | {"python prefix": bad, "python torch conda": "yes"},
        {"python other copy": f"/{bad}/lib.so"},
    ):
        fixes = [each["fix"] for each in edited(box, evidence)]
        assert [fix for fix in fixes if "touch" in fix], evidence
        assert not [fix for fix in fixes if re.search(r"(?<!\\);touch|--evil", fix)]


def test_a_recording_can_name_only_processes_to_kill(machine):
    box = machine(gpu("H100", processes=[{"pid": 4121, "memory": GiB}]))
    (found,) = edited(box, {"orphans of 4121": "77 -1 ;reboot 78"})
    assert found["fix"].endswith(": kill 77 78")


def test_a_remark_is_not_on_the_line_of_the_command(machine):
    lines = machine("H100").run("doctor", env={"CUDA_VISIBLE_DEVICES": "0,0"}).lines
    place = lines.index("  fix:  unset CUDA_VISIBLE_DEVICES")
    assert lines[place + 1].lstrip().startswith("# or name GPUs")
