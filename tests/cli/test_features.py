"""What detection code asks: render nodes, screens, bandwidth, number formats and the versions of APIs."""

import re
import shutil
from pathlib import Path

import pytest
from support import ROOT, SAMPLES, GiB, gpu, mig, opencl_platform, sysroot
from support.samples import needs_samples
from support.toolkit import toolkit_library
from support.vendors import (
    ANV,
    add_vulkan_driver,
    amd,
    heap,
    install_amd,
    install_intel,
    install_level_zero,
    intel,
)

MEASURED = ROOT / "tests/fixtures/measured"
H100 = gpu("H100", memory_mhz=2619, bus_bits=5120)  # as a real one tells them
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
LAVAPIPE = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)


def shown(box, *arguments, **options):
    return box.run("show", "--json", "--all", *arguments, **options).ok().json["devices"]


def formats(device):
    return {name for name, is_supported in device["supports"].items() if is_supported}


def why_unknown(box, *arguments):
    outcome = box.run("get", *arguments)
    assert outcome.status == 3
    return outcome.stderr


def published(gigabytes):
    return pytest.approx(gigabytes * 1e9, rel=0.025)


def test_nvml_and_cuda_give_the_published_bandwidth_and_the_cheaper_is_asked_first(machine):
    box = machine(H100)
    box.get("memory.available")
    for command in ("list", "pick", "metrics"):
        box.run(command).ok()
    assert not {"nvmlDeviceGetMemoryBusWidth", "nvmlDeviceGetDisplayActive"} & box.called()
    assert int(box.get("memory.bandwidth")) == published(3350)
    assert not box.called("cuda")
    assert machine(H100, nvml="old").get("memory.bandwidth") == box.get("memory.bandwidth")


def test_a_mig_instance_has_its_own_part_of_the_bus(machine):
    [whole] = shown(machine(H100 | {"mig": [mig(bus_bits=640)]}))
    assert whole["partitions"][0]["memory"]["bandwidth"] * 8 == whole["memory"]["bandwidth"]


@pytest.mark.parametrize(
    ("model", "megahertz", "bits", "gigabytes"),
    [
        ("MI210", 1600, 4096, 1600),
        ("MI300X", 1300, 8192, 5300),
        ("MI355X", 2000, 8192, 8000),
        ("RX 580", 2000, 256, 256),
        ("7900 XTX", 1249, 384, 960),
        ("R9700", 1258, 256, 640),
    ],
)
def test_kfd_gives_the_published_bandwidth(machine, model, megahertz, bits, gigabytes):
    box = install_amd(machine(amd(model, memory_mhz=megahertz, bus_bits=bits)))
    assert int(box.get("memory.bandwidth")) == published(gigabytes)


def test_bandwidth_is_unknown_where_the_formula_does_not_hold(machine):
    assert "card's own memory" in why_unknown(
        machine(gpu("GB10", memory_mhz=8533, bus_bits=256)), "memory.bandwidth"
    )
    for card, reason in [
        (amd("Strix Halo", memory_mhz=1000, bus_bits=256), "host's memory"),
        (amd("MI355X", target=130000, memory_mhz=2000, bus_bits=8192), "kind of its memory"),
        (amd("MI210", memory_mhz=100, bus_bits=4096), "does not tell"),
    ]:
        assert reason in why_unknown(install_amd(machine(card)), "memory.bandwidth")


def test_bandwidth_filters_and_orders(machine):
    box = machine(gpu("T4", memory_mhz=5001, bus_bits=256), H100)

    def picked(*arguments):
        return [each["index"] for each in box.run("pick", "--json", *arguments).ok().json["devices"]]

    assert picked("--where", "memory.bandwidth > 1TB/s") == picked("--most", "memory.bandwidth") == [1]
    assert picked("--where", "memory.bandwidth < 320.1 GB/s and supports.fp16") == [0]
    for rate in ("900", "900GB", "14Gb/s", "fast"):
        refused = box.run("pick", "--where", f"memory.bandwidth > {rate}")
        assert refused.status == 2 and "such as 900GB/s" in refused.stderr


def test_nvidias_number_formats_follow_the_chip_whatever_opencl_offers(machine):
    box = machine("TITAN X", "T4", gpu("A100", mig=[mig()]))
    assert box.get("supports.bf16").split() == ["false", "false", "true"]
    assert box.called() and not box.called("cuda")
    devices = shown(box)
    assert list(map(formats, devices)) == [{"fp64"}, {"fp16", "fp64"}, {"fp16", "bf16", "fp64"}]
    assert devices[2]["partitions"][0]["supports"] == devices[2]["supports"]


def test_amds_number_formats_follow_the_chip(machine):
    box = install_amd(machine(*map(amd, ("RX 580", "MI210", "MI355X", "Raphael", "7900 XTX"))))
    assert box.get("supports.bf16").split() == ["false", "true", "true", "false", "true"]
    assert all(formats(each) >= {"fp16", "fp64"} for each in shown(box))


def test_level_zero_tells_which_of_intels_gpus_lack_double_precision(machine):
    box = install_level_zero(install_intel(machine(intel("A770"), intel("B580", fp64=True))))
    assert box.get("supports.fp64").split() == ["false", "true"]


def test_what_one_portable_api_does_not_offer_is_asked_of_the_next(machine):
    box = machine(intel("B580"), sysfs=False)
    card = box.gpus[0] | {"extensions": "cl_khr_pci_bus_info cl_khr_fp16", "heaps": [heap(8 * GiB)]}
    box.add_icd("neo", opencl_platform("Intel", [card], version="OpenCL 2.1 NEO"))
    assert "OpenCL driver does not offer it" in why_unknown(box, "supports.fp64")
    add_vulkan_driver(box, "anv", ANV, card | {"fp64": True, "bf16": True})
    [device] = shown(box)
    assert formats(device) == {"fp16", "bf16", "fp64"} and box.get("supports.fp64") == "true"
    assert (device["opencl"]["version"], device["vulkan"]["version"]) == ("2.1", "1.2")


def with_sockets(card, **states):
    files = {f"drm/card1/card1-{name}-1/status": state for name, state in states.items()}
    return card | {"sysfs": files | {"drm/card1/dev": "226:1", "drm/renderD129/dev": "226:129"}}


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ({"DP": "disconnected", "eDP": "connected"}, True),
        ({"DP": "disconnected", "Writeback": "connected"}, False),
        ({"DP": "disconnected", "VGA": "unknown"}, None),
        ({}, False),
    ],
)
def test_the_kernels_connectors_tell_of_screens(machine, states, expected):
    sysroot.need_linux()
    [device] = shown(machine(with_sockets(intel("A770"), **states)))
    assert (device.get("drives_display"), device["render_node"]) == (expected, "/dev/dri/renderD129")


@pytest.mark.parametrize(
    ("attached", "active", "expected"), [(1, 1, "true"), (1, 0, "false"), (0, 1, "false")]
)
def test_nvml_tells_of_screens_where_drm_has_no_connectors(machine, attached, active, expected):
    box = machine(with_sockets(gpu("RTX 4090", display_attached=attached, display_active=active)))
    assert box.get("drives_display") == expected


def test_a_sleeping_card_is_not_woken_for_its_screens_or_its_render_node(machine):
    sysroot.need_linux()
    box = machine(with_sockets(gpu("RTX 4090", suspended=True)))
    box.write({"dev/dri/renderD129": ""})
    assert (box.get("drives_display"), box.get("render_node")) == ("false", "/dev/dri/renderD129")
    assert box.calls() == []


def test_each_partition_has_its_own_render_node(machine):
    [whole] = shown(install_amd(machine(amd("MI300X", partitions=2))))
    assert [each["render_node"] for each in whole["partitions"]] == [
        "/dev/dri/renderD128",
        "/dev/dri/renderD129",
    ]


@pytest.mark.skipif(not POCL.exists() or not shutil.which("clinfo"), reason="needs PoCL and clinfo")
def test_a_real_opencl_driver_agrees_with_clinfo(machine):
    box = machine()
    shutil.copy(POCL, box.icd_folder)
    printed = box.execute("clinfo").ok().stdout
    for [device] in (shown(box), shown(box, "--from=-", stdin=printed)):
        assert device["opencl"]["version"] == re.search(r"Device Version +OpenCL (\S+)", printed)[1]
        assert formats(device) == set(re.findall(r"\(cl_khr_(fp\d+)\)", printed)) >= {"fp64"}


@pytest.mark.skipif(not LAVAPIPE or not shutil.which("vulkaninfo"), reason="needs lavapipe and vulkaninfo")
def test_lavapipe_agrees_with_vulkaninfo(machine):
    box = machine()
    box.env["VK_DRIVER_FILES"] = str(LAVAPIPE)
    printed = box.execute("vulkaninfo").ok().stdout
    offered = {f"fp{bits}" for bits in re.findall(r"shaderFloat(\d+) += true", printed)}
    for [device] in (shown(box), shown(box, "--from=-", stdin=printed)):
        assert device["vulkan"]["version"] == re.search(r"apiVersion.*?\b(\d\.\d)\.", printed)[1]
        assert formats(device) - {"bf16"} == offered >= {"fp64"}


@pytest.mark.parametrize(
    ("report", "key", "expected"),
    [
        ("clinfo/h100-580.txt", "opencl.version", "3.0"),
        ("clinfo/raw-h100-580.txt", "opencl.version", "3.0"),
        ("clinfo/json-h100-580.json", "opencl.version", "3.0"),
        ("clinfo/h100-580.txt", "supports.fp16", "true"),
        ("vulkaninfo/h200-580.txt", "vulkan.version", "1.4"),
        ("vulkaninfo/h200-580.txt", "supports.bf16", "true"),
        # It has no socket, and yet says that a display is attached.
        ("nvidia-smi-q/h100-580.txt", "drives_display", "false"),
        ("nvidia-smi-xml/h100-580-busy.xml", "drives_display", "false"),
        ("nvidia-smi-table/h100-580-busy.txt", "drives_display", "false"),
    ],
)
def test_the_reports_of_a_real_hopper(machine, report, key, expected):
    assert machine().get(key, "--from", MEASURED / report) == expected


def test_a_feature_on_a_reports_last_line_needs_no_line_end(machine):
    report = (ROOT / "tests/fixtures/reports/vulkaninfo.txt").read_text(encoding="utf-8")
    assert machine().get("supports.fp64", "--from=-", stdin=report.rstrip()) == "true"


def test_a_reports_active_display_counts_only_with_a_screen(machine):
    report = (
        "pci.bus_id, display_mode, display_active\n01:00.0, Enabled, Enabled\n02:00.0, Disabled, Enabled\n"
    )
    assert machine().get("drives_display", "--from=-", stdin=report).split() == ["true", "false"]


@needs_samples
@pytest.mark.parametrize(
    ("report", "path", "expected"),
    [
        ("devicequery/2x-t4-driver-api.txt", "memory.bandwidth", published(320)),
        ("devicequery/gtx580-gtx480.txt", "memory.bandwidth", published(177.4)),
        ("devicequery/rtx3070-laptop.txt", "memory.bandwidth", published(384)),
        ("devicequery/jetson-tx2.txt", "memory.bandwidth", None),
        ("accelinfo/pgaccelinfo-k80.txt", "memory.bandwidth", published(240)),
        ("accelinfo/pgaccelinfo-titan-xp-440.txt", "memory.bandwidth", published(547.7)),
        ("devicequery/gts250-cc11.txt", "supports.fp64", False),
        ("rocminfo/7x-mi25.txt", "supports.bf16", False),
        ("clinfo/amd-app-pitcairn.txt", "opencl.version", "1.2"),
        ("clinfo/apple-m4-pro.txt", "supports.fp64", None),
        ("vulkaninfo/quadro-k620-1.1.73.txt", "vulkan.version", "1.0"),
        ("vulkaninfo/rx470-llvmpipe-1.3.204.txt", "vulkan.version", "1.3"),
        ("vulkaninfo/apple-m3-max-1.3.296.txt", "supports.fp16", True),
        ("nvidia-smi-q/rtx2080super-windows-610.txt", "drives_display", True),
        ("nvidia-smi-table/rtx2080super-wddm-610.txt", "drives_display", True),
    ],
)
def test_other_peoples_reports(machine, report, path, expected):
    found = shown(machine(), "--from", SAMPLES / "reports" / report)[0]
    for step in path.split("."):
        found = found[step]
    assert found == expected


def test_explain_knows_the_fields_of_cuda_device_prop(machine):
    """The hardware tests hold the same pairs of a field and a key to a real GPU."""
    box = machine()
    program = (ROOT / "tests/hardware/runtime_properties.cu").read_text(encoding="utf-8")
    pairs = re.findall(r'printf\("([\w.]+)=[^=]*?", (?:truth\()?p\.(\w+)', program)
    assert len(pairs) > 12
    for key, field in [*pairs, ("cuda.clock_rate", "clockRate"), ("pci", "pciBusID")]:
        assert box.run("explain", field, "--json").ok().json["keys"][0]["name"] == key
    assert box.run("explain", "totalGlobalMem").lines[0] == "What cudaDeviceProp calls 'totalGlobalMem' is:"
    assert box.run("explain", "major").lines[0] == "What cudaDeviceProp calls 'major' goes into:"


def test_explain_says_where_a_field_has_no_key(machine):
    refused = machine().run("explain", "maxTexture3D")
    assert (
        refused.status == 2 and "no key for 'maxTexture3D', so read it from cudaDeviceProp" in refused.stderr
    )


def test_explain_has_an_answer_for_every_field_in_cudas_header(machine):
    header = toolkit_library("../include/driver_types.h").read_text(encoding="utf-8")
    structure = re.search(r"struct __device_builtin__ cudaDeviceProp\s*\{(.*?)\n\};", header, re.DOTALL)[1]
    fields = set(re.findall(r"(\w+)(?:\[\d+\])?; */\*", structure))
    assert len(fields) > 80
    box = machine()
    for field in fields - {"name", "uuid", "luid", "integrated"}:
        told = box.run("explain", field)
        said = told.stdout + told.stderr
        assert field.startswith("reserved") or ("cudaDeviceProp" in said and f"'{field}'" in said)


def test_a_field_that_an_old_driver_lacks_costs_only_its_own_key(machine):
    box = machine("T4", last_cuda_attribute=100)
    assert box.run("get", "cuda.max_blocks_per_sm").status == 3
    assert box.get("cuda.registers_per_sm") == "65536"


@pytest.mark.parametrize(
    ("line", "expected"),
    [("support enabled: No", "false"), ("support: Enabled", "true"), ("support: Disabled", "false")],
)
def test_device_query_has_worded_ecc_in_two_ways(machine, line, expected):
    report = (
        f'Device 0: "Tesla"\n  Total amount of global memory: 4294770688 bytes\n  Device has ECC {line}\n'
    )
    assert machine().get("cuda.ecc", "--from=-", stdin=report) == expected
