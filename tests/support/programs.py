"""Where the built programs are, and how a test runs one."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT.parent / "shared" / "samples"
BUILD = Path(os.environ.get("WHICHGPU_BUILD", ROOT / "build" / "dev")).resolve()
LIBRARY = BUILD / "lib" / "libwhichgpu.so"
# What starts a program built for another system, such as "wine" or "qemu-aarch64 -L /usr/aarch64-linux-gnu".
LAUNCHER = shlex.split(os.environ.get("WHICHGPU_LAUNCHER", ""))
COMMAND = next((BUILD / "bin").glob("whichgpu.exe"), BUILD / "bin" / "whichgpu")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def lines(self):
        return self.stdout.splitlines()

    def ok(self):
        """Itself, after checking that the program succeeded."""
        assert self.status == 0, self
        return self


def run(*command, env=None, stdin="", timeout=60, **options):
    done = subprocess.run(
        [str(word) for word in command],
        env=env,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
        **options,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)
