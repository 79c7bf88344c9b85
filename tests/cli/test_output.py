"""The list, the help, and what a mistake is told."""

import re

import pytest
from support import GiB, gpu, opencl_cpu, opencl_platform
from support.terminal import on_terminal

ESCAPE = "\x1b"


@pytest.fixture
def box(machine):
    return machine("K40", gpu("H100", used=30 * GiB))


def test_the_list_is_aligned_and_shows_units_and_a_bar(box):
    header, k40, h100, *rest = box.run().ok().lines
    assert k40.index("11.2 GiB") == h100.index("79.6 GiB") == header.index("TOTAL") - 3
    assert "████░░░░░░" in h100
    assert "200.0 GiB available of 256.0 GiB" in "\n".join(rest)


def test_sensors_are_read_and_shown_on_request(box):
    assert "°C" not in box.run().ok().stdout
    assert "nvmlDeviceGetPowerUsage" not in box.called()
    assert box.run("--sensors").ok().lines[1].split()[-6:-1] == ["0%", "34", "°C", "72", "W"]
    assert box.run("--json").ok().json["devices"][0]["temperature"] == 34


def test_colour_is_only_for_a_terminal_and_not_under_no_color(box):
    assert ESCAPE not in box.run().ok().stdout
    assert ESCAPE in on_terminal(box, columns=120)
    assert ESCAPE not in on_terminal(box, columns=120, env={"NO_COLOR": "1"})


@pytest.mark.parametrize("columns", [40, 60, 80])
def test_the_list_fits_the_terminal_and_keeps_what_is_available(box, columns):
    table = on_terminal(box, columns=columns, env={"NO_COLOR": "1"}).splitlines()[:3]
    assert max(map(len, table)) <= columns
    assert "~48.6 GiB" in table[2]


def test_with_no_gpu_the_list_says_why_and_shows_cpu_devices(machine):
    box = machine()
    box.add_icd("pocl", opencl_platform("Portable Computing Language", [opencl_cpu()]))
    listed = box.run().ok().stdout
    assert listed.startswith("No GPU was found")
    assert "libcuda.so.1 is not installed" in listed or "nvcuda.dll" in listed
    assert "EPYC 7763" in listed


def test_a_cpu_device_is_beside_the_gpus_only_with_all(box):
    box.add_icd("pocl", opencl_platform("Portable Computing Language", [opencl_cpu()]))
    assert [each["kind"] for each in box.run("--json").ok().json["devices"]] == ["gpu", "gpu"]
    assert [each["kind"] for each in box.run("--json", "--all").ok().json["devices"]] == ["gpu", "gpu", "cpu"]


def test_a_drivers_text_cannot_steer_the_terminal(machine):
    name = 'Evil "card"\x1b[2J\x07'
    box = machine(gpu("H100", name=name), sysfs=False)
    for command in (["list"], ["show"], ["get", "name"]):
        assert not re.search("[\x1b\x07]", box.run(*command).ok().stdout)
    assert box.run("--json").ok().json["devices"][0]["name"] == name


def test_options_go_before_or_after_the_command(box):
    assert box.run("--json", "show", "1").ok().stdout == box.run("show", "1", "--json").ok().stdout


def test_every_commands_help_has_an_example(box):
    listing = box.run("--help").ok().stdout.split("Commands:")[1].split("Options:")[0]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert {"list", "show", "get", "explain", "record"} <= set(commands)
    for command in commands:
        assert f"whichgpu {command}" in box.run(command, "-h").ok().stdout.split("Example")[1]


def test_explain_takes_keys_and_other_tools_labels(box):
    assert "memory.available" in box.run("explain").ok().stdout
    assert "bytes" in box.run("explain", "memory.free").ok().stdout
    assert "opencl.global_memory" in box.run("explain", "Global memory size").ok().stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["get", "memory.avalable"], "did you mean memory.available?"),
        (["get", "memory.avail"], "did you mean memory.available?"),
        (["explain", "temprature"], "did you mean temperature?"),
        (["lst"], "did you mean list?"),
        (["--sources", "nvm"], "did you mean nvml?"),
        (["--timeout", "soon"], "a number of seconds"),
        (["--sysroot", "/no/such/folder"], "/no/such/folder"),
        (["get"], "KEY"),
        (["--jsn"], "--jsn"),
    ],
)
def test_a_mistake_gets_one_message_and_no_answer(box, arguments, words):
    told = box.run(*arguments)
    assert (told.status, told.stdout, len(told.stderr.splitlines())) == (2, "", 1)
    assert words in told.stderr


def test_every_key_fits_its_column_in_show(machine):
    names = [key["name"] for key in machine().run("explain", "--json").ok().json["keys"]]
    assert max(map(len, names)) <= 29
