"""NVIDIA beyond the plain card: MIG, unified memory, Jetson, WSL. And what is no usable GPU at all."""

import pytest
from support import GiB, MiB, gpu, mig, sysroot
from support.vendors import DOZEN, NVIDIA_VULKAN, add_vulkan_driver, heap


def devices(box, *arguments, **options):
    return box.run("show", "--json", *arguments, **options).ok().json["devices"]


def picked(box, *arguments, **options):
    return box.run("pick", *arguments, **options).ok().stdout.strip()


@pytest.fixture
def divided(machine):
    return machine(gpu("A100", mig=[mig("1g.10gb"), None, mig("3g.40gb", used=GiB)]))


def instance_ids(box):
    return [instance["uuid"] for instance in box.gpus[0]["mig"] if instance]


def test_mig_instances_are_partitions_with_their_own_memory(divided):
    [card] = devices(divided)
    assert [(part["id"], part["memory"]["used"]) for part in card["partitions"]] == list(
        zip(instance_ids(divided), [0, GiB], strict=True)
    )
    assert card["memory"]["available"] == card["partitions"][1]["memory"]["available"] < 39 * GiB


def test_an_instance_is_picked_and_never_its_gpu(divided):
    small, large = instance_ids(divided)
    assert picked(divided) == large
    assert picked(divided, env={"CUDA_VISIBLE_DEVICES": small}) == small
    assert divided.run("pick", "--memory", "60GiB").status == 1


def test_a_mask_names_an_instance_by_its_uuid(divided):
    [card] = devices(divided, env={"CUDA_VISIBLE_DEVICES": instance_ids(divided)[1]})
    assert [(part["visible"], part["cuda"].get("index")) for part in card["partitions"]] == [
        (False, None),
        (True, 0),
    ]


def test_a_divided_gpu_does_not_offer_the_memory_of_a_hidden_instance(divided):
    mask = {"CUDA_VISIBLE_DEVICES": instance_ids(divided)[0]}
    assert divided.get("memory.available", env=mask) == divided.get("memory.available", "0.0")


def test_a_container_with_one_instance_need_not_read_its_parent(machine):
    # The fake OpenCL driver knows no MIG, and would tell the whole card's size.
    box = machine(gpu("A100", mig=[None, mig("2g.20gb")], mig_parent_denied=True), opencl=False)
    [card] = box.run("--json").ok().json["devices"]
    [instance] = card["partitions"]
    assert (instance["usable"], instance["visible"]) == (True, True)
    assert 18 * GiB < instance["memory"]["available"] < 20 * GiB
    assert picked(box, "--memory", "16GiB") == instance_ids(box)[0]
    [card] = devices(box)
    assert card["memory"]["total"] is None


def test_unified_memory_follows_what_the_host_can_spare(machine):
    box = machine("GB10")
    box.set_host_memory(total=122570 * MiB, available=115 * GiB, free=41 * GiB)
    [chip] = box.run("--json").ok().json["devices"]
    assert chip["pci"] == "000f:01:00.0"
    assert 113 * GiB < chip["memory"]["available"] <= 115 * GiB


@pytest.mark.parametrize("has_nvml", [False, True])
def test_a_jetson_is_on_no_bus_and_has_one_id(machine, has_nvml):
    digits = "5c1e7d9a-0b7e-5a41-9d3c-2f6a8b4e1c70"
    orin = gpu(
        "GB10", name="Orin", pci="0000:00:00.0", uuid=digits, total=30 * GiB, compute_capability=[8, 7]
    )
    box = machine(orin, nvml=has_nvml, opencl=False, sysfs=False)
    box.set_host_memory(total=30 * GiB, available=20 * GiB)
    [chip] = devices(box)
    assert (chip["pci"], chip["integrated"], chip["architecture"]) == (None, True, "sm_87")
    assert 18 * GiB < chip["memory"]["available"] <= 20 * GiB
    assert chip["id"] == box.get("id") == f"GPU-{digits}"


def test_under_wsl_the_card_is_listed_once_and_microsofts_adapter_is_no_gpu(machine):
    box = machine(gpu("RTX 4090", luid="a1b2000000000000", used=3 * GiB), sysfs=False, opencl=False)
    adapter = {"pci": "7a3c:00:00.0", "vendor_id": 0x1414, "device_id": 0x008E, "driver": "dxgkrnl"}
    sysroot.write_pci_device(box.sysroot, adapter)
    box.write({"dev/dxg": ""})
    heaps = [heap(24 * GiB, budget=23 * GiB, usage=10 * MiB)]
    add_vulkan_driver(box, "dzn", DOZEN, box.gpus[0] | {"pci": None, "uuid": "77" * 16, "heaps": heaps})
    [card] = devices(box)
    assert (card["memory"]["used"], card["vulkan"]["driver"], card["id"]) == (
        3 * GiB,
        "dzn",
        box.gpus[0]["uuid"],
    )


@pytest.mark.parametrize("command", [["list"], ["--json"], ["metrics"]])
def test_a_suspended_card_stays_asleep(machine, command):
    box = machine(gpu("RTX 4090", suspended=True))
    add_vulkan_driver(box, "nvidia-vulkan", NVIDIA_VULKAN, box.gpus[0] | {"heaps": [heap(24 * GiB)]})
    assert "suspended" in box.run(*command).ok().stdout
    assert box.calls() == []


@pytest.mark.parametrize(("driver", "reason"), [(None, "no kernel driver"), ("vfio-pci", "vfio-pci")])
def test_a_card_that_no_gpu_driver_holds_is_listed_and_never_picked(machine, driver, reason):
    box = machine(gpu("H100", driver=driver), "T4")
    assert [device["usable"] for device in devices(box)] == [False, True]
    assert reason in box.run("list").ok().stdout
    assert picked(box) == box.gpus[1]["uuid"]


@pytest.mark.parametrize(
    ("vendor", "device"), [(0x1A03, 0x2000), (0x102B, 0x0536), (0x1AF4, 0x1050), (0x1002, 0x515E)]
)
def test_a_bmc_or_virtual_screen_is_a_display_and_never_picked(machine, vendor, device):
    box = machine({"vendor_id": vendor, "device_id": device, "class": 0x030000, "driver": "some-drm"})
    assert [found["kind"] for found in devices(box, "--all")] == ["display"]
    assert box.run("--json").ok().json["devices"] == []
    assert box.run("pick", "--all").status == 1
