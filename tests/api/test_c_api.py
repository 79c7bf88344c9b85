"""The C API, from a C program."""

from pathlib import Path

import pytest
from support import LIBRARY, ROOT, GiB, MiB, gpu, run
from support.compilers import STRICT, build


@pytest.fixture
def calls():
    return build("gcc", "-std=c99", "-pedantic", *STRICT, ROOT / "tests/api/calls.c")


@pytest.fixture
def box(machine):
    return machine("K40", gpu("H100", used=30 * GiB))


def test_memory_is_what_the_command_says_and_the_default_is_cudas_first(box, calls):
    for device, total in (["k40"], 11520), ([], 81559):
        available = box.get("memory.available", *(device or ["1"]))
        assert box.execute(calls, "memory", *device).ok().lines == [f"0 {available} {total * MiB}"]


def test_what_is_known_is_filled_though_the_rest_is_not(machine, calls):
    figures, reason = machine("H100", nvml=False).execute(calls, "memory").ok().lines
    assert figures == f"3 -1 {81079 * MiB}"
    assert "memory.available" in reason


def test_with_no_gpu_the_status_says_so_and_nothing_is_printed(machine, calls):
    told = machine().execute(calls, "memory").ok()
    assert (told.lines[:2], told.stderr) == (["1 -1 -1", "no GPU was found"], "")


def test_each_common_question_is_one_call(box, calls):
    assert box.execute(calls, "one-call").ok().lines == [
        f"0 {200 * GiB} {256 * GiB}",
        "0 3 5",
        "0 1",
        "0 32",
        "0 2147483647 65535",
        "0 71.5",
        "0 NVIDIA H100 80GB HBM3",
    ]


def test_null_pointers_short_buffers_and_wrong_types_get_a_status_and_a_message(box, calls):
    *failures, outputs = box.execute(calls, "mistakes").ok().lines
    assert [line[0] for line in failures] == list("225622")
    for line, words in zip(failures, ("null", "memory.free?", "type text", "11 bytes", "null", "null")):
        assert words in line
    assert outputs == "-1 Tesla 0"


def test_a_handle_gives_devices_sources_and_reasons(machine, calls):
    box = machine("K40", "H100", nvml="old")
    assert box.execute(calls, "details").ok().lines == [
        *(each["uuid"] for each in box.gpus),
        "nvml exact",
        "unknown: this driver does not tell reserved memory from used",
        "ok",
    ]


@pytest.mark.parametrize(("mode", "is_in_caller"), [("follow", False), ("follow-in-process", True)])
def test_a_refresh_starts_no_driver_and_closing_leaves_no_process(box, calls, mode, is_in_caller):
    caller = box.start(calls, mode)
    before = int(caller.stdout.readline().split()[0])
    box.set_used(0, GiB)
    box.set_host_memory(total=256 * GiB, available=GiB)
    assert caller.communicate("\n", timeout=60)[0].splitlines() == [f"{before - GiB} {GiB}", "no child"]
    (start,) = (call for call in box.calls() if call.function.startswith("nvmlInit"))
    assert (start.pid == caller.pid) == is_in_caller


def test_a_handle_keeps_no_runtime_that_it_does_not_need(box, calls):
    box.start(calls, "follow").stdout.readline()
    assert {call.driver for call in box.calls()} == {"nvml", "cuda", "nvidia"}
    assert {call.driver for call in box.calls() if Path(f"/proc/{call.pid}").exists()} == {"nvml"}


def test_a_child_forked_after_a_query_can_start_cuda(box, calls):
    assert box.execute(calls, "fork").ok().lines == ["0 not loaded", "cuInit 0"]


def test_only_our_own_symbols_are_exported():
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).ok().lines
    assert "whichgpu_memory" in symbols
    assert [name for name in symbols if not name.startswith("whichgpu_")] == []
