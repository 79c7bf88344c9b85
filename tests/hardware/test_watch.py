"""What `watch` costs on a real NVIDIA GPU, and a real frame of it.

With WHICHGPU_FRAME_FOLDER set, the frame is saved there as watch.ansi, for scripts/frame_to_svg.py.
"""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from pathlib import Path

from support import COMMAND, MiB
from support.real_cuda import WITH_CONTEXT, whichgpu

FRAME_START = "\x1b[1H"
# Takes memory step by step, and keeps the GPU busy for a share of the time that rises and falls.
VARYING_LOAD = (
    WITH_CONTEXT
    + """
import itertools, math, time
size = int(sys.argv[1])
for step in itertools.count():
    if step % 20 == 0 and step < 200: assert allocate(size)
    if step == 0: print("started", flush=True)
    start = time.monotonic()
    while time.monotonic() < start + 0.05 * (0.55 - 0.45 * math.cos(step / 16)):
        cuda.cuMemsetD8_v2(handle, 1, ctypes.c_size_t(min(size, 1 << 30)))
        cuda.cuCtxSynchronize()
    time.sleep(max(0, start + 0.05 - time.monotonic()))
"""
)


@contextlib.contextmanager
def watching(interval):
    """The process, and a function that waits for so many more frames and gives the last."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    environment = os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""}
    command = [COMMAND, "watch", "--interval", str(interval)]
    unread = b""

    def frames(count):
        nonlocal unread
        for _ in range(count):
            while b"\x1b[J" not in unread:
                unread += os.read(screen, 65536)
            frame, _, unread = unread.partition(b"\x1b[J")
        return frame.decode().rpartition(FRAME_START)[2]

    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=terminal) as process:
        os.close(terminal)
        try:
            yield process, frames
        finally:
            process.terminate()
    os.close(screen)


def use_of(pid):
    """The processor seconds and resident bytes of a process and its helpers, and their number."""
    ticks = pages = processes = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text(encoding="utf-8").rpartition(")")[2].split()
            if str(pid) in (path.parent.name, fields[1]):
                # Its own time, and that of helpers which have ended.
                ticks += sum(map(int, fields[11:15]))
                pages += int(fields[21])
                processes += 1
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGESIZE"), processes


def cost_of(samples, interval):
    with watching(interval) as (process, frames):
        assert "NVIDIA" in frames(3)
        seconds_before, bytes_before, _ = use_of(process.pid)
        frames(samples)
        seconds, resident, processes = use_of(process.pid)
    assert processes > 1, "the helper was not counted"
    print(
        f"{samples} samples, one every {interval} s, in {processes} processes: "
        f"{(seconds - seconds_before) / samples * 1000:.1f} ms of processor time each; "
        f"resident memory went from {bytes_before / MiB:.2f} to {resident / MiB:.2f} MiB"
    )
    return seconds - seconds_before, resident - bytes_before


def test_a_sample_a_second_takes_under_a_hundredth_of_a_core():
    seconds, growth = cost_of(20, interval=1)
    assert seconds / 20 < 0.01
    assert growth < MiB / 2


def test_memory_stays_flat_over_many_samples():
    assert cost_of(400, interval=0.01)[1] < MiB / 2


def test_the_graphs_follow_a_load_that_varies():
    step = int(whichgpu("get", "memory.available", "cuda:0").ok().stdout) // 14
    with subprocess.Popen([sys.executable, "-c", VARYING_LOAD, str(step)], stdout=subprocess.PIPE) as load:
        try:
            assert load.stdout.readline() == b"started\n"
            with watching(0.5) as (_, frames):
                frame = frames(18)
        finally:
            load.kill()
    lines = re.sub(r"\x1b\[\d+H", "\n", frame).replace("\x1b[K", "")
    if folder := os.environ.get("WHICHGPU_FRAME_FOLDER"):
        (Path(folder) / "watch.ansi").write_text(lines, encoding="utf-8")
    print(lines)
    assert sum(len(set(graph)) >= 3 for graph in re.findall("[▁-█]+", lines)) >= 2
