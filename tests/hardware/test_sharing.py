"""Sharing one real NVIDIA GPU that is otherwise idle."""

import subprocess
import sys

from support import COMMAND, GiB
from support.real_cuda import ALLOCATE, WITH_CONTEXT, whichgpu

SIZE = 30 * GiB
WORK = WITH_CONTEXT + (
    "import time; assert allocate(int(sys.argv[1])), 'out of memory'\n"
    "print(time.monotonic()); time.sleep(3); print(time.monotonic())"
)


def start(script, *options):
    command = [
        COMMAND,
        "run",
        "--name",
        "0",
        "--memory",
        str(SIZE),
        *options,
        "--",
        sys.executable,
        "-c",
        script,
        str(SIZE),
    ]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def figure(key):
    return int(whichgpu("get", key, "0").ok().stdout)


def test_eight_jobs_of_30_gib_all_finish_as_many_at_once_as_fit():
    fitting = figure("memory.free") // (SIZE + figure("memory.context"))
    jobs = [start(WORK, "--wait=100") for _ in range(8)]
    spans = [[float(moment) for moment in job.communicate()[0].split()] for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 8
    at_once = max(sum(begin <= moment < end for begin, end in spans) for moment, _ in spans)
    assert at_once == min(fitting, 8)
    assert whichgpu("ps", "--json").ok().json["devices"][0]["reservations"] == []


def test_memory_that_is_reserved_and_allocated_counts_once_where_the_driver_names_the_process():
    idle, context = figure("memory.available"), figure("memory.context")
    with start(ALLOCATE) as job:
        assert job.stdout.readline() == "1\n"
        taken = idle - figure("memory.available")
        listed = whichgpu("ps", "--json").ok().json["devices"][0]
    assert [held["pid"] for held in listed["reservations"]] == [job.pid]
    is_named = job.pid in [process["pid"] for process in listed["processes"]]
    assert abs(taken - (SIZE + context) * (1 if is_named else 2)) < GiB / 2
