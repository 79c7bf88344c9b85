"""`whichgpu pick`: filters, order, reasons and shell exports."""

import os
import re
import shutil

import pytest
from support import COMMAND, ROOT, GiB, gpu, sysroot
from support.vendors import amd, install_amd


@pytest.fixture
def box(machine):
    """CUDA counts them the other way round."""
    return machine(
        gpu("T4", utilization=5), gpu("A10", utilization=90), gpu("A100", used=70 * GiB, utilization=50)
    )


def picked(box, *arguments, **env):
    return box.run("pick", "--print", "index", *arguments, env=env).ok().stdout.strip()


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ([], "1"),
        (["-n", "3"], "1,0,2"),
        (["--name", "a100"], "2"),
        (["--name", "nvidia", "-n2"], "1,2"),
        (["--name", "$CARD"], "0"),
        (["--name", "cuda:0"], "2"),
        (["--most", "memory.total"], "2"),
        (["--most", "compute_capability"], "1"),
        (["--least", "utilization", "--vendor", "NVIDIA", "--api", "cuda"], "0"),
        (["--least", "memory.total", "--memory", "16GB"], "1"),
        (["--where", "compute_capability >= 8.0 and memory.total > 40GiB"], "2"),
        (["--where", "index != 1", "--where", "index != 0"], "2"),
        (["--where", "cuda.multiprocessors > 100", "--api", "opencl"], "2"),
    ],
)
def test_filters_and_order(box, filters, expected):
    assert picked(box, *filters, CARD="t4") == expected


def test_it_prints_ids_and_starts_only_nvml(box):
    ids = box.run("pick", "-n", "2", "--vendor", "nvidia", "--memory", "1G").ok().stdout
    assert ids == f"{box.gpus[1]['uuid']},{box.gpus[0]['uuid']}\n"
    assert {call.driver for call in box.calls()} == {"nvml"}
    assert not list(box.state_folder.iterdir())


def test_json_lists_the_chosen_devices(box):
    assert [device["index"] for device in box.run("pick", "-n2", "--json").ok().json["devices"]] == [1, 0]


def test_cuda_device_applies_when_no_name_is_given(box):
    assert picked(box, CUDA_DEVICE="t4") == "0"
    assert picked(box, CUDA_DEVICE="0") == "2"
    assert picked(box, "--name", "a10", CUDA_DEVICE="t4") == "1"
    refused = box.run("pick", env={"CUDA_DEVICE": "k40"})
    assert refused.status == 1 and "CUDA_DEVICE" in refused.stderr


def test_a_hidden_card_does_not_pass_its_name_to_a_longer_one(box):
    assert box.run("pick", "--name", "a10", env={"CUDA_VISIBLE_DEVICES": "0"}).status == 1


def test_a_refusal_says_why_for_each_gpu(box):
    box.gpus[2]["processes"] = [{"pid": os.getpid(), "memory": 70 * GiB}]
    box.save()
    mask = f"{box.gpus[0]['uuid']},{box.gpus[2]['uuid']}"
    refused = box.run("pick", "--memory", "20GiB", env={"CUDA_VISIBLE_DEVICES": mask})
    assert (refused.status, refused.stdout) == (1, "")
    head, t4, a10, a100 = refused.stderr.splitlines()
    assert head == "whichgpu: no GPU has 20GiB available"
    assert "never more than 14.4 GiB" in t4
    assert "hidden by CUDA_VISIBLE_DEVICES" in a10
    assert re.search(rf"8\.7 GiB available; py\S+ \(pid {os.getpid()}, user \S+\) holds 70\.0 GiB", a100)


def test_too_few_is_no(box):
    refused = box.run("pick", "-n", "2", "--name", "t4")
    assert refused.status == 1 and "2 GPUs are wanted, and only one" in refused.stderr


def test_an_unknown_value_is_cannot_tell_and_a_key_that_does_not_apply_is_no(machine):
    box = machine(gpu("T4", temperature=None))
    for filters in (
        ["--where", "temperature < 50"],
        ["--where", "not temperature < 50"],
        ["--least", "temperature"],
    ):
        assert box.run("pick", *filters).status == 3
    radeon = install_amd(machine(amd("R9700")))
    assert radeon.run("pick", "--where", "compute_capability >= 8").status == 1
    assert radeon.run("pick", "--api", "cuda").status == 1
    assert picked(radeon, "--api", "hip") == "0"


def test_without_free_memory_the_answer_names_the_question_that_can_be_asked(machine):
    box = machine()
    asking = ["pick", "--api", "opencl", "--from", ROOT / "tests/fixtures/reports/clinfo-amd.txt"]
    unsure = box.run(*asking, "--memory", "768MB")
    assert unsure.status == 3 and "cannot tell" in unsure.stderr
    box.run(*asking, "--where", re.search("--where '(.*)'", unsure.stderr)[1]).ok()
    assert box.run(*asking, "--memory", "768GB").status == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--memory", "768"], "768MiB"),
        (["--where", "memory.fre > 1G"], "did you mean memory.free"),
        (["--vendor", "nvida"], "did you mean nvidia"),
        (["--api", "metal"], "level-zero"),
        (["-n", "0"], "count"),
        (["--most", "name"], "no order"),
        (["--most", "power", "--least", "power"], "not both"),
        (["--name", "$UNSET"], "UNSET"),
        (["--print", "nmae"], "did you mean name"),
        (["--env=tcl"], "powershell"),
        (["--env", "--json"], "--env"),
    ],
)
def test_bad_usage_names_its_cause_before_any_driver_starts(box, arguments, cause):
    refused = box.run("pick", *arguments)
    assert refused.status == 2 and cause in refused.stderr
    assert box.calls() == []


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("sh", 'eval "$({} pick -n2 --env)"'),
        ("fish", "{} pick -n2 --env=fish | source"),
        ("tcsh", "eval `{} pick -n2 --env=csh`"),
    ],
)
def test_exports_work_in_their_shell(box, shell, script):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    seen = box.execute(shell, "-c", f"{script.format(COMMAND)}; printenv CUDA_VISIBLE_DEVICES").ok()
    assert seen.lines == box.run("pick", "-n2").lines


@pytest.mark.parametrize("mistake", ["--memory=1TiB", "--memroy=1GiB", "fish", "--json"])
def test_whatever_goes_wrong_the_shell_gets_a_command_that_fails(box, mistake):
    refused = box.run("pick", "--env=sh", mistake)
    assert refused.status != 0 and refused.lines == ["false"]


def test_exports_for_windows_shells(box):
    uuid = box.gpus[1]["uuid"]
    assert box.run("pick", "--env=powershell").ok().lines == [f"$env:CUDA_VISIBLE_DEVICES = '{uuid}'"]
    assert box.run("pick", "--env=cmd").ok().lines == [f'set "CUDA_VISIBLE_DEVICES={uuid}"']


def test_a_hostile_uuid_never_reaches_a_shell(machine):
    box = machine(gpu("T4", uuid="GPU-1$(reboot)"), sysfs=False)
    assert "reboot" not in box.run("pick", "--env").stdout


def test_across_hosts_the_best_one_is_named(machine, tmp_path):
    (tmp_path / "hosts").mkdir()
    for name, used in (("a", 60), ("b", 10), ("c", 30)):
        host = machine(gpu("H100", used=used * GiB))
        host.write({"proc/sys/kernel/hostname": name})
        (tmp_path / "hosts" / name).write_text(host.run("record").ok().stdout)
    asking = ["pick", "--from", tmp_path / "hosts", "--print", "index", "--memory"]
    assert host.run(*asking, "40GiB").ok().lines == ["b: 0"]
    assert host.run(*asking, "40GiB", "--json").ok().json["host"]["name"] == "b"
    each = host.run(*asking, "40GiB", "--each-host").ok()
    assert (each.lines, each.stderr.lower().count("replayed")) == (["b: 0", "c: 0"], 1)
    refused = host.run(*asking, "75GiB")
    assert refused.status == 1 and all(f"{name}: no GPU" in refused.stderr for name in "abc")


@pytest.mark.parametrize(
    ("filters", "status"),
    [
        (("--where", "memory.total < 17GiB"), 3),
        (("--where", "not memory.total > 17GiB"), 3),
        (("--where", "memory.total != 17GiB"), 3),
        (("--where", "memory.total > 17GiB or hip.warp_size == 64"), 3),
        (("--where", "memory.total > 8GiB"), 0),
        (("--where", "memory.total < 17GiB or vendor == nvidia"), 0),
        (("--where", "memory.total < 8GiB"), 1),
        (("--where", "memory.total < 17GiB and vendor == amd"), 1),
        (("--where", "memory.total > 8GiB and hip.warp_size == 64"), 1),
        (("--memory", "17GiB"), 3),
        (("--memory", "17GiB", "--api", "opencl"), 1),
    ],
)
def test_a_lower_bound_decides_only_what_it_proves(machine, filters, status):
    done = machine("T4").run("pick", "--sources", "opencl", *filters)
    assert done.status == status, done.stderr
    if status == 3 and filters[0] == "--where":
        assert "memory.total is at least 14." in done.stderr


def test_hosts_can_be_ordered_by_a_key_of_the_host(machine):
    stream = ""
    for name, size in (("small", 10), ("large", 200)):
        host = machine("H100")
        host.write({"proc/sys/kernel/hostname": name})
        host.set_host_memory(256 * GiB, size * GiB)
        stream += host.run("record").ok().stdout
    for order, name in (("--most", "large"), ("--least", "small")):
        picked = host.run("pick", "--from=-", order, "host.memory.available", "--print=index", stdin=stream)
        assert picked.ok().lines == [f"{name}: 0"]


@pytest.mark.parametrize("driver", ["nouveau", "NovaCore"])
def test_cuda_offers_no_card_that_a_community_driver_holds(machine, driver):
    sysroot.need_linux()
    refused = machine("T4", gpu("RTX 4090", driver=driver)).run("pick", "--api=cuda", "-n2")
    assert refused.status == 1


@pytest.mark.parametrize("condition", ["memory.bandwidth > 1TB/s", "cuda.l2_cache > 1MiB"])
def test_a_key_that_is_newer_than_a_recording_is_unknown_and_not_lacking(machine, condition):
    recording = ROOT / "tests/fixtures/recorded/h200.jsonl"
    refused = machine().run("pick", "--from", recording, "--where", condition)
    assert refused.status == 3 and "is unknown" in refused.stderr
    assert "nearest" not in machine().run("get", condition.split()[0], "--from", recording).stderr
