"""Every call that a query makes of every fake driver goes wrong in turn, and the answer stays true.

By default each function fails and talks nonsense at all its calls, and each library crashes as it loads.
WHICHGPU_THOROUGH adds the old drivers, each call alone, every crash and the hangs.
"""

import json
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.fleet import FLEET

THOROUGH = "WHICHGPU_THOROUGH" in os.environ

# The source that each fake speaks through, and an error of its API that means nothing in particular.
DRIVERS = {
    "nvml": ("nvml", 999),
    "cuda": ("cuda", 999),
    "hip": ("hip", 999),
    "level_zero": ("level_zero", 0x7FFFFFFE),
    "drm": ("drm", 5),
    "nvidia": ("opencl", -5),
    "opencl": ("opencl", -5),
    "pocl": ("opencl", -5),
    "vulkan": ("vulkan", -3),
}
TROUBLES = ("failed", "crashed", "timeout")
# Notes that say why a value differs, for a fault that looks just like a real condition.
EXPLAINED = ("includes what the driver reserves", "does not offer it to this process", "sets no limit")


def units(document):
    """Each GPU and partition, under a name that no fault should change."""
    for device in document["devices"]:
        name = device["pci"] or device["kind"]
        yield name, device
        for part in device["partitions"]:
            yield f"{name}/{part['partition']}", part


def claims(document):
    """All that it says, what other sources said included: (unit, key, source, value, quality, note)."""
    for name, unit in units(document):
        for key, detail in unit["details"].items():
            value = unit
            for step in key.split("."):
                value = value[step]
            for said in ([] if value is None else [detail | {"value": value}]) + detail.get("others", []):
                # CUDA gives a UUID without its prefix.
                told = said["value"].replace("MIG-", "GPU-") if key == "uuid" else said["value"]
                yield name, key, said["source"], told, said["quality"], said.get("note", "")


def is_true(claim, truth):
    unit, key, _, value, quality, note = claim
    known = [true[3] for true in truth if true[:2] == (unit, key)]
    if value in known:
        return True
    if key == "memory.available" and (unit, "vendor", "sysfs", "intel", "exact", "") in truth:
        # Only Level Zero tells of tiles, and one process can use them all.
        known += [true[3] for true in truth if true[:2] == (unit, "memory.free")]
    if key == "memory.available" or quality == "at_least":
        return bool(known) and value <= max(known)
    # A device with no address is named by its place in an API's list.
    is_place = key == "id" and value.startswith("opencl:")
    return quality == "estimate" or is_place or any(text in note for text in EXPLAINED)


def complaints(outcome, truth, fault):
    if outcome.status != 0:
        return [f"the command ended with {outcome.status}: {outcome.stderr}"]
    source = DRIVERS[fault["driver"]][0]
    said = list(claims(outcome.json))
    found = [f"it says {claim}" for claim in said if not is_true(claim, truth)]
    # What a partition has from its GPU goes when the partition does.
    kept = {repr(claim[:4]) for claim in said}
    truth = [true for true in truth if "/" not in true[0] or true[0] in dict(units(outcome.json))]
    sources = {row["name"] for row in outcome.json["sources"]} - {source}
    found += [f"it lost {true}" for true in truth if true[2] in sources and repr(true[:4]) not in kept]
    troubles = [(row["name"], row["status"]) for row in outcome.json["sources"] if row["status"] in TROUBLES]
    expected = {"crash": [(source, "crashed")], "hang": [(source, "timeout")]}.get(fault["action"])
    if (expected and troubles != expected) or any(name != source for name, _ in troubles):
        found.append(f"its sources in trouble are {troubles}")
    return found


def faults_for(calls, action):
    for (driver, function), count in calls.items():
        # The fake of the kernel is loaded into every process, and a library's loading has no result.
        if function == "load" and (driver == "drm" or action in ("fail", "nonsense")):
            continue
        if action == "crash" and function != "load" and not THOROUGH:
            continue
        fault = {"driver": driver, "call": function, "action": action, "code": DRIVERS[driver][1]}
        yield fault
        if THOROUGH and count > 1:
            alone = [count - 1] if action == "hang" else range(count)
            yield from (fault | {"after": before, "times": 1} for before in alone)


@pytest.mark.parametrize("action", ["fail", "nonsense", "crash"] + ["hang"] * THOROUGH)
@pytest.mark.parametrize("name", [name for name in FLEET if THOROUGH or not name.endswith("_old")])
def test_a_call_that_goes_wrong_costs_only_its_own_answers(tmp_path, name, action):
    sound = FLEET[name](tmp_path / "sound")
    truth = list(claims(sound.run("show", "--json", "--all").ok().json))
    faults = list(faults_for(Counter((call.driver, call.function) for call in sound.calls()), action))
    assert faults

    def suffer(number, fault):
        described = sound.folder / f"fault{number}.json"
        described.write_text(json.dumps(sound.description | {"log": None, "faults": [fault]}))
        # A hang outlasts the time that `run` allows, so only the time limit can end it.
        limit = ("--timeout", 3) if action == "hang" else ()
        outcome = sound.run("show", "--json", "--all", *limit, env={"WHICHGPU_FAKE_MACHINE": described})
        return [f"{fault}: {complaint}" for complaint in complaints(outcome, truth, fault)[:3]]

    with ThreadPoolExecutor(8 if action == "hang" else 2) as pool:
        found = [line for lines in pool.map(suffer, range(len(faults)), faults) for line in lines]
    print(f"{len(faults)} faults")
    if found:
        pytest.fail("\n".join(found), pytrace=False)
