"""Drivers that are missing, old or broken."""

from support import opencl_cpu, opencl_platform


def sources(box, *arguments):
    return {each["name"]: each for each in box.run("show", "--json", *arguments).ok().json["sources"]}


def test_no_driver_a_stub_and_a_crash_are_three_answers(machine):
    bare, stub, crashing = machine(), machine(cuda=True), machine(cuda=True)
    stub.fault("cu*", 34)
    crashing.fault("cuInit", "crash")
    told = [sources(box)["cuda"] for box in (bare, stub, crashing)]
    assert [each["status"] for each in told] == ["absent", "failed", "crashed"]
    assert "stub" in told[1]["message"]
    assert [box.run("get", "name").status for box in (bare, stub, crashing)] == [1, 3, 3]


def test_after_an_upgrade_with_no_reboot_the_gpu_is_present_and_unusable(machine):
    box = machine("H100")
    box.fault("nvmlInit*", 18)
    box.fault("cuInit", 803)
    (device,) = box.run("--json").ok().json["devices"]
    assert (device["name"], device["usable"]) == ("NVIDIA H100 80GB HBM3", False)
    assert device["memory"]["available"] is None
    assert "version mismatch" in box.run().stdout


def test_an_opencl_driver_that_aborts_as_it_loads_is_named_and_the_others_answer(machine):
    box = machine("H100")
    box.add_icd("pocl", opencl_platform("Portable Computing Language", [opencl_cpu()]))
    box.add_icd("broken", opencl_platform("Broken", []))
    box.fault("load", "abort", driver="broken")
    told = box.run("show", "--all", "--json").ok()
    assert [each["opencl"]["platform_name"] for each in told.json["devices"]] == [
        "NVIDIA CUDA",
        "Portable Computing Language",
    ]
    assert "broken" in told.stderr and "crashed" in told.stderr


def test_a_driver_that_hangs_costs_its_own_answers(machine):
    box = machine("H100")
    box.fault("cuInit", "hang", milliseconds=600_000)
    told = box.run("show", "--json", "--timeout", "3").ok().json
    assert [each["name"] for each in told["sources"] if each["status"] == "timeout"] == ["cuda"]
    assert told["devices"][0]["memory"]["free"] > 0
    assert told["devices"][0]["cuda"]["warp_size"] is None


def test_what_a_driver_prints_reaches_nobody(machine):
    box = machine("H100")
    box.fault("nvmlInit*", "print", text="noise\n")
    told = box.run("get", "compute_capability").ok()
    assert (told.stdout, told.stderr) == ("9.0\n", "")


def test_a_missing_function_costs_only_the_values_that_need_it(machine):
    box = machine("H100", nvml="old", cuda="old")
    (device,) = box.run("show", "--json").ok().json["devices"]
    assert (device["memory"]["reserved"], device["cuda"]["warp_size"]) == (None, 32)
    assert "reserved" in device["details"]["memory.reserved"]["reason"]


def test_sources_that_are_left_out_are_not_loaded(machine):
    box = machine("H100")
    told = sources(box, "--sources", "host,cuda")
    assert (told["nvml"]["status"], told["cuda"]["status"]) == ("skipped", "ok")
    assert {call.driver for call in box.calls()} == {"cuda"}


def test_each_driver_has_a_process_of_its_own(machine):
    box = machine("H100")
    box.run("show").ok()
    assert len({call.pid for call in box.calls()}) == len({call.driver for call in box.calls()}) == 3
