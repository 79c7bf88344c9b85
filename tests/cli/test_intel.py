"""Intel's GPUs: the kernel's memory queries, and Level Zero with its mask."""

import re

import pytest
from support import GiB, MiB
from support.vendors import (
    ANV,
    add_vulkan_driver,
    heap,
    install_intel,
    install_level_zero,
    intel,
    render_node,
)


def devices(box, *arguments, **options):
    return box.run("show", "--json", *arguments, **options).ok().json["devices"]


def with_partitions(found):
    return [unit for device in found for unit in device["partitions"] or [device]]


@pytest.mark.parametrize(("model", "size"), [("A770", 16288), ("B580", 12216), ("Max 1550", 131072)])
def test_the_kernel_tells_a_cards_memory(machine, model, size):
    box = install_intel(machine(intel(model, used=2 * GiB, tiles=2 if model == "Max 1550" else 1)))
    [card] = box.run("--json").ok().json["devices"]
    memory = card["memory"]
    assert (memory["total"], memory["used"], memory["free"]) == (size * MiB, 2 * GiB, size * MiB - 2 * GiB)


@pytest.mark.parametrize("model", ["A770", "B580"])
@pytest.mark.parametrize("sources", ["sysfs,drm", "level_zero", "host,sysfs,drm,level_zero,vulkan"])
def test_a_card_that_looks_idle_without_cap_perfmon_has_unknown_free_memory(machine, model, sources):
    box = install_level_zero(install_intel(machine(intel(model, used=6 * GiB)), perfmon=False))
    add_vulkan_driver(box, "anv", ANV, box.gpus[0] | {"heaps": [heap(12 * GiB, budget=11 * GiB)]})
    for key in ("memory.free", "memory.used", "memory.available"):
        answer = box.run("get", key, "0", "--sources", sources)
        assert (answer.status, answer.stdout) == (3, "unknown\n")
        assert "CAP_PERFMON" in answer.stderr


def test_no_runtime_is_started_for_a_figure_that_the_kernel_hides(machine):
    box = install_level_zero(install_intel(machine(intel("A770")), perfmon=False))
    assert "CAP_PERFMON" in box.run("list").ok().stdout
    assert box.called("level_zero") == set()


def test_ps_lists_a_process_with_what_it_holds_on_the_card(machine):
    box = install_intel(machine(intel("B580")))
    lines = [
        f"drm-pdev: {box.gpus[0]['pci']}",
        "drm-client-id: 4",
        "drm-resident-vram0: 512 MiB",
        "drm-resident-gtt: 8 MiB",
    ]
    box.write({"proc/4242/fdinfo/5": "\n".join(lines)})
    assert re.search(r"4242 .*512 MiB", box.run("ps").ok().stdout)


def test_an_integrated_gpu_offers_what_the_host_can_spare(machine):
    box = install_level_zero(install_intel(machine(intel("Iris Xe"))))
    box.set_host_memory(total=31 * GiB, available=10 * GiB)
    [gpu] = devices(box)
    assert (gpu["integrated"], gpu["memory"]["shared"]) == (True, 31744 * MiB)
    assert 9 * GiB < gpu["memory"]["available"] <= 10 * GiB


def test_a_kernel_without_the_query_costs_only_the_memory(machine):
    answer = install_intel(machine(intel("A770", old_kernel=True))).run("get", "memory.total", "0")
    assert answer.status == 3
    assert "does not answer the memory query" in answer.stderr


def test_a_card_whose_render_node_is_missing_is_unusable(machine):
    box = install_intel(machine(intel("A770"), intel("A770")))
    render_node(box, 0).unlink()
    assert [device["usable"] for device in devices(box)] == [False, True]


def test_a_suspended_card_is_not_opened(machine):
    box = install_level_zero(install_intel(machine(intel("Iris Xe"), intel("B580", suspended=True))))
    awake, asleep = box.run("--json").ok().json["devices"]
    assert (awake["memory"]["shared"], asleep["suspended"]) == (31744 * MiB, True)
    assert {call.gpu for call in box.calls("drm") if call.function == "ioctl"} == {0}
    assert box.called("level_zero") == set()


@pytest.mark.parametrize("old", [False, True])
def test_level_zeros_view_joins_the_card(machine, old):
    box = install_level_zero(install_intel(machine(intel("Iris Xe"), intel("A770"))), order=[1, 0], old=old)
    integrated, card = devices(box)
    assert (integrated["level_zero"]["index"], card["level_zero"]["index"]) == (1, 0)
    assert (card["name"], card["level_zero"]["max_allocation"]) == ("Intel(R) Arc(TM) A770 Graphics", 4 * GiB)
    assert card["memory"]["total"] == 16288 * MiB


def test_sysman_tells_the_free_memory_where_the_kernel_cannot_be_asked(machine):
    box = install_level_zero(machine(intel("B580", used=GiB), sysfs=False, perfmon=True))
    assert int(box.get("memory.free", env={"ZES_ENABLE_SYSMAN": "1"})) == 12216 * MiB - GiB


def test_an_npu_is_no_gpu(machine):
    box = install_level_zero(machine(intel("Iris Xe", type="npu"), intel("A770"), sysfs=False))
    assert [device["level_zero"]["index"] for device in devices(box)] == [0]


@pytest.mark.parametrize(
    ("mask", "indices"),
    [
        ("", [0, 1, 2]),
        ("2,0", [0, None, 1]),
        ("7,1", [None, 0, None]),
        ("1.0", [None, 0, None]),
        ("9", [None] * 3),
    ],
)
def test_the_mask_filters_and_does_not_reorder(machine, mask, indices):
    box = install_level_zero(install_intel(machine(*[intel("A770")] * 3)))
    found = devices(box, env={"ZE_AFFINITY_MASK": mask})
    assert [device["level_zero"].get("index") for device in found] == indices
    listed = box.run("--json", env={"ZE_AFFINITY_MASK": mask}).ok().json["devices"]
    assert [device["visible"] for device in listed] == [index is not None for index in indices]


def test_tiles_are_partitions_under_the_flat_hierarchy(machine):
    box = install_level_zero(install_intel(machine(*[intel("Max 1550", used=2 * GiB, tiles=2)] * 2)))
    found = devices(box, env={"ZE_AFFINITY_MASK": "3"})
    assert [(card["visible"], card["memory"]["total"]) for card in found] == [
        (False, 128 * GiB),
        (True, 128 * GiB),
    ]
    assert [tile["level_zero"].get("index") for tile in with_partitions(found)] == [None, None, None, 0]
    assert found[1]["partitions"][1]["memory"]["free"] == 63 * GiB
