#!/usr/bin/env python3
"""Measures `whichgpu --from` on the recordings of a large cluster.

Usage: benchmarks/cluster.py [COMMAND]

One simulated node with eight H100s is recorded, with the fake drivers of the build in WHICHGPU_BUILD, and
copied under other names. COMMAND, by default that build's, reads them all from one stream. The exit status is
1 if 1,000 hosts take more than 2 s or 300 MB, or if ten times as many take more than 15 times that.
"""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
support = importlib.import_module("support")

QUESTIONS = (
    ["list"],
    ["list", "--json"],
    ["get", "memory.available"],
    ["pick", "--memory", "40GiB"],
    ["doctor"],
    ["metrics"],
)
TEMPLATE_NAME = "nodeNNNNN"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write_cluster(path: Path, recording: str, hosts: int) -> None:
    with open(path, "w", encoding="utf-8") as stream:
        for number in range(hosts):
            stream.write(recording.replace(f'"{TEMPLATE_NAME}"', f'"node{number:05}"'))


def measure(command: list[str]) -> Cost:
    """Processor time, since it does not depend on what else runs. The command has one thread."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def main() -> int:
    program = sys.argv[1] if len(sys.argv) > 1 else str(support.COMMAND)
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        node = support.Machine(Path(scratch) / "node", *["H100"] * 8)
        node.write({"proc/sys/kernel/hostname": TEMPLATE_NAME})
        recording = node.run("record").ok().stdout
        print(f"One recording is {len(recording) / 1000:.0f} kB.\n")
        print("| hosts | command | processor time | peak memory |\n| --- | --- | --- | --- |")
        for hosts, questions in ((1000, QUESTIONS), (10000, QUESTIONS[:1])):
            stream = Path(scratch) / "cluster.jsonl"
            write_cluster(stream, recording, hosts)
            for question in questions:
                cost = costs[hosts, " ".join(question)] = measure([program, "--from", str(stream), *question])
                print(
                    f"| {hosts:,} | `{' '.join(question)}` | {cost.seconds:.2f} s | {cost.megabytes:.0f} MB |"
                )
    small, large = costs[1000, "list"], costs[10000, "list"]
    is_linear = large.seconds < 15 * small.seconds and large.megabytes < 15 * small.megabytes
    return 0 if small.seconds < 2 and small.megabytes < 300 and is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
