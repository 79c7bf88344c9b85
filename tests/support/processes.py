"""Watching other processes."""

import contextlib
import time
from pathlib import Path


def wait_until(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def pids_of(program):
    """Linux's numbers, also for a program under Wine, which knows itself by another."""
    pids = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (folder / "cmdline").read_bytes().split(b"\0")[0].endswith(program.encode()):
                pids.append(int(folder.name))
    return pids


def has_ended(pid):
    """A zombie has ended too: in a container, nobody may be there to collect it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True
