"""One record for each GPU, and the ways to name it."""

import pytest
from support import GiB, gpu, opencl_cpu, opencl_platform


@pytest.fixture
def box(machine):
    return machine("K40", "A10", "A100", "RTX 4090", "RTX 4090")


def test_every_apis_view_joins_one_record(box):
    devices = box.run("show", "--json").ok().json["devices"]
    assert [each["pci"] for each in devices] == [each["pci"] for each in box.gpus]
    assert [each["id"] for each in devices] == [each["uuid"] for each in box.gpus]
    assert [each["nvml"]["index"] for each in devices] == [0, 1, 2, 3, 4]
    assert [each["opencl"]["index"] for each in devices] == [0, 1, 2, 3, 4]
    assert [each["cuda"]["index"] for each in devices] == [4, 3, 2, 0, 1]


def test_a_driver_is_asked_though_sys_shows_no_device(machine):
    assert machine("H100", sysfs=False).get("name") == "NVIDIA H100 80GB HBM3"


def test_a_card_that_the_container_was_not_given_is_hidden_whichever_gpu_is_asked_about(machine):
    box = machine("A10", gpu("A10", nvml_error=4))
    assert [box.get("usable", number) for number in "01"] == ["true", "false"]


@pytest.mark.parametrize(
    ("spelling", "index"),
    [
        ("1", 1),
        ("k40", 0),
        ("TESLA", 0),
        ("a10", 1),
        ("a100", 2),
        ("4090", 3),
        ("rtx4090", 3),
        ("cuda:0", 3),
        ("nvml:2", 2),
        ("opencl:0:4", 4),
        ("0000:29:00.0", 1),
        ("29:00.0", 1),
        ("00000000:3B:00.0", 2),
        ("GPU-996ad860-2a9a-504f-8861-aeafd0b2ae29", 1),
        ("GPU-99", 1),
        ("996AD860", 1),
        ("$MY_GPU", 2),
        ("default", 3),
    ],
)
def test_each_spelling_names_its_device(box, spelling, index):
    assert box.get("index", spelling, env={"MY_GPU": "a100"}) == str(index)


def test_a_models_name_gives_its_first_visible_card(box):
    assert box.get("index", "4090", env={"CUDA_VISIBLE_DEVICES": box.gpus[4]["uuid"]}) == "4"


@pytest.mark.parametrize(("value", "index"), [("k40", "0"), ("2", "2"), ("4", "0")])
def test_cuda_device_names_the_default_and_a_number_there_is_cudas(box, value, index):
    assert box.get("index", "default", env={"CUDA_DEVICE": value}) == index


@pytest.mark.parametrize(
    ("spelling", "status", "words"),
    [
        ("a1", 2, ["ambiguous", "NVIDIA A10 ", "NVIDIA A100"]),
        ("teslla", 1, ["did you mean tesla?"]),
        ("7", 1, ["no device '7'", "Tesla K40c"]),
        ("cuda:9", 1, ["no device 'cuda:9'"]),
        ("$UNSET", 2, ["$UNSET is not set"]),
        ("current", 1, ["no GPU"]),
    ],
)
def test_a_spelling_that_names_no_one_device_gets_a_message_and_no_answer(box, spelling, status, words):
    told = box.run("get", "name", spelling)
    assert (told.status, told.stdout) == (status, "")
    assert all(word in told.stderr for word in words), told.stderr


def test_cudas_keys_are_read_as_attributes(machine):
    box = machine(gpu("K40", cuda_attributes={"17": 1, "2": 11, "3": 22, "4": 33}))
    keys = (
        "max_block_size",
        "kernel_timeout",
        "multiprocessors",
        "clock_rate",
        "managed_memory",
        "compute_mode",
    )
    assert [box.get(f"cuda.{key}") for key in keys] == [
        "11 22 33",
        "true",
        "15",
        "745000",
        "limited",
        "default",
    ]
    assert (box.get("compute_capability"), box.get("architecture")) == ("3.5", "sm_35")


def test_a_key_is_its_path_in_json(machine):
    box = machine(gpu("H100", used=GiB))
    (device,) = box.run("show", "--json").ok().json["devices"]
    for key in ("name", "memory.free", "cuda.warp_size", "opencl.max_allocation"):
        value = device
        for part in key.split("."):
            value = value[part]
        assert box.get(key, "0") == str(value)


@pytest.mark.parametrize(
    ("question", "drivers"),
    [
        (("get", "name"), set()),
        (("get", "uuid"), set()),
        (("get", "pci", "k40"), set()),
        (("get", "memory.available"), {"nvml"}),
        (("get", "compute_capability", "0"), {"nvml"}),
        (("list",), {"nvml"}),
        (("get", "cuda.warp_size", "0"), {"cuda"}),
        (("get", "opencl.global_memory", "0"), {"nvidia"}),
    ],
)
def test_a_question_starts_only_the_drivers_that_it_needs(box, question, drivers):
    box.run(*question).ok()
    assert {call.driver for call in box.calls()} == drivers


def test_a_question_about_one_gpu_touches_no_other(box):
    box.get("memory.available", "2")
    assert {call.gpu for call in box.calls() if call.gpu >= 0} == {2}


def test_no_query_makes_a_context_or_allocates(box):
    box.run("show").ok()
    box.run("record").ok()
    assert "cuDeviceGetAttribute" in box.called()
    assert not [call for call in box.called() if any(word in call for word in ("Ctx", "Context", "Alloc"))]


def test_a_number_does_not_pass_the_processor_off_as_a_gpu(machine):
    box = machine()
    box.add_icd("pocl", opencl_platform("PoCL", [opencl_cpu()]))
    refused = box.run("get", "memory.available", "0")
    assert refused.status == 1 and "there is no GPU 0" in refused.stderr
    assert box.get("kind", "0", "--all") == box.get("kind", box.get("id", "--all")) == "cpu"


def test_the_slot_of_nvidias_opencl_is_the_device_number(machine):
    box = machine(gpu("T4", pci="0000:00:06.0", extensions="cl_nv_device_attribute_query"))
    assert [each["pci"] for each in box.run("show", "--json").ok().json["devices"]] == ["0000:00:06.0"]
    assert box.get("opencl.index", "0") == "0"
