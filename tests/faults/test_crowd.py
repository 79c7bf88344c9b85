"""200 jobs of several users share two simulated GPUs, while some are killed at random."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support import BUILD, GiB, Machine
from support.jobs import reservations
from support.processes import wait_until

JOBS = 200
USERS = [61001, 61002, 61003, 61004] if os.geteuid() == 0 else [None]
# A job writes a line at each end of its work, so that the log's order is an order in which things happened.
WORK = 'echo $$ $CUDA_VISIBLE_DEVICES $1 >>"$0"; sleep $2; echo $$ done 0 >>"$0"'


@pytest.fixture
def box():
    """A machine that every user can reach, with its own copy of the programs."""
    with tempfile.TemporaryDirectory(prefix="whichgpu-crowd-") as name:
        folder = Path(name)
        made = Machine(folder / "machine", "H100", "H100", cuda=False, opencl=False, log=None)
        shutil.copytree(BUILD / "fakes/nvml", folder / "nvml")
        for program in ("whichgpu", "whichgpu-helper"):
            shutil.copy(BUILD / "bin" / program, folder)
        made.env["LD_LIBRARY_PATH"] = str(folder / "nvml")
        (folder / "log").touch()
        subprocess.run(["chmod", "-R", "a+rwX", folder], check=True)
        made.state_folder.rmdir()
        yield made
        made.stop_processes()


def peak_use(log):
    """The most GiB that were at work on each GPU at once."""
    working, peaks = {}, {}
    for line in log.read_text().splitlines():
        pid, gpu, size = line.split()
        if gpu == "done":
            working[pid] = None
        elif working.setdefault(pid, (gpu, int(size))):
            at_work = sum(job[1] for job in working.values() if job and job[0] == gpu)
            peaks[gpu] = max(peaks.get(gpu, 0), at_work)
    return peaks


def test_200_jobs_with_random_kills_never_overcommit_and_leave_nothing(box):
    chance = random.Random(4)
    folder = box.folder.parent
    idle = box.get("memory.available")
    jobs = []
    for number in range(JOBS):
        size, user = chance.choice([5, 10, 20, 30, 45, 70]), USERS[number % len(USERS)]
        command = [
            folder / "whichgpu",
            "run",
            "--wait",
            "--memory",
            f"{size}GiB",
            "--",
            "sh",
            "-c",
            WORK,
            folder / "log",
            size,
            # The largest outlast the start of the next few even on a busy host, so that both GPUs get one.
            0.4 if size == 70 else 0.05,
        ]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        jobs.append(box.start(*command, user=user, group=user, umask=0o077, cwd="/", **quiet))

    killed = set()
    while alive := [job for job in jobs if job.poll() is None]:
        # The oldest are mostly at work, and the rest wait.
        victim = chance.choice(alive[:4] if chance.random() < 0.6 else alive)
        if len(killed) < JOBS // 4:
            with (folder / "log").open("a") as log:
                print(victim.pid, "done", 0, file=log)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(victim.pid, signal.SIGKILL)
            killed.add(victim)
        time.sleep(0.08)

    assert {job.returncode for job in jobs if job not in killed} == {0}
    peaks = peak_use(folder / "log")
    assert len(peaks) == 2 and all(70 <= peak <= int(idle.split()[0]) / GiB for peak in peaks.values())
    wait_until(lambda: reservations(box) == [])
    assert box.run("ps", "--json").json["queue"] == []
    assert box.get("memory.available") == idle
