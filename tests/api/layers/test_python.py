"""The Python package, laid out as in the wheel. Each test is a program that asserts for itself."""

import pytest
from support import COMMAND, ROOT, GiB, MiB, gpu, mig, opencl_cpu, opencl_platform, run
from support.compilers import is_sanitized, need

pytestmark = pytest.mark.skipif(is_sanitized(), reason="Python cannot load an instrumented library")


@pytest.fixture
def box(machine):
    return machine("K40", gpu("H100", used=30 * GiB))


def starts(box, driver):
    return sum(call.function == "load" for call in box.calls(driver))


def test_importing_loads_no_slow_module_and_no_driver(python, box):
    loaded = set(python(box, "import sys, whichgpu; print(*sys.modules)", prelude="")[0].split())
    assert not loaded & {
        "typing",
        "dataclasses",
        "json",
        "re",
        "enum",
        "pathlib",
        "subprocess",
        "collections",
    }
    assert box.calls() == []


def test_every_key_is_an_attribute_and_an_item_that_agrees_with_the_command(python, box):
    document = box.run("show", "--json").json["devices"][1]
    python(
        box,
        f"""
        import functools, json
        gpu, document = whichgpu.devices()[1], {document!r}
        for key in document["details"]:
            value = functools.reduce(getattr, key.split("."), gpu)
            expected = functools.reduce(dict.get, key.split("."), document)
            assert value == gpu[key]
            value = str(value) if isinstance(value, whichgpu.Version) else json.loads(json.dumps(value))
            assert (value, type(value)) == (expected, type(expected)), (key, value, expected)
        assert gpu.compute_capability == str(gpu.compute_capability) and gpu.compute_capability != "1.0"
        assert gpu.compute_capability >= (8, 0) and gpu.hip.index is None
        assert {{"name", "memory", "cuda"}} <= set(dir(gpu)) and "free" in dir(gpu.memory)
        """,
    )


def test_the_list_starts_no_cuda_and_one_start_serves_all_its_keys(python, box):
    python(
        box,
        "[(d.name, d.pci, d.visible, d.memory.available, repr(d), repr(d.memory)) for d in whichgpu.devices()]",
    )
    assert (starts(box, "nvml"), starts(box, "cuda")) == (1, 0)
    python(box, "[(d.cuda.warp_size, d.cuda.max_grid_size) for d in whichgpu.devices()]")
    assert starts(box, "cuda") == 1


def test_the_list_leaves_a_suspended_gpu_asleep(python, machine):
    box = machine(gpu("RTX 4090", suspended=True))
    assert python(box, "[gpu] = whichgpu.devices(); print(gpu.suspended, gpu.memory.free)") == ["True None"]
    assert box.calls() == []


def test_a_gpu_is_the_same_asleep_and_woken(python, machine):
    box = machine(gpu("RTX 4090", suspended=True))
    code = (
        "asleep = whichgpu.devices(); woken = whichgpu.pick(); print(woken in asleep, len({woken, *asleep}))"
    )
    assert python(box, code) == ["True 1"]


def test_what_is_printed_is_readable(python, box):
    code = "print(*whichgpu.devices(), whichgpu.host_memory(), whichgpu.device(1).nvml, sep='\\n')"
    assert python(box, code, CUDA_VISIBLE_DEVICES=box.gpus[1]["uuid"]) == [
        "<Device 0: 'Tesla K40c', 11.0 of 11.2 GiB available, not visible>",
        "<Device 1: 'NVIDIA H100 80GB HBM3', 48.6 of 79.6 GiB available>",
        f"Memory(available={200 * GiB}, total={256 * GiB})",
        "nvml(index=1, max_clock=1980000)",
    ]


def test_one_call_answers_for_any_spelling(python, box):
    python(
        box,
        f"""
        k40 = whichgpu.device("k40")
        assert k40 == whichgpu.device(0) == whichgpu.device("cuda:1") != whichgpu.device()
        assert tuple(whichgpu.memory(k40)) == ({box.get("memory.available", "0")}, {11520 * MiB})
        assert whichgpu.get("name") == "NVIDIA H100 80GB HBM3"
        assert whichgpu.get("host.memory.total") == whichgpu.host_memory().total
        assert "whichgpu " + whichgpu.__version__ == {box.run("--version").stdout.strip()!r}
        """,
    )


def test_an_unknown_value_is_none_with_a_reason(python, machine):
    python(
        machine("K40", nvml=False, opencl=False),
        """
        gpu, (available, total) = whichgpu.device(), whichgpu.memory()
        assert gpu.memory.free is available is None and total > 0
        assert gpu.detail("memory.free").quality == "unknown" and "nvml" in gpu.detail("memory.free").note
        """,
    )


def test_mistakes_raise_errors_that_name_them(python, box):
    python(
        box,
        """
        gpu = whichgpu.device()
        with raises(whichgpu.NoMatchError, "v100"): whichgpu.device("v100")
        with raises(ValueError, "did you mean name?"): whichgpu.get("nmae")
        with raises(TypeError, "the key comes first"): whichgpu.get(0, "name")
        with raises(whichgpu.InvalidError, "null character"): whichgpu.device("k40\\0")
        with raises(whichgpu.InvalidError, "timeout"): whichgpu.Machine(timeout=-1)
        with raises(AttributeError, "memory.fre"): gpu.memory.fre
        with raises(KeyError, "memory"): gpu["memory"]
        with whichgpu.Machine() as machine: pass
        with raises(whichgpu.InvalidError, "closed"): machine.devices()
        """,
    )


def test_a_device_leaves_no_process_and_can_be_pickled_and_forked(python, box):
    python(
        box,
        """
        import os, pickle
        gpu = pickle.loads(pickle.dumps(whichgpu.device("k40")))
        assert gpu.cuda.warp_size == 32
        with raises(ChildProcessError, ""): os.wait()
        if os.fork() == 0:
            os._exit(0 if gpu.temperature == 34 else 1)
        assert os.wait()[1] == 0
        """,
    )


def test_current_is_the_gpu_of_the_threads_own_context(python, box):
    python(
        box,
        """
        import ctypes
        with raises(whichgpu.NoMatchError, ""): whichgpu.current()
        cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 1) == 0
        assert cuda.cuCtxSetCurrent(context) == 0
        assert whichgpu.current().name == whichgpu.device("cuda").name == "Tesla K40c"
        assert whichgpu.memory().available > whichgpu.current().memory.available
        """,
    )


def test_a_machine_keeps_its_figures_until_it_is_refreshed(python, box):
    python(
        box,
        f"""
        import json, os, pathlib
        file = pathlib.Path(os.environ["WHICHGPU_FAKE_MACHINE"])
        with whichgpu.Machine() as machine:
            assert machine.devices()[1].memory.used == {30 * GiB}
            file.write_text(file.read_text().replace("{30 * GiB}", "{GiB}"))
            assert machine.get("memory.used", "h100") == {30 * GiB}
            machine.refresh()
            assert machine.device("h100").memory.used == {GiB}
            assert whichgpu.Source("nvml", "ok", "") in machine.sources() and not machine.replayed
            assert len(json.loads(machine.json())["devices"]) == 2
        """,
    )


def test_a_replayed_device_goes_on_reading_its_recording(python, box, machine, tmp_path):
    (tmp_path / "node.jsonl").write_text(box.run("record").ok().stdout)
    python(
        machine(),
        f"""
        import pathlib
        assert whichgpu.devices() == []
        with whichgpu.Machine(from_file=pathlib.Path("{tmp_path}/node.jsonl")) as machine:
            assert machine.replayed
            k40 = machine.devices()[0]
        assert k40.cuda.multiprocessors == 15
        """,
    )


def test_partitions_and_cpu_devices(python, machine):
    box = machine(gpu("A100", mig=[mig(), mig("3g.40gb")]))
    box.add_icd("pocl", opencl_platform("Portable Computing Language", [opencl_cpu()]))
    python(
        box,
        """
        assert [device.kind for device in whichgpu.devices(all=True)] == ["gpu", "cpu"]
        with whichgpu.Machine(all=True) as with_all:
            assert with_all.device(1).kind == "cpu"
        [gpu] = whichgpu.devices()
        assert [part.parent for part in gpu.partitions] == [gpu.id] * 2
        assert repr(gpu.partitions[1]).startswith("<Device 0.1: ")
        """,
    )


def test_picking_follows_the_filters(python, box):
    python(
        box,
        """
        k40, h100 = whichgpu.devices()
        assert whichgpu.pick() == whichgpu.pick(memory="8GiB") == whichgpu.pick(memory=20e9) == h100
        assert whichgpu.pick(where="compute_capability < 8.0", vendor=None) == whichgpu.pick(name=0) == k40
        assert whichgpu.pick_several(2, least="memory.total") == [k40, h100]
        with raises(whichgpu.NoMatchError, "no GPU has 70"): whichgpu.pick(memory="70GiB")
        with raises(ValueError, "8GiB"): whichgpu.pick(memory=8)
        with raises(ValueError, "7.5"): whichgpu.pick(memory=7.5)
        with raises(ValueError, "memroy"): whichgpu.pick(memroy="8GiB")
        with raises(ValueError, "pick_several"): whichgpu.pick(count=2)
        assert whichgpu.local_rank() is None
        """,
    )


def test_each_rank_gets_its_own_gpu(python, box):
    code = "print(whichgpu.local_rank(), whichgpu.pick(per_rank=True).index)"
    seen = python(box, code, OMPI_COMM_WORLD_LOCAL_RANK=1, OMPI_COMM_WORLD_LOCAL_SIZE=2)
    assert seen == ["LocalRank(rank=1, size=2) 1"]


def test_ranks_that_must_share_get_a_warning(python, box):
    code = """
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            print(whichgpu.pick(spread="block").index, whichgpu.reserve(spread="block").device.index)
            whichgpu.pick()
        print(*("too few for rank 2" in str(each.message) for each in caught))
        """
    seen = python(box, code, OMPI_COMM_WORLD_LOCAL_RANK=2, OMPI_COMM_WORLD_LOCAL_SIZE=4)
    assert seen == ["1 1", "True True"]


def test_cuda_device_chooses_unless_the_name_is_any(python, box):
    code = """
        print(whichgpu.pick(most="memory.total").index, whichgpu.pick(name="any", most="memory.total").index)
        """
    assert python(box, code, CUDA_DEVICE="k40") == ["0 1"]


@pytest.mark.parametrize("choose", ["pick({})", "reserve({}).device"])
def test_ranks_that_cuda_device_puts_together_get_a_warning(python, box, choose):
    def chosen(filters):
        code = f"""
            import warnings
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                print(whichgpu.{choose.format(filters)}.index, *(each.message for each in caught), sep="\\n")
            """
        rank = {"OMPI_COMM_WORLD_LOCAL_RANK": 1, "OMPI_COMM_WORLD_LOCAL_SIZE": 2}
        return python(box, code, CUDA_DEVICE="k40", **rank)

    index, warning = chosen("per_rank=True")
    assert index == "0" and "CUDA_DEVICE chooses the GPU unless the name is 'any'" in warning
    assert chosen("per_rank=True, name='any'") == ["1"]


def test_a_reservation_lasts_to_the_end_of_its_block_or_of_the_process(python, box):
    python(
        box,
        f"""
        import os
        def others_can_have_it():
            return os.system("{COMMAND} pick --memory 40GiB >/dev/null 2>&1") == 0
        with whichgpu.reserve(memory="40GiB", wait=True) as held:
            assert held.device.index == 1 and not others_can_have_it()
        assert others_can_have_it()
        whichgpu.reserve(memory="40GiB")
        assert not others_can_have_it()
        """,
    )
    box.run("pick", "--memory", "40GiB").ok()


def test_a_wait_can_time_out_and_be_interrupted(python, box):
    holder = box.start(COMMAND, "run", "--memory", "40GiB", "--", "sh", "-c", "echo held; read line")
    assert holder.stdout.readline() == "held\n"
    python(
        box,
        """
        import signal
        with raises(whichgpu.NoMatchError, "40"): whichgpu.reserve(memory="40GiB", wait=0.05)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with raises(KeyboardInterrupt, ""): whichgpu.reserve(memory="40GiB", wait=True)
        """,
    )


def test_the_example_picks_a_gpu(python, box):
    example = (ROOT / "examples/pick_gpu.py").read_text(encoding="utf-8")
    assert python(box, example, prelude="")[0].endswith(f"H100 80GB HBM3 at {box.gpus[1]['pci']}")


def test_the_findings_are_those_of_the_command(python, box):
    findings = box.run("doctor", "--json", env={"CUDA_VISIBLE_DEVICES": "7"}).json["findings"]
    expected = [{part: each[part] for part in ("code", "severity", "message", "fix")} for each in findings]
    assert expected
    python(box, f"assert list(map(vars, whichgpu.doctor())) == {expected!r}", CUDA_VISIBLE_DEVICES="7")


def test_a_type_checker_knows_the_keys(site, tmp_path):
    need("mypy")
    program = "import whichgpu\ngpu = whichgpu.device()\nreveal_type(gpu.memory.available)\ngpu.cuda.warp\n"
    program += "whichgpu.pick(name=gpu, memory=8e9)\nassert gpu.compute_capability and gpu.compute_capability >= 8.0\n"
    (tmp_path / "program.py").write_text(program)
    seen = run("env", f"MYPYPATH={site}", "mypy", "--strict", "program.py", cwd=tmp_path).lines
    assert "int | None" in seen[0] and 'has no attribute "warp"' in seen[1] and "1 error" in seen[2]


def test_what_detection_code_asks_is_attributes(python, machine):
    box = machine(gpu("H100", memory_mhz=2619, bus_bits=5120, display_attached=1, display_active=0))
    code = """
        [gpu] = whichgpu.devices()
        print(gpu.memory.bandwidth, gpu.supports.bf16, gpu.drives_display, gpu.render_node, gpu.opencl.version >= "3.0")
    """
    assert python(box, code) == ["3352320000000 True False None True"]
