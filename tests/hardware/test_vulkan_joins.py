"""On a machine with an NVIDIA GPU and Vulkan's loader."""

import ctypes.util
import os

import pytest
from support import COMMAND, run


@pytest.mark.skipif(not ctypes.util.find_library("vulkan"), reason="Vulkan's loader is not installed")
def test_the_vulkan_view_joins_the_record_of_the_card():
    report = run(COMMAND, "show", "--json", env=os.environ).ok().json
    drivers = [source for source in report["sources"] if source["name"] == "vulkan"]
    assert any(driver["status"] == "ok" for driver in drivers), drivers
    uuids = run("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").ok().lines
    cards = [device for device in report["devices"] if device["vendor"] == "nvidia"]
    assert sorted(card["id"] for card in cards) == sorted(uuids)
    for card in cards:
        memory = card["memory"]
        assert card["vulkan"]["driver"] == "NVIDIA"
        assert card["cuda"]["global_memory"] <= card["vulkan"]["device_memory"] <= memory["total"]
        assert memory["budget"] == pytest.approx(memory["free"], rel=0.1)
