"""The guard and --peak with real PyTorch, JAX and CuPy, on an idle NVIDIA GPU of at least 40 GiB."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import COMMAND, GiB, run
from support.guard import CUDA_JOB, WAYS, ask
from support.processes import wait_until
from support.real_cuda import whichgpu

TORCH_JOBS = Path(__file__).with_name("torch_jobs.py")
ALLOCATORS = ["backend:native", "expandable_segments:True", "backend:cudaMallocAsync"]
NAMES = ["tiny", "mlp", "resnet", "mobilenet", "vit", "short", "long", "lstm", "volume", "spectral"]

# Each sees its size, takes 4 GiB, is refused 8 more, and can still have 4.
TORCH = """
import torch
def take(gib): return torch.zeros(gib << 30, dtype=torch.uint8, device="cuda")
sizes, Refusal = [torch.cuda.mem_get_info()[1], torch.cuda.get_device_properties(0).total_memory], torch.OutOfMemoryError
"""
CUPY = """
import cupy
def take(gib): return cupy.zeros(gib << 30, dtype="uint8")
sizes, Refusal = [cupy.cuda.Device().mem_info[1]], cupy.cuda.memory.OutOfMemoryError
"""
JAX = """
import jax
def take(gib): return jax.numpy.zeros((gib, 1 << 28), "float32").block_until_ready()
sizes, Refusal = [jax.devices("gpu")[0].memory_stats()["bytes_limit"]], (jax.errors.JaxRuntimeError, ValueError)
"""
WITHIN_10_GIB = """
assert set(sizes) == {10 << 30}, sizes
first = take(4)
try: take(8)
except Refusal as error: print("refused", "out of memory" in str(error).lower() or "exceed" in str(error))
second = take(4)
"""
GROWS = TORCH + "kept = []\nwhile True: kept.append(take(1))"
GROWS_AND_STAYS = f"import sys\ntry: exec({GROWS!r})\nfinally: print(len(kept), flush=True); sys.stdin.read()"


def under(*options, python, env=None):
    return run(
        COMMAND, "run", *options, "--", sys.executable, *python, env=os.environ | (env or {}), timeout=240
    )


def start(*options, command):
    return subprocess.Popen(
        [COMMAND, "run", *options, "--", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def at_once(work, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return list(pool.map(work, cases))


@pytest.mark.parametrize("way", WAYS)
def test_the_real_driver_counts_every_way_of_allocating(way):
    with start("--memory", "5GiB", "--limit", command=CUDA_JOB) as job:
        assert job.stdout.readline() and ask(job, "start(), figures()") == (0, [5, 5, 5])
        assert ask(job, f"take(3, {way}), take(3, {way}), take(3), take(2, {way})") == (
            True,
            False,
            False,
            True,
        )
        assert ask(job, "free_last(), free_last(), take(5)") == (True, True, True)


def test_a_pool_with_cached_pieces_still_gives_the_whole_size():
    with start("--memory", "10GiB", "--limit", command=CUDA_JOB) as job:
        assert job.stdout.readline() and ask(job, "start(), keep_cached()") == (0, 0)
        in_pieces = "take(3, pooled), take(3, pooled), free_last(), free_last()"
        assert all(ask(job, f"{in_pieces}, take(5, pooled), take(5), free_last(), free_last(), take(4)"))
        assert all(ask(job, in_pieces))
        assert ask(job, "take(6.5, pooled), take(6, pooled)") == (False, True)


def test_the_orphan_that_keeps_a_killed_jobs_memory_is_named():
    with start(command=CUDA_JOB) as job:
        assert job.stdout.readline() and ask(job, "start(), take(1)") == (0, True)
        orphan = ask(job, "os.fork() or os.read(os.pipe()[0], 1)")
        job.kill()
        job.wait()
        try:
            assert f"(pid {orphan}," in " ".join(whichgpu("ps", "--json").ok().json["notes"])
            assert f"kill {orphan}" in whichgpu("doctor").stdout
        finally:
            os.kill(orphan, signal.SIGKILL)
    wait_until(lambda: whichgpu("ps", job.pid).status != 0)


def test_six_jax_jobs_of_4_gib_all_finish():
    script = JAX + "import time; kept = take(3); time.sleep(3); print(int(kept.sum()))"
    ran = at_once(lambda _: under("--memory", "4GiB", "--wait", python=("-c", script)), range(6))
    assert [each.ok().stdout for each in ran] == ["0\n"] * 6


def test_a_job_that_keeps_growing_fails_alone():
    rest = int(whichgpu("get", "memory.available", "0").ok().stdout) // GiB - 12
    late = f"import sys; print(flush=True); input(){TORCH}kept = take({rest}); x = torch.ones(512, 512).cuda(); print(int((x @ x)[0, 0]))"
    with start("--memory", f"{rest}GiB", command=(sys.executable, "-c", late)) as honest:
        assert honest.stdout.readline()
        with start("--memory", "10GiB", command=(sys.executable, "-c", GROWS_AND_STAYS)) as greedy:
            assert 10 <= int(greedy.stdout.readline()) <= 12
            output, errors = honest.communicate("\n")
            assert output == "512\n", errors
            errors = greedy.communicate()[1]
    assert (honest.returncode, greedy.returncode) == (0, 1)
    assert "whichgpu: refused" in errors and "torch.OutOfMemoryError" in errors


def test_under_a_limit_each_framework_sees_its_size_and_gets_its_own_error():
    def limited(case):
        script, allocator = case
        return under(
            "--memory",
            "10GiB",
            "--limit",
            "--wait",
            python=("-c", script + WITHIN_10_GIB),
            env={"PYTORCH_CUDA_ALLOC_CONF": allocator},
        )

    ran = at_once(limited, [(TORCH, each) for each in ALLOCATORS] + [(CUPY, ""), (JAX, "")])
    assert [(each.stdout, each.status and each.stderr[-600:]) for each in ran] == [("refused True\n", 0)] * 5


def test_torchrun_with_nccl_a_graph_and_compiled_code_gives_the_same_result():
    def launched(case):
        port, (limit, allocator) = case
        python = (
            "-m",
            "torch.distributed.run",
            "--master-addr=127.0.0.1",
            f"--master-port={port}",
            TORCH_JOBS,
            "distributed",
        )
        size = ("--memory", "6GiB") if limit == "hard" else ()
        return (
            under(*size, f"--limit={limit}", python=python, env={"PYTORCH_CUDA_ALLOC_CONF": allocator})
            .ok()
            .lines[-1]
        )

    cases = [("none", ""), ("soft", ""), ("hard", ""), ("soft", ALLOCATORS[1]), ("hard", ALLOCATORS[2])]
    results = at_once(launched, list(enumerate(cases, 29610)))
    print(results)
    assert len(set(results)) == 1


def test_the_size_that_peak_suggests_is_enough_under_a_limit(tmp_path):
    def twice(case):
        number, name = case
        job = {"python": (TORCH_JOBS, name), "env": {"PYTORCH_CUDA_ALLOC_CONF": ALLOCATORS[number % 3]}}
        under(f"--peak={tmp_path / name}", **job).ok()
        [device] = json.loads((tmp_path / name).read_text())["devices"]
        again = under("--memory", device["suggested_memory"], "--limit", "--wait", **job)
        print(
            name,
            device["peak"] >> 20,
            "MiB; suggested",
            device["suggested_memory"] >> 20,
            again.stderr[-300:],
        )
        return again.status

    assert at_once(twice, list(enumerate(NAMES))) == [0] * 10
