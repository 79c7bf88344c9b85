"""Commands under `whichgpu run` that last until a test ends them."""

import sys

from .programs import COMMAND, IS_WINDOWS

# Prints its mask, and ends when its input does.
IDLE = ("idle",) if IS_WINDOWS else ("sh", "-c", 'echo "$CUDA_VISIBLE_DEVICES"; exec cat')


def submit(box, *options, command=IDLE, env=None):
    return box.start(COMMAND, "run", *options, "--", *command, env=env)


def hold(box, *options, command=IDLE, env=None):
    """A job that has started, with its first line as `said`."""
    job = submit(box, *options, command=command, env=env)
    job.said = job.stdout.readline().strip()
    assert job.said, job.stderr.read()
    return job


def enqueue(box, *options):
    """A job that has said that it waits."""
    job = submit(box, "--wait", *options)
    assert "waiting" in job.stderr.readline()
    return job


def finish(job):
    job.stdin.close()
    assert job.wait(30) == 0


def python_job(script, *arguments):
    return (sys.executable, "-c", script, *arguments)


def reservations(box):
    return [
        held for device in box.run("ps", "--json").ok().json["devices"] for held in device["reservations"]
    ]


def available(box, device="0"):
    return int(box.get("memory.available", device))
