"""`whichgpu check`, on binaries that real compilers build."""

import os
import shutil
import sys

import pytest
from support import COMMAND, GiB, gpu, run
from support.compilers import is_sanitized
from support.toolkit import JIT_SETTINGS, LOAD_TABLE, cuda_tool, fat_binary, handmade, toolkit_library


def library(path, section):
    """An object file with this .nv_fatbin section."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(section)
    run("objcopy", "-I", "binary", "-O", "elf64-little", "--rename-section", ".data=.nv_fatbin", path).ok()
    return path


def verdicts(outcome):
    return [device["verdict"] for file in outcome.json["files"] for device in file["devices"]]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nvcc")
    (folder / "hopper.cu").write_text(
        "__global__ void h(int* p) { *p = 1; }\nint main() { h<<<1, 1>>>(0); }\n"
    )
    (folder / "ampere.cu").write_text("__global__ void a(int* p) { *p = 2; }\n")
    for arguments in (
        "-c -arch=sm_90 hopper.cu",
        "-c -gencode arch=compute_80,code=sm_80 ampere.cu",
        "-dc -arch=sm_80 hopper.cu -o relocatable.o",
        "-dc -gencode arch=compute_80,code=lto_80 ampere.cu -o lto.o",
        "hopper.o -o program",
        "hopper.o ampere.o -o mixed",
        "-arch=sm_80 relocatable.o -o linked",
        "-lib hopper.o ampere.o -o libmixed.a",
    ):
        cuda_tool("nvcc", *arguments.split(), cwd=folder)
    return folder


def test_a_cluster_is_told_which_nodes_can_run_it(machine, tmp_path):
    stream = ""
    for name, card in (("new", "H100"), ("old", "K40")):
        node = machine(card)
        node.write({"proc/sys/kernel/hostname": name})
        stream += node.run("record").ok().stdout
    solver = library(tmp_path / "solver.o", handmade(90))
    done = machine().run("check", solver, "--from", "-", stdin=stream)
    assert done.status == 1
    assert [line.split(" (")[0] for line in done.lines[-2:]] == [
        "Runs on 1 of 2 hosts: new",
        "Does not run on 1 of 2 hosts: old",
    ]
    assert any(line.startswith("old: ") and "sm_35: fails" in line for line in done.lines)
    both = library(tmp_path / "both.o", handmade(35, 90))
    assert len(machine().run("check", both, "--from", "-", "--json", stdin=stream).ok().lines) == 2


def test_agrees_with_what_the_driver_loads(machine, tmp_path):
    box = machine("H100")
    files = [fat_binary(tmp_path, target) for target in LOAD_TABLE]
    for column, variables in enumerate(JIT_SETTINGS):
        told = box.run("check", "--json", *files, env=variables).json["files"]
        for (target, errors), file in zip(LOAD_TABLE.items(), told, strict=True):
            (device,) = file["devices"]
            assert file["targets"] == [target]
            if errors[column]:
                assert device["verdict"] == "fails"
                assert f"error {errors[column]}" in device["reason"]
            else:
                assert device["verdict"] == ("native" if target.startswith("sm") else "jit")


def test_the_link_step_for_another_target_is_no_failure(machine, built):
    outcome = machine("H100").run("check", "--strict", built / "program").ok()
    assert outcome.lines == [
        f"{built}/program: 1 unit for sm_90, compute_90",
        "  0 (NVIDIA H100 80GB HBM3), sm_90: runs natively",
    ]


@pytest.mark.parametrize("name", ["mixed", "libmixed.a"])
def test_running_partly_fails_only_when_strict(machine, built, name):
    box = machine("H100")
    text = box.run("check", built / name).ok().stdout
    assert "runs partly (1 of 2 units)" in text
    assert "-gencode arch=compute_90,code=sm_90" in text
    assert ("in ampere.o" in text) == name.endswith(".a")
    assert box.run("check", "--strict", built / name).status == 1


def test_linking_relocatable_code_drops_its_ptx(machine, built):
    outcome = machine("H100", cuda_version=13090).run(
        "check", "--json", built / "relocatable.o", built / "linked", built / "lto.o"
    )
    assert (outcome.status, verdicts(outcome)) == (1, ["jit", "fails", "unknown"])


@pytest.mark.parametrize("mode", ["speed", "size"])
def test_compressed_images_are_read(machine, tmp_path, mode):
    file = fat_binary(tmp_path, "sm_90a", "compute_75", options=["--compress-all", f"--compress-mode={mode}"])
    assert verdicts(machine("T4", "H100").run("check", "--json", file).ok()) == ["jit", "native"]


def test_bare_cubins_keep_their_suffix(machine, tmp_path):
    fat_binary(tmp_path, "sm_100", "sm_100a")
    outcome = machine().run(
        "check", "--json", "--arch=sm_103", tmp_path / "100.cubin", tmp_path / "100a.cubin"
    )
    assert verdicts(outcome) == ["native", "fails"]


def test_ptx_newer_than_the_driver_fails(machine, tmp_path):
    outcome = machine("H100", cuda_version=12040).run("check", fat_binary(tmp_path, "compute_80"))
    assert outcome.status == 1
    assert "needs a driver for CUDA 13.0, and this one is for 12.4" in outcome.stdout


def test_cublas_passes(machine):
    assert verdicts(machine("H100").run("check", "--json", toolkit_library("libcublas.so.13")).ok()) == [
        "partly"
    ]


def test_a_package_that_dropped_a_card_is_caught_with_the_flag(machine, tmp_path):
    package = tmp_path / "package"
    library(package / "lib/libkernels.so.2", handmade(75, 80, 90) * 3)
    (package / "lib/libkernels.so").symlink_to("libkernels.so.2")
    (package / "lib/loop").symlink_to("..")
    (package / "__init__.py").write_text("import os\n")
    os.mkfifo(package / "pipe")
    outcome = machine("V100", "A100").run("check", "--json", package)
    (file,) = outcome.json["files"]
    assert (outcome.status, file["path"], file["units"]) == (1, f"{package}/lib/libkernels.so.2", 3)
    volta, ampere = file["devices"]
    assert (volta["verdict"], ampere["verdict"]) == ("fails", "native")
    assert volta["flag"] == "-gencode arch=compute_70,code=sm_70"
    assert "older than CUDA 13" in volta["fix"]


def test_a_folder_with_a_fat_binary_for_each_card_passes(machine, tmp_path):
    (tmp_path / "kernels").mkdir()
    for architecture in (80, 90):
        (tmp_path / f"kernels/{architecture}.fatbin").write_bytes(handmade(architecture))
    assert "runs partly (1 of 2 units)" in machine("H100").run("check", tmp_path / "kernels").ok().stdout


def test_only_the_chosen_or_visible_gpus_count(machine, tmp_path):
    file = library(tmp_path / "k.o", handmade(80))
    box = machine("V100", "A100")
    assert box.run("check", file).status == 1
    assert box.run("check", file, "--device", "a100").status == 0
    assert box.run("check", file, env={"CUDA_VISIBLE_DEVICES": box.gpus[1]["uuid"]}).status == 0
    nothing = box.run("check", file, env={"CUDA_VISIBLE_DEVICES": ""})
    assert nothing.status == 3
    assert "--arch" in nothing.stderr


def test_a_recording_brings_its_own_cards_and_variables(machine, tmp_path):
    file = library(tmp_path / "k.o", handmade(90))
    plain = machine("H100").run("record").ok().stdout
    forced = machine("H100").run("record", env={"CUDA_FORCE_PTX_JIT": "1"}).ok().stdout
    here = machine("K40")
    assert here.run("check", "--from", "-", file, stdin=plain, env={"CUDA_FORCE_PTX_JIT": "1"}).status == 0
    assert "unset CUDA_FORCE_PTX_JIT" in here.run("check", "--from", "-", file, stdin=forced).stdout


def test_hip_code_as_clang_bundles_it(machine, tmp_path):
    if not shutil.which("clang++"):
        pytest.skip("this test needs clang")
    (tmp_path / "k.hip").write_text('extern "C" __attribute__((global)) void k(int* p) { *p = 1; }\n')
    flags = "-nogpulib -nogpuinc --cuda-device-only --offload-arch=gfx90a:xnack- --offload-arch=gfx1030"
    run("clang++", *flags.split(), "-c", "k.hip", "-o", "k.hipfb", cwd=tmp_path).ok()
    outcome = machine().run("check", "--json", "--arch=gfx90a,gfx1100", tmp_path / "k.hipfb")
    assert (outcome.status, verdicts(outcome)) == (1, ["native", "fails"])
    assert outcome.json["files"][0]["devices"][1]["flag"] == "--offload-arch=gfx1100"
    assert "needs an AMD GPU" in machine("H100").run("check", tmp_path / "k.hipfb").stdout


def test_a_file_without_gpu_code_is_cannot_tell_and_is_not_run(machine, tmp_path):
    script = tmp_path / "job.sh"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    (tmp_path / "empty").mkdir()
    for path in (script, sys.executable, tmp_path / "empty"):
        outcome = machine("H100").run("check", path)
        assert (outcome.status, "cannot tell" in outcome.stdout) == (3, True)
    assert not (tmp_path / "ran").exists()


def test_a_bad_file_is_an_error_and_the_others_are_still_checked(machine, tmp_path):
    good = library(tmp_path / "good.so", handmade(90))
    (tmp_path / "cut.so").write_bytes(good.read_bytes()[:-30])
    os.mkfifo(tmp_path / "pipe")
    outcome = machine("H100").run("check", *(tmp_path / name for name in ("cut.so", "none", "pipe")), good)
    assert outcome.status == 2
    assert "cut.so is damaged: the ELF section table needs" in outcome.stderr
    assert "none: No such file or directory" in outcome.stderr
    assert "pipe: it is no regular file" in outcome.stderr
    assert "runs natively" in outcome.stdout


@pytest.mark.skipif(is_sanitized(), reason="a sanitizer takes memory of its own")
def test_a_huge_file_takes_little_memory(machine, tmp_path):
    path = tmp_path / "huge.fatbin"
    with path.open("wb") as file:
        for start in range(0, 5 * GiB, GiB // 4):
            file.seek(start)
            file.write(handmade(90, payload=GiB // 4 - 80))
        file.truncate(5 * GiB)
    process = machine(gpu("H100")).start(COMMAND, "check", path)
    assert "20 units" in process.stdout.read()
    assert os.wait4(process.pid, 0)[2].ru_maxrss < 100_000


def test_windows_files_as_mingw_writes_them(machine, tmp_path):
    compiler = shutil.which("x86_64-w64-mingw32-gcc")
    if not compiler:
        pytest.skip("this test needs MinGW")
    (tmp_path / "k.fatbin").write_bytes(handmade(90))
    (tmp_path / "k.s").write_text('.section .nv_fatbin, "dr"\n.incbin "k.fatbin"\n')
    for arguments in ("-c k.s", "-c k.s -Wa,-mbig-obj -o big.o", "-shared -s -nostdlib -Wl,-e0 k.o -o k.dll"):
        run(compiler, *arguments.split(), cwd=tmp_path).ok()
    run("ar", "qS", "k.lib", "k.o", cwd=tmp_path).ok()
    files = (tmp_path / name for name in ("k.o", "big.o", "k.dll", "k.lib"))
    assert verdicts(machine("H100").run("check", "--json", *files).ok()) == ["native"] * 4
