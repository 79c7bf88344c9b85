"""Reservations and their queue, on simulated GPUs."""

import fcntl
import json
import os
import signal
from pathlib import Path

import pytest
from support import COMMAND, LIBRARY, GiB, MiB, gpu, wine
from support.compilers import is_sanitized
from support.jobs import available, enqueue, finish, hold, python_job, reservations, submit
from support.processes import has_ended, wait_until
from support.programs import IS_WINDOWS
from support.real_cuda import ALLOCATE

CONTEXT = 592 * MiB  # as it is estimated for an H100


def spelled(folder):
    """Messages give the state folder's absolute path."""
    return wine.path(folder) if IS_WINDOWS else str(folder)


@pytest.fixture
def box(machine):
    return machine("H100")


def can_run(box, *options):
    return {0: True, 125: False}[box.run("run", *options, "--", "true").status]


def keeper_of(box):
    """The process that holds the one file of the ledger open."""
    [entry] = box.state_folder.iterdir()
    for process in Path("/proc").glob("[0-9]*"):
        if any(os.path.realpath(link) == str(entry) for link in process.glob("fd/*") if os.path.exists(link)):
            return int(process.name)
    raise AssertionError("there is no keeper")


def test_a_reservation_lowers_what_others_can_have_until_its_command_ends(box):
    idle = available(box)
    job = hold(box, "--memory", "30GiB")
    assert available(box) == idle - 30 * GiB - CONTEXT
    assert int(box.get("memory.available", "--from", "-", stdin=box.run("record").ok().stdout)) == available(
        box
    )
    refused = box.run("run", "--memory", "60GiB", "--", "true")
    assert refused.status == 125 and f"sh (pid {job.pid}" in refused.stderr and "--wait" in refused.stderr
    finish(job)
    assert available(box) == idle
    wait_until(lambda: not list(box.state_folder.iterdir()))


def test_jobs_that_reserve_no_bytes_still_spread(machine):
    box = machine("H100", "H100")
    idle = available(box)
    jobs = [submit(box) for _ in range(6)]
    assert sorted(job.stdout.readline().strip() for job in jobs) == sorted(
        card["uuid"] for card in box.gpus * 3
    )
    assert available(box) == idle


def test_of_jobs_that_start_together_only_those_that_fit_run(box):
    jobs = [submit(box, "--memory", "30GiB") for _ in range(8)]
    assert sum(bool(job.stdout.readline()) for job in jobs) == 2


def test_it_outlasts_a_command_that_closes_every_descriptor(box):
    hold(
        box,
        "--memory",
        "50GiB",
        command=python_job("import os; os.closerange(3, 9999); print(1, flush=True); input()"),
    )
    assert not can_run(box, "--memory", "50GiB")


def test_it_does_not_outlast_a_command_that_leaves_a_daemon(box):
    finish(hold(box, "--memory", "50GiB", command=("sh", "-c", "sleep 100 & echo started")))
    assert can_run(box, "--memory", "50GiB")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_it_follows_its_command_whatever_becomes_of_the_keeper(box, fate):
    job = hold(box, "--memory", "50GiB")
    keeper = keeper_of(box)
    os.kill(keeper, fate)
    assert not can_run(box, "--memory", "50GiB")
    job.kill()
    job.wait()
    assert can_run(box, "--memory", "50GiB")
    if fate == signal.SIGSTOP:
        os.kill(keeper, signal.SIGCONT)
    wait_until(lambda: has_ended(keeper) and not list(box.state_folder.iterdir()))


def test_a_job_in_another_container_counts_while_its_file_is_locked(box):
    entry = {
        "version": 1,
        "pid": 2**30,
        "process_space": "other",
        "devices": [{"id": box.gpus[0]["uuid"], "bytes": 50 * GiB}],
    }
    with (box.state_folder / "other.job").open("w") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        print(json.dumps(entry), file=file, flush=True)
        assert not can_run(box, "--memory", "50GiB")
        assert "another container" in box.run("ps").ok().stdout
        assert box.run("ps", entry["pid"]).status == 1
    assert can_run(box, "--memory", "50GiB")


@pytest.mark.skipif(is_sanitized(), reason="Python cannot load an instrumented driver")
def test_what_a_child_of_the_job_allocates_counts_once(box):
    idle = available(box)
    hold(box, "--memory", "30GiB", command=("sh", "-c", '"$@"; true', "sh", *python_job(ALLOCATE, 20 * GiB)))
    assert int(box.get("memory.used", "0")) > 20 * GiB
    assert available(box) == idle - 30 * GiB - CONTEXT


@pytest.mark.parametrize(("is_ours", "used", "taken"), [(False, 20, 50), (True, 20, 30), (True, 0, 30)])
def test_an_allocation_redeems_a_reservation_only_if_it_is_the_jobs_and_shows_as_used(
    box, is_ours, used, taken
):
    idle = available(box)
    job = hold(box, "--memory", "30GiB")
    box.gpus[0]["processes"] = [{"pid": job.pid if is_ours else 2**30, "memory": 20 * GiB}]
    box.set_used(0, used * GiB)
    assert available(box) == idle - taken * GiB - CONTEXT


def test_a_job_is_not_kept_from_its_own_reservation(box):
    inner = [COMMAND, "run", "--memory", "70GiB", "--", COMMAND, "get", "memory.available"]
    assert box.run("run", "--exclusive", "--memory", "70GiB", "--", *inner).ok().lines == [
        str(available(box))
    ]


def test_exclusive_takes_a_whole_gpu_that_nobody_uses(machine):
    box = machine("H100", "T4", gpu("A100", used=GiB, processes=[{"pid": 2**30, "memory": GiB}]))
    hold(box, "--name", "h100")
    assert hold(box, "--exclusive").said == box.gpus[1]["uuid"]
    assert available(box, "1") == 0
    assert not can_run(box, "--exclusive")
    assert not can_run(box, "--name", "t4")


def test_a_gpu_is_not_taken_for_unused_because_its_driver_failed(machine):
    box = machine(gpu("H100", used=70 * GiB))
    box.fault("nvmlInit*", 999)
    assert not can_run(box, "--exclusive")
    picked = box.run("pick", "--exclusive")
    assert picked.status == 3 and "whether it is in use is unknown" in picked.stderr


def test_a_gpu_in_exclusive_compute_mode_gets_one_job(machine):
    box = machine(gpu("H100", compute_mode=3))
    hold(box)
    assert not can_run(box)


def test_a_large_job_is_not_overtaken_by_small_ones(box):
    first = hold(box, "--memory", "30GiB")
    large = enqueue(box, "--memory", "70GiB")
    small = enqueue(box, "--memory", "20GiB")
    assert not can_run(box, "--memory", "1GiB")
    assert can_run(box)
    assert [waiter["pid"] for waiter in box.run("ps", "--json").json["queue"]] == [large.pid, small.pid]
    finish(first)
    assert large.stdout.readline()
    assert [held["pid"] for held in reservations(box)] == [large.pid]
    finish(large)
    assert small.stdout.readline()


def test_a_queue_for_one_gpu_does_not_hold_up_another(machine):
    box = machine("H100", "T4")
    hold(box, "--memory", "50GiB")
    enqueue(box, "--memory", "50GiB")
    assert hold(box, "--wait", "--memory", "1GiB").said == box.gpus[1]["uuid"]


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_waiter_that_is_killed_or_stopped_holds_up_nobody(box, fate):
    hold(box, "--memory", "30GiB")
    large = enqueue(box, "--memory", "70GiB")
    small = enqueue(box, "--memory", "20GiB")
    large.send_signal(fate)
    assert small.stdout.readline()


def test_it_waits_for_memory_that_nobody_reserved(machine):
    box = machine(gpu("H100", used=70 * GiB))
    job = enqueue(box, "--memory", "30GiB")
    box.set_used(0, 0)
    assert job.stdout.readline()


def test_waiting_ends_at_its_limit(box):
    hold(box, "--exclusive")
    refused = box.run("run", "--wait=0.2", "--", "true")
    assert refused.status == 125 and "gave up waiting after 0.2 s" in refused.stderr
    assert len(list(box.state_folder.glob("[!.]*"))) == 1


@pytest.mark.parametrize(
    "filters", [["--memory", "79GiB"], ["-n", "2"], ["--name", "t4"], ["--where", "memory.free > 100GiB"]]
)
def test_what_could_never_fit_is_refused_at_once(box, filters):
    refused = box.run("run", "--wait", *filters, "--", "true")
    assert refused.status == 125 and "never" in refused.stderr


def test_a_missing_state_folder_is_made_for_all_users(box):
    box.state_folder.rmdir()
    box.run("pick").ok()
    assert not box.state_folder.exists()
    box.run("run", "--", "true", umask=0o077).ok()
    assert box.state_folder.stat().st_mode & 0o7777 == 0o1777


@pytest.mark.parametrize("path", ["/proc/whichgpu", "/proc/self", "/dev/null"])
def test_an_unusable_state_folder_is_named_and_stops_no_query(box, path):
    refused = box.run("run", "--wait", "--", "true", env={"WHICHGPU_STATE_DIR": path})
    assert (
        refused.status == 125 and spelled(path) in refused.stderr and "WHICHGPU_STATE_DIR" in refused.stderr
    )
    box.run("pick", env={"WHICHGPU_STATE_DIR": path}).ok()


def test_a_damaged_entry_of_a_live_job_is_named(box):
    job = hold(box, "--memory", "50GiB")
    [entry] = box.state_folder.glob("[!.]*")
    entry.write_text("{nonsense")
    refused = box.run("run", "--wait", "--", "true")
    assert refused.status == 125 and f"{spelled(entry.parent)}/{entry.name} is damaged" in refused.stderr
    assert "is damaged" in box.run("list").ok().stderr
    finish(job)
    wait_until(lambda: can_run(box))


def test_planted_files_are_not_followed_or_written(box):
    victim = box.folder / "victim"
    victim.write_text("precious")
    (box.state_folder / "1.job").symlink_to(victim)
    os.link(victim, box.state_folder / "2.job")
    os.mkfifo(box.state_folder / "3.job")
    (box.state_folder / "4.job").mkdir()
    assert can_run(box, "--memory", "70GiB")
    assert victim.read_text() == "precious"


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root to make another user's link")
def test_another_users_link_is_no_state_folder(box):
    link = box.folder / "link"
    link.symlink_to(box.state_folder)
    box.run("run", "--", "true", env={"WHICHGPU_STATE_DIR": link}).ok()
    os.lchown(link, 61001, 61001)
    refused = box.run("run", "--", "true", env={"WHICHGPU_STATE_DIR": link})
    assert refused.status == 125 and "symbolic link" in refused.stderr


def test_a_lock_that_is_never_released_is_named_and_stops_no_query(box):
    folder = os.open(box.state_folder, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    box.run("pick").ok()
    refused = box.run("run", "--wait", "--", "true")
    os.close(folder)
    assert refused.status == 125 and f"(pid {os.getpid()})" in refused.stderr


RESERVE_TWICE = """
import ctypes, os, sys
lib = ctypes.CDLL(sys.argv[1])
wanted, held, room = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int64()
lib.whichgpu_selection_create(ctypes.byref(wanted))
lib.whichgpu_selection_set(wanted, b"memory", b"50GiB")
statuses = [lib.whichgpu_reserve(None, wanted, place, None) for place in (ctypes.byref(held), None)]
if os.fork() == 0:
    lib.whichgpu_release(held)
    os._exit(0)
os.wait()
lib.whichgpu_memory(None, ctypes.byref(room), None)
print(*statuses, room.value, flush=True)
input()
lib.whichgpu_release(held)
print(flush=True)
input()
"""


@pytest.mark.skipif(is_sanitized(), reason="Python cannot load an instrumented library")
def test_a_program_reserves_for_itself(box):
    idle = available(box)
    program = box.start(*python_job(RESERVE_TWICE, LIBRARY))
    assert program.stdout.readline() == f"0 1 {idle}\n"
    assert available(box) == idle - 50 * GiB - CONTEXT
    print(file=program.stdin, flush=True)
    program.stdout.readline()
    assert available(box) == idle


RESERVE_WHOLE = """
import ctypes, sys
lib, wanted, held = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), ctypes.c_void_p()
lib.whichgpu_selection_create(ctypes.byref(wanted))
lib.whichgpu_selection_set(wanted, b"exclusive", b"1")
input()
print(lib.whichgpu_reserve(None, wanted, ctypes.byref(held), None))
"""


@pytest.mark.skipif(is_sanitized(), reason="Python cannot load an instrumented library")
def test_a_program_reserves_for_itself_the_whole_of_a_gpu_that_only_it_is_on(box):
    program = box.start(*python_job(RESERVE_WHOLE, LIBRARY))
    box.gpus[0]["processes"] = [{"pid": program.pid, "memory": 20 * GiB, "kind": "compute"}]
    box.set_used(0, 20 * GiB)
    assert box.run("pick", "--exclusive").status == 1
    assert program.communicate("\n", timeout=60)[0] == "0\n"
