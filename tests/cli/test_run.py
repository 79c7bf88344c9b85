"""`whichgpu run`: what the command sees, and that it is the command which runs."""

import os
import shutil
import signal

import pytest
from support import COMMAND, GiB, gpu, mig, sysroot
from support.jobs import IDLE, hold, python_job, reservations
from support.processes import has_ended, wait_until
from support.vendors import amd, install_amd, install_intel, install_level_zero, intel


def environment_under(box, *options, **env):
    return dict(line.split("=", 1) for line in box.run("run", *options, "--", "env", env=env).ok().lines)


def visible_under(box, *options, **env):
    """The numbers of the GPUs and partitions that the command's runtimes would show."""
    devices = box.run("run", *options, "--", COMMAND, "show", "--json", env=env).ok().json["devices"]
    units = [unit for device in devices for unit in device["partitions"] or [device]]
    return [
        f"{unit['index']}.{unit['partition']}" if "partition" in unit else str(unit["index"])
        for unit in units
        if unit["visible"]
    ]


def test_the_command_is_the_process_with_its_streams_status_and_signals(machine):
    box = machine("H100")
    done = box.run("run", "--", "sh", "-c", 'cat; echo "$1" >&2; exit 42', "sh", "--help", stdin="in")
    assert (done.status, done.stdout, done.stderr) == (42, "in", "--help\n")
    job = hold(box, command=("sh", "-c", "echo $$; exec cat"))
    assert int(job.said) == job.pid
    job.terminate()
    assert job.wait(30) == -signal.SIGTERM


@pytest.mark.parametrize("hangup", [signal.SIG_DFL, signal.SIG_IGN], ids=["plain", "nohup"])
def test_the_command_inherits_no_child_descriptor_or_signal_setting(machine, hangup):
    box = machine("H100")
    script = (
        "import os; os.system('ls /proc/$PPID/fd; grep -E \"Sig(Blk|Ign)\" /proc/$PPID/status'); os.wait()"
    )
    start = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, hangup)}
    plain = box.execute(*python_job(script), **start)
    placed = box.run("run", "--", *python_job(script), **start)
    assert placed == plain and "ChildProcessError" in placed.stderr


def test_a_driver_that_is_slow_crashes_or_hangs_leaves_no_helper(machine):
    for action, details, status in (
        ("hang", {"milliseconds": 250}, 0),
        ("crash", {}, 125),
        ("hang", {}, 125),
    ):
        box = machine("H100")
        box.fault("nvmlInit*", action, **details)
        limit = "20" if details else "0.3"
        assert box.run("run", "--timeout", limit, "--memory", "1G", "--", "true").status == status
        for call in box.calls():
            wait_until(lambda pid=call.pid: has_ended(pid))


def test_statuses_of_its_own(machine):
    box = machine("T4")
    assert box.run("run", "--", "no-such-program").status == 127
    assert box.run("run", "--", box.folder / "machine.json").status == 126
    assert box.run("run", "--memory", "40GiB", "--", "true").status == 125
    assert machine().run("run", "--", "true").status == 125
    for usage in (["--memory", "40", "--", "true"], ["--wait=soon", "--", "true"], []):
        assert box.run("run", *usage).status == 2
    assert reservations(box) == []


@pytest.mark.parametrize("words", [["echo", "-n", "1"], ["--wait", "60", "--", "echo"]])
def test_the_commands_options_are_never_taken_for_ours(machine, words):
    refused = machine("T4").run("run", *words)
    assert (refused.status, refused.stdout) == (2, "") and "after --" in refused.stderr


def test_a_replay_runs_nothing(machine):
    box = machine("T4")
    refused = box.run("run", "--from", "-", "--", "echo", "ran", stdin=box.run("record").ok().stdout)
    assert (refused.status, refused.stdout) == (2, "") and "replayed" in refused.stderr


def test_masks_hold_uuids_or_numbers_and_stay_inside_the_inherited_one(machine):
    box = machine("T4", "A100", "A10")
    t4, a100, a10 = (card["uuid"] for card in box.gpus)
    assert environment_under(box, "-n", "2")["CUDA_VISIBLE_DEVICES"] == f"{a100},{a10}"
    assert {call.driver for call in box.calls()} == {"nvml"}
    assert environment_under(box, CUDA_VISIBLE_DEVICES="2")["CUDA_VISIBLE_DEVICES"] == t4
    assert environment_under(box, "--numbers", "-n", "2")["CUDA_VISIBLE_DEVICES"] == "1,2"
    assert visible_under(box, "--numbers", CUDA_VISIBLE_DEVICES="1,2") == ["2"]
    assert box.run("run", "--", "true", env={"CUDA_VISIBLE_DEVICES": ""}).status == 125


def test_numbers_count_the_gpus_that_only_the_kernel_has_listed(machine):
    box = machine("H100", "H100")
    inside = environment_under(box, "--numbers", "--name", "1", WHICHGPU_SOURCES="sysfs")
    assert inside["CUDA_VISIBLE_DEVICES"] == "1"


@pytest.mark.parametrize(
    ("named", "options", "name"), [("1", [], "T4"), ("t4", [], "T4"), ("t4", ["--name", "a10"], "A10")]
)
def test_cuda_device_still_names_the_gpu_inside(machine, named, options, name):
    inside = machine("T4", "A10").run(
        "run", *options, "--", COMMAND, "get", "name", "default", env={"CUDA_DEVICE": named}
    )
    assert name in inside.ok().stdout


def test_a_mig_instance_keeps_its_uuid(machine):
    box = machine(gpu("A100", mig=[mig(), mig("3g.40gb")]))
    assert visible_under(box) == visible_under(box, "--numbers") == ["0.1"]


@pytest.mark.parametrize("numbers", [[], ["--numbers"]])
@pytest.mark.parametrize("second", ["CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"])
def test_on_amd_the_two_masks_never_hide_everything(machine, second, numbers):
    cards = [amd("R9700", unique_id=f"{place + 1:016x}", used=place * GiB) for place in range(4)]
    box = install_amd(machine(*cards), order=[1, 0, 3, 2])
    inherited = {"ROCR_VISIBLE_DEVICES": "1,2,3", second: "1,2"}
    assert visible_under(box, *numbers, **inherited) == ["2"]
    assert visible_under(box, *numbers, "-n", "2", **inherited) == ["2", "3"]
    inside = environment_under(box, *numbers, **inherited)
    assert (inside["ROCR_VISIBLE_DEVICES"], inside[second]) == ("3" if numbers else f"GPU-{3:016x}", "0")


@pytest.mark.parametrize(("vendor", "index"), [("nvidia", "0"), ("amd", "1"), ("intel", "3")])
def test_other_vendors_gpus_are_hidden_too(machine, vendor, index):
    box = machine("T4", amd("R9700"), intel("B580", used=4 * GiB), intel("B580"))
    install_level_zero(install_intel(install_amd(box)))
    assert visible_under(box, "--vendor", vendor) == [index]


def test_ranks_are_dealt_in_turn_and_only_on_request(machine):
    box = machine(gpu("H100", used=GiB), "T4", "H100")
    for variable in ("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"):
        dealt = [visible_under(box, "--per-rank", "--name", "h100", **{variable: rank}) for rank in range(3)]
        assert dealt == [["0"], ["2"], ["0"]]
    assert visible_under(box, SLURM_LOCALID="1") == ["2"]
    assert visible_under(box, "--per-rank", SLURM_LOCALID="0", OMPI_COMM_WORLD_LOCAL_RANK="1") == ["1"]
    assert "no launcher" in box.run("run", "--per-rank", "--", "true").ok().stderr
    assert box.run("run", "--per-rank", "--", "true", env={"SLURM_LOCALID": "x"}).status == 2


def test_ranks_agree_though_each_one_fills_its_gpu(machine):
    box = machine("H100", gpu("H100", used=60 * GiB), "H100", "H100")
    jobs = [hold(box, "--per-rank", "--memory", "50GiB", env={"SLURM_LOCALID": rank}) for rank in (1, 2, 0)]
    assert [job.said for job in jobs] == [box.gpus[place]["uuid"] for place in (2, 3, 0)]


@pytest.mark.parametrize("options", [[], ["--wait"]])
def test_ranks_agree_on_an_order_that_each_one_changes(machine, options):
    box = machine("H100", "H100", "H100")
    filters = ("--per-rank", "--memory", "10GiB", "--most", "memory.available", *options)
    jobs = [hold(box, *filters, env={"SLURM_LOCALID": rank}) for rank in range(3)]
    assert [job.said for job in jobs] == [card["uuid"] for card in box.gpus]


def test_24_ranks_on_four_mi300a_get_a_partition_each(machine):
    box = install_amd(
        machine(*[amd("MI300A", partitions=6, unique_id=f"{place + 1:08x}00000000") for place in range(4)])
    )
    dealt = [environment_under(box, "--per-rank", SLURM_LOCALID=rank) for rank in range(24)]
    assert len({inside["ROCR_VISIBLE_DEVICES"] for inside in dealt}) == 24
    for rank, partition in ((0, "0.0"), (7, "1.1"), (23, "3.5")):
        assert visible_under(box, "--per-rank", SLURM_LOCALID=rank) == [partition]


def test_ranks_leave_the_integrated_gpu_alone(machine):
    box = install_amd(machine(amd("Raphael"), amd("R9700")))
    assert [visible_under(box, "--per-rank", SLURM_LOCALID=rank) for rank in range(2)] == [["1"], ["1"]]


@pytest.mark.parametrize("launcher", ["mpirun.openmpi", "mpirun.mpich"])
def test_a_real_mpirun_spreads_its_ranks_evenly(machine, launcher):
    if not shutil.which(launcher):
        pytest.skip(f"{launcher} is not installed")
    box = machine(*["H100"] * 4)
    options = (
        ["--oversubscribe", *(["--allow-run-as-root"] if os.geteuid() == 0 else [])]
        if "openmpi" in launcher
        else []
    )
    rank = ["sh", "-c", "echo $OMPI_COMM_WORLD_RANK$PMI_RANK $CUDA_VISIBLE_DEVICES"]
    launched = box.execute(
        launcher, *options, "-n", "8", COMMAND, "run", "--per-rank", "--memory", "30GiB", "--", *rank
    )
    assert sorted(launched.ok().lines) == [f"{rank} {box.gpus[rank % 4]['uuid']}" for rank in range(8)]


def test_a_real_mpirun_of_mpich_is_told_from_an_earlier_one(machine):
    if not shutil.which("mpirun.mpich"):
        pytest.skip("mpirun.mpich is not installed")
    box = machine("H100", "H100")
    for card in box.gpus:
        launch = box.start(
            "mpirun.mpich", "-n", "1", COMMAND, "run", "--per-rank", "--exclusive", "--", *IDLE
        )
        assert launch.stdout.readline().strip() == card["uuid"]


def test_a_torchrun_is_told_from_an_earlier_one(machine):
    box = machine("H100", "H100")
    for port, card in enumerate(box.gpus, 29500):
        launch = {"LOCAL_RANK": 0, "TORCHELASTIC_RUN_ID": "none", "MASTER_PORT": port}
        assert hold(box, "--per-rank", "--exclusive", env=launch).said == card["uuid"]


@pytest.mark.parametrize("option", ["-h", "--help", "--version"])
def test_an_option_after_the_program_is_never_taken_for_ours(machine, option):
    refused = machine("H100").run("run", "df", option)
    assert (refused.status, refused.stdout) == (2, "") and "goes after --" in refused.stderr
    assert "whichgpu" in machine().run("run", "--memory", "1GiB", option).ok().stdout


def test_a_relative_state_folder_is_found_after_the_job_changes_directory(machine, tmp_path):
    sysroot.need_linux()
    script = 'cd / && "$0" get memory.granted 0'
    command = ("run", "--memory", "4GiB", "--", "sh", "-c", script, COMMAND)
    told = machine("H100").run(*command, env={"WHICHGPU_STATE_DIR": "state"}, cwd=tmp_path)
    assert told.ok().lines == [str(4 * GiB)] and (tmp_path / "state").is_dir()
