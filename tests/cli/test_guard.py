"""The guard, the job's share and --peak, on simulated GPUs."""

import json
import os
import re
import shlex
import shutil
import signal
import sys

import pytest
from support import BUILD, COMMAND, GiB, MiB, run
from support.compilers import need
from support.guard import CUDA_JOB, GUARD, WAYS, ask, needs_guard
from support.jobs import finish, hold, reservations, submit
from support.processes import wait_until

pytestmark = needs_guard


@pytest.fixture
def box(machine):
    return machine("H100", opencl=False)


def started(box, *options, command=CUDA_JOB, env=None):
    job = hold(box, *options, command=command, env=env)
    assert ask(job, "start()") == 0
    return job


def beside(box, job):
    """Another process of the job."""
    variables = ask(job, "dict(os.environ)")
    process = box.start(*CUDA_JOB, env=variables)
    assert process.stdout.readline() and ask(process, "start()") == 0
    return process


def variables_under(box, *options, env=None):
    return dict(line.split("=", 1) for line in box.run("run", *options, "--", "env", env=env).ok().lines)


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_allocating_counts_until_it_is_freed(box, way):
    job = started(box, "--memory", "10GiB", "--limit")
    assert ask(job, f"take(6, {way}), take(6, {way}), take(6), take(4, {way}), take(0.01)") == (
        True,
        False,
        False,
        True,
        False,
    )
    assert ask(job, "free_last(), free_last(), take(10)") == (True, True, True)


def test_a_pool_that_cannot_use_its_cached_pieces_is_trimmed_before_it_is_refused(box):
    job = started(box, "--memory", "10GiB", "--limit")
    in_pieces = "take(3, pooled), take(3, pooled), free_last(), free_last()"
    assert all(ask(job, f"{in_pieces}, take(5, pooled), take(5), free_last(), free_last()"))
    assert all(ask(job, f"take(10), free_last(), take(4), {in_pieces}"))
    assert ask(job, "take(6.5, pooled), take(6, pooled)") == (False, True)
    finish(job)
    [line] = job.stderr.readlines()
    assert "refused" in line


def test_a_hard_limit_is_the_size_of_the_gpu_and_the_refusal_is_one_line(box):
    job = started(box, "--memory", "10GiB", "--limit=hard")
    assert ask(job, "figures(), take(4), figures()") == ([10, 10, 10], True, [6, 10, 10])
    assert ask(job, "take(7), take(7)") == (False, False)
    finish(job)
    [line] = job.stderr.readlines()
    assert "refused 7" in line and "--memory 10" in line


def test_a_size_that_is_no_whole_number_of_pages_can_be_had_whole(box):
    assert ask(started(box, "--memory", "4GB", "--limit"), "bool(plain(4_000_000_000))")


def test_a_job_grows_only_into_what_nobody_has_reserved(box):
    greedy = started(box, "--memory", "10GiB")
    honest = hold(box, "--memory", "40GiB", command=CUDA_JOB)
    assert ask(greedy, "sum(take(1) for _ in range(54))") == 37
    free, total, _ = ask(greedy, "figures()")
    assert 0 < free < 1 and total > 79 and ask(greedy, f"take({free})")
    assert ask(honest, "start(), take(40)") == (0, True)
    over = {held["pid"]: (held["overrun"] // GiB, held["guarded"]) for held in reservations(box)}
    assert over == {greedy.pid: (27, True), honest.pid: (0, True)}
    assert "(over by 27." in box.run("ps").stdout

    # What its owner has freed is still reserved, until the owner ends.
    assert ask(honest, "free_last()") and not ask(greedy, "take(1)")
    finish(honest)
    assert ask(greedy, "take(40)") and honest.stderr.read() == ""
    finish(greedy)
    assert f"(pid {honest.pid})" in greedy.stderr.read()


@pytest.mark.parametrize("limit", ["soft", "none"])
def test_what_a_neighbour_has_reserved_and_allocated_counts_once(box, limit):
    neighbour = started(box, "--memory", "40GiB", f"--limit={limit}")
    assert ask(neighbour, "take(30)")
    assert ask(started(box), "take(38), take(37)") == (False, True)


def test_the_guards_own_counts_do_where_nvml_names_no_process(box):
    neighbour = started(box, "--memory", "40GiB")
    assert ask(neighbour, "take(30)")
    job = started(box)
    box.fault("nvmlDeviceGet*", 3)
    assert ask(job, "take(38), take(37)") == (False, True)


def test_a_job_that_moves_to_a_gpu_that_is_taken_whole_gets_no_context(machine):
    box = machine("H100", "H100", opencl=False)
    hold(box, "--name", "0", "--exclusive")
    job = hold(box, "--name", "1", command=("env", "CUDA_VISIBLE_DEVICES=0,1", *CUDA_JOB))
    assert ask(job, "start(0), start(1), take(70)") == (2, 0, True)


def test_a_jobs_processes_count_together_and_one_that_dies_gives_its_part_back(box):
    job = started(box, "--memory", "10GiB", "--limit")
    worker = beside(box, job)
    assert ask(worker, "take(6), fork_idle_child()") == (True, True)
    # The second context counts too.
    assert ask(job, "take(4), take(3)") == (False, True)
    worker.kill()
    worker.wait()
    assert ask(job, "take(7)")


def test_a_daemon_that_outlives_its_job_has_no_reservation(box):
    job = started(box, "--memory", "40GiB")
    daemon = beside(box, job)
    finish(job)
    wait_until(lambda: len(list(box.state_folder.glob("*.job"))) == 0)
    hold(box, "--memory", "70GiB")
    assert ask(daemon, "take(20), take(5)") == (False, True)


def test_each_gpu_has_its_own_limit(machine):
    job = started(machine("H100", "H100", opencl=False), "-n", "2", "--memory", "10GiB", "--limit")
    assert ask(job, "take(10), take(1), start(1), take(10), take(1)") == (True, False, 0, True, False)


def test_virtual_memory_counts_until_its_last_handle_and_mapping_are_gone(box):
    job = started(box, "--memory", "10GiB", "--limit")
    assert ask(job, "bool(handle := virtual(8 * GiB, lambda handle: handle)())")
    assert (
        ask(job, "cuda.cuMemMap(place := c_void_p(1 << 40), size := c_size_t(8 * GiB), None, handle, None)")
        == 0
    )
    assert ask(job, "cuda.cuMemRetainAllocationHandle(byref(handle), place)") == 0
    assert ask(job, "cuda.cuMemRelease(handle), cuda.cuMemRelease(handle), take(8)") == (0, 0, False)
    assert ask(job, "cuda.cuMemUnmap(place, size), take(8)") == (0, True)


def test_a_context_takes_its_allocations_with_it(box):
    job = started(box, "--memory", "10GiB", "--limit")
    assert ask(job, "take(10), cuda.cuDevicePrimaryCtxRelease_v2(0), start(), take(10)") == (True, 0, 0, True)


def test_growth_after_a_new_job_has_read_the_driver_is_seen_by_that_job(box):
    grower = started(box, "--memory", "1GiB")
    box.fault("nvmlDeviceGetMPSComputeRunningProcesses_v2", "hang", milliseconds=1000, times=1)
    box.forget_calls()
    newcomer = submit(box, "--memory", "40GiB")
    wait_until(lambda: "nvmlDeviceGetMPSComputeRunningProcesses_v2" in box.called())
    has_grown = ask(grower, "take(60)")
    assert has_grown != bool(newcomer.stdout.readline())


def test_counts_that_were_removed_come_back_and_an_ended_jobs_are_cleared(box):
    job = started(box, "--memory", "10GiB", "--limit")
    assert ask(job, "take(6)")
    next(box.state_folder.glob("*.use")).unlink()
    assert ask(job, "take(1)") and not ask(beside(box, job), "take(4)")
    finish(job)
    box.run("run", "--", "true").ok()
    assert list(box.state_folder.glob("*.use")) == []


def test_a_driver_that_is_linked_or_opened_without_its_version_is_guarded(box, tmp_path):
    assert not ask(started(box, "--memory", "1GiB", "--limit", env={"OPEN_AS": "libcuda.so"}), "take(2)")
    need("gcc")
    source = """
        int cuInit(int), cuDevicePrimaryCtxRetain(void**, int), cuCtxSetCurrent(void*), cuMemAlloc_v2(void**, long);
        int main() {
            void* got;
            return cuInit(0) || cuDevicePrimaryCtxRetain(&got, 0) || cuCtxSetCurrent(got) ? 9 : cuMemAlloc_v2(&got, 2L << 30);
        }"""
    run(
        "gcc",
        "-x",
        "c",
        "-",
        "-x",
        "none",
        BUILD / "fakes/cuda/libcuda.so.1",
        "-o",
        tmp_path / "linked",
        stdin=source,
    ).ok()
    assert box.run("run", "--memory", "1GiB", "--limit", "--", tmp_path / "linked").status == 2
    box.run("run", "--memory", "2GiB", "--limit", "--", tmp_path / "linked").ok()


def test_a_form_of_a_function_that_the_guard_does_not_know_is_left_to_the_driver(box):
    job = started(box)
    assert (
        ask(
            job,
            "len({ctypes.cast(each, c_void_p).value for each in (looked_up('cuMemAlloc', 99000), cuda.cuInit)})",
        )
        == 1
    )


def test_the_guard_exports_only_the_drivers_functions_and_a_program_without_cuda_never_loads_it(box):
    need("nm")
    names = [line.split()[-1] for line in run("nm", "-D", "--defined-only", GUARD).ok().lines]
    assert "cuMemAlloc_v2" in names and all(name.startswith("cu") for name in names)
    maps = box.run("run", "--", "cat", "/proc/self/maps").ok()
    assert "guard" not in maps.stdout and maps.stderr == ""


def test_a_process_that_cannot_reach_the_ledger_still_runs_within_its_limit(box):
    job = started(
        box, "--memory", "2GiB", "--limit", command=("env", "WHICHGPU_STATE_DIR=/nowhere/state", *CUDA_JOB)
    )
    assert ask(job, "take(2), take(1)") == (True, False)


@pytest.mark.parametrize("in_process", ["0", "1"])
def test_whichgpu_inside_a_job_tells_of_the_whole_gpu(box, in_process):
    question = ("get", "memory.total", "0", "--sources", "cuda")
    inside = box.run(
        "run",
        "--memory",
        "1GiB",
        "--limit",
        "--",
        COMMAND,
        *question,
        env={"WHICHGPU_IN_PROCESS": in_process},
    )
    assert inside.ok().stdout == box.run(*question).stdout


def test_a_step_stays_under_its_jobs_limit_unless_it_has_its_own(box):
    outer = ("--memory", "10GiB", "--limit")
    assert ask(started(box, *outer, command=(COMMAND, "run", "--", *CUDA_JOB)), "figures()[1]") == 10
    assert (
        ask(
            started(box, *outer, command=(COMMAND, "run", "--memory", "4GiB", "--", *CUDA_JOB)),
            "figures()[1]",
        )
        == 4
    )


def test_a_job_with_no_guard_runs_and_is_marked(box, tmp_path):
    (tmp_path / "file").touch()
    job = started(box, "--memory", "1GiB", "--limit", env={"XDG_CACHE_HOME": tmp_path / "file"})
    assert "the job runs unguarded" in job.stderr.readline() and ask(job, "take(3)")
    [held] = reservations(box)
    assert held["overrun"] == 3 * GiB + box.gpus[0]["memory"]["context"] - held["memory"]
    assert re.search(r"\(over by 1\.\d GiB\) \(unguarded\) ", box.run("ps").stdout)
    finish(job)

    # This one has thrown the guard off.
    started(box, command=("env", f"LD_LIBRARY_PATH={box.env['LD_LIBRARY_PATH']}", *CUDA_JOB))
    assert [held["guarded"] for held in reservations(box)] == [False]


def test_a_command_that_lacks_its_guard_says_so_when_a_limit_is_asked_for(box, tmp_path):
    for program in ("whichgpu", "whichgpu-helper"):
        shutil.copy(BUILD / "bin" / program, tmp_path)
    ran = box.execute(tmp_path / "whichgpu", "run", "--memory", "1GiB", "--limit", "--", "true").ok()
    assert "whichgpu-guard.so is not installed" in ran.stderr


def test_the_limit_comes_from_the_option_and_then_from_the_variable(box):
    hard = {"WHICHGPU_LIMIT": "hard"}
    assert not ask(started(box, "--memory", "1GiB", env=hard), "take(2)")
    assert ask(started(box, "--memory", "1GiB", "--limit=soft", env=hard), "take(2)")
    assert ask(started(box, env=hard), "take(2)")
    assert variables_under(box, "--limit=none")["LD_LIBRARY_PATH"] == box.env["LD_LIBRARY_PATH"]
    for options, env, words in (
        (["--limit"], None, "needs --memory"),
        (["--limit=firm"], None, "--limit is soft, hard or none"),
        ([], {"WHICHGPU_LIMIT": "1"}, "WHICHGPU_LIMIT is soft, hard or none"),
    ):
        refused = box.run("run", *options, "--", "true", env=env)
        assert refused.status == 2 and words in refused.stderr


def test_a_job_is_told_its_share_and_the_users_own_settings_stand(box):
    told = {
        "WHICHGPU_MEMORY": str(4 * GiB),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    }
    assert told.items() <= variables_under(box, "--memory", "4GiB").items()
    assert not told.keys() & variables_under(box).keys()
    assert variables_under(box, "--memory", "4GiB", "--limit")["XLA_PYTHON_CLIENT_MEM_FRACTION"] == "1"
    own = {
        "XLA_PYTHON_CLIENT_PREALLOCATE": "true",
        "TF_FORCE_GPU_ALLOW_GROWTH": "false",
        "XLA_PYTHON_CLIENT_MEM_FRACTION": ".5",
    }
    assert own.items() <= variables_under(box, "--memory", "4GiB", "--limit", env=own).items()


def test_peak_catches_a_spike_and_suggests_a_size_that_works(box, tmp_path):
    work = "start(), take(3), take(5), free_last(), free_last(), take(1)\n"
    box.run("run", f"--peak={tmp_path}/peak.json", "--", *CUDA_JOB, stdin=work).ok()
    report = json.loads((tmp_path / "peak.json").read_text())
    [device] = report["devices"]
    assert (report["schema"], report["status"], device["id"]) == (1, 0, box.gpus[0]["uuid"])
    assert device["peak"] == 8 * GiB + int(box.get("memory.context"))
    assert device["suggested_memory"] == 8 * GiB + 768 * MiB
    said = box.run(
        "run", "--peak", "--memory", device["suggested_memory"], "--limit", "--", *CUDA_JOB, stdin=work
    ).ok()
    assert "False" not in said.stdout and "Ask for --memory 8.75GiB" in said.stderr


def test_peak_follows_a_job_that_has_no_guard_by_the_drivers_list(box):
    job = started(
        box, "--peak", "--limit=none", command=("sh", "-c", f"{shlex.join(map(str, CUDA_JOB))}; exit 7")
    )
    assert ask(job, "take(5)")
    box.forget_calls()
    wait_until(
        lambda: [call.function for call in box.calls()].count("nvmlDeviceGetComputeRunningProcesses_v2") > 2
    )
    job.stdin.close()
    assert job.wait(30) == 7
    assert "held at most 5.5 GiB" in job.stderr.read()


def test_peak_passes_signals_on_and_tells_when_it_saw_nothing(box, tmp_path):
    job = hold(box, f"--peak={tmp_path}/peak.json")
    job.terminate()
    assert job.wait(30) == 128 + signal.SIGTERM
    assert json.loads((tmp_path / "peak.json").read_text())["devices"][0]["peak"] is None
    assert box.run("run", "--peak", "--", "no-such-program").status == 127
    lost = box.run("run", f"--peak={tmp_path}/no/peak.json", "--", "true")
    assert lost.status == 125 and '"status":0' in lost.stderr


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_under_peak_a_signal_arrives_once_however_it_was_sent(box, send):
    script = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGUSR2})
print("ready", flush=True)
while True:
    print(signal.Signals(signal.sigwait({signal.SIGUSR1, signal.SIGUSR2})).name, flush=True)
"""
    job = hold(box, "--peak", command=(sys.executable, "-c", script))
    for _ in range(3):
        send(job.pid, signal.SIGUSR1)
        assert job.stdout.readline() == "SIGUSR1\n"
        # A second SIGUSR1 would be passed on before this one.
        os.kill(job.pid, signal.SIGUSR2)
        assert job.stdout.readline() == "SIGUSR2\n"


def test_under_peak_a_signal_to_the_bystander_alone_hides_no_later_one(box):
    job = hold(box, "--peak")

    def bystanders():
        return run("pgrep", "-x", "-P", str(job.pid), "sleep").lines

    wait_until(bystanders)
    [first] = bystanders()
    os.kill(int(first), signal.SIGTERM)
    wait_until(lambda: first not in bystanders())
    job.terminate()
    assert job.wait(30) == 128 + signal.SIGTERM


def test_inside_a_job_the_grant_is_a_key_and_a_hard_limit_bounds_what_is_available(box):
    script = 'for key in granted available limited_by; do "$0" get memory.$key 0; done'
    told = box.run("run", "--memory", "4GiB", "--limit", "--", "sh", "-c", script, COMMAND).ok().lines
    assert told == [str(4 * GiB), str(4 * GiB), "job"]
    told = box.run("run", "--memory", "4GiB", "--", "sh", "-c", script, COMMAND).ok().lines
    assert told == [str(4 * GiB), box.get("memory.available", "0"), "free"]
    assert box.run("get", "memory.granted", "0").status == 3

    job = started(box, "--memory", "4GiB", "--limit")
    assert ask(job, "take(2)")
    left = int(ask(job, f"os.popen('{COMMAND} get memory.available 0').read()"))
    assert 0 < left < 2 * GiB - 512 * MiB


def inside(box, job, *command, **variables):
    process = box.start(*command, env=ask(job, "dict(os.environ)") | variables)
    assert process.stdout.readline(), process.stderr.read()
    return process


def reserving(gibibytes):
    return f"globals().update(held=__import__('whichgpu').reserve(memory='{gibibytes}GiB'))"


@pytest.mark.parametrize("options", [(), ("--memory", "70GiB")])
def test_workers_that_reserve_for_themselves_inside_a_job_get_their_memory(box, site, options):
    job = hold(box, *options, command=CUDA_JOB, env={"PYTHONPATH": site})
    workers = [inside(box, job, *CUDA_JOB) for _ in range(2)]
    for worker in workers:
        ask(worker, reserving(30))
    assert [ask(worker, "start(), take(30)") for worker in workers] == [(0, True)] * 2


def test_a_child_gets_what_its_parent_reserved(box, site):
    job = hold(box, command=CUDA_JOB, env={"PYTHONPATH": site})
    ask(job, reserving(50))
    child = "__import__('subprocess').check_output([sys.executable, '-S', __file__], input='start(), take(45)', text=True)"
    assert "(0, True)" in ask(job, child)


def test_a_job_and_its_step_together_leave_a_neighbours_reservation(box):
    job = started(box, "--memory", "40GiB")
    honest = hold(box, "--memory", "36GiB", command=CUDA_JOB)
    step = inside(box, job, COMMAND, "run", "--memory", "4GiB", "--", *CUDA_JOB)
    assert ask(step, "start(), take(35)") == (0, True)
    assert ask(job, "take(30), take(4)") == (False, True)
    assert ask(honest, "start(), take(36)") == (0, True)


def test_an_unguarded_neighbours_detached_worker_counts_once(box):
    neighbour = hold(box, "--memory", "40GiB", "--limit=none", command=CUDA_JOB)
    assert ask(inside(box, neighbour, *CUDA_JOB), "start(), take(39)") == (0, True)
    assert ask(started(box), "take(30)")


def test_on_an_integrated_gpu_a_job_grows_by_what_the_host_can_spare(machine):
    box = machine("GB10", opencl=False)
    box.set_host_memory(total=120 * GiB, available=100 * GiB)
    hold(box, "--memory", "20GiB")
    assert ask(started(box), "take(85), take(70)") == (False, True)
