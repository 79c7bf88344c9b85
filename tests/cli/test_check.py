"""`whichgpu check`, on binaries that real compilers build."""

import os
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import pytest
from support import COMMAND, GiB, Machine, gpu, run, sysroot, vendors
from support.compilers import is_sanitized, need
from support.toolkit import (
    JIT_SETTINGS,
    LOAD_TABLE,
    built_by,
    cuda_tool,
    fat_binary,
    handmade,
    library,
    toolkit_library,
)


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
        "verdict: runs natively",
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


@pytest.mark.parametrize("targets", [["sm_90"], ["sm_90", "compute_90"]])
@pytest.mark.parametrize("options", [[], ["--compress-all"]])
def test_code_from_cuda_13_fails_under_an_older_driver(machine, tmp_path, targets, options):
    file = fat_binary(tmp_path, *targets, options=options)
    for path in (file, tmp_path / "90.cubin"):
        outcome = machine("H100", cuda_version=12020).run("check", path)
        assert (outcome.status, outcome.lines[-1]) == (1, "verdict: fails")
        assert "built with CUDA 13" in outcome.stdout
        assert "release 580" in outcome.stdout


@pytest.mark.parametrize(
    ("release", "flags", "driver", "needed"),
    [(128, 0, 12020, None), (128, 0x8000, 12020, 550), (128, 0x8000, 12040, None), (122, 0, 11040, 525)],
)
def test_a_driver_serves_its_major_release_unless_it_cannot_unpack(
    machine, tmp_path, release, flags, driver, needed
):
    file = library(tmp_path / "k.so", built_by(release, 80, flags=flags))
    outcome = machine("A100", cuda_version=driver).run("check", file)
    assert outcome.status == bool(needed)
    assert (f"release {needed} or later" if needed else "runs natively") in outcome.stdout


def test_a_healthy_library_in_parts_has_no_error_and_one_verdict(machine, tmp_path):
    parts = [
        library(tmp_path / "libdnn_ops.so.9", handmade(80) + handmade(90)),
        library(tmp_path / "libdnn.so.9", b"x", ".data"),
    ]
    box = machine("H100")
    outcome = box.run("check", *parts).ok()
    assert not [word for word in ("error", "build with", "cannot tell") if word in outcome.stdout]
    assert outcome.lines[-1].startswith("verdict: runs partly")
    assert box.run("check", "--json", *parts).json["verdict"] == "partly"
    assert "error 209" in box.run("check", "--strict", *parts).stdout
    assert box.run("check", parts[1]).status == 3


def test_the_fix_for_a_wheel_is_another_wheel(machine, tmp_path):
    file = library(tmp_path / "site-packages/fast/libk.so", handmade(90))
    told = machine("V100").run("check", file.parent).stdout
    assert "install another wheel of the package, for sm_70" in told
    assert "nvcc" not in told


def compiled(folder, command, **options):
    """The file `k` that a compiler makes of a target region or a kernel."""
    (folder / "k.c").write_text("int main() { int a = 1;\n#pragma omp target map(a)\na = 0; return a; }\n")
    (folder / "k.f90").write_text("integer :: a\n!$omp target map(a)\na = 0\n!$omp end target\nend\n")
    (folder / "k.cl").write_text("kernel void k(global int* p) { *p = 1; }\n")
    need(command.split()[0])
    run(*command.split(), "-o", "k", cwd=folder, **options).ok()
    return folder / "k"


def need_clangs_offloading():
    for program in ("clang", "llvm-link", "llc", "lld"):
        need(program)
    resources = Path(run("clang", "-print-resource-dir").ok().stdout.strip())  # PREFIX/lib/clang/RELEASE
    if not list(resources.parents[1].glob("**/libomptarget.so")):
        pytest.skip("Clang's offloading is not installed: see the package libomp-dev")


@pytest.mark.parametrize(
    "command",
    [
        "clang -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -c k.cl",
        "clang -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a -nogpulib -c k.c",
        "clang -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a k.c",
    ],
)
def test_code_objects_and_clangs_target_regions(machine, tmp_path, command):
    if "-fopenmp" in command:
        need_clangs_offloading()
    outcome = machine().run("check", "--json", "--arch=gfx90a,gfx1100", compiled(tmp_path, command))
    assert verdicts(outcome) == ["native", "fails"]


def test_a_code_object_keeps_its_features(machine, tmp_path):
    file = compiled(tmp_path, "clang -target amdgcn-amd-amdhsa -mcpu=gfx90a:xnack+ -nogpulib -c k.cl")
    assert "export HSA_XNACK=1" in machine().run("check", "--arch=gfx90a", file).stdout


def test_gfortrans_target_regions(machine, tmp_path):
    if not list(Path("/usr/bin").glob("*accel-nvptx-none-gcc*")):
        pytest.skip("GCC's offloading to NVIDIA GPUs is not installed: see the package gcc-offload-nvptx")
    # With ptxas on the path, GCC has it check the PTX, for a chip that CUDA has dropped.
    plain = {"PATH": "/usr/bin:/bin"}
    file = compiled(tmp_path, "gfortran -fopenmp -foffload=nvptx-none k.f90", env=plain)
    assert verdicts(machine("H100").run("check", "--json", file).ok()) == ["jit"]
    file = compiled(tmp_path, "gfortran -fopenmp -foffload=disable k.f90", env=plain)
    assert machine("H100").run("check", file).status == 3


@pytest.mark.parametrize("version", [1, 2])
def test_clangs_list_of_offload_images(machine, tmp_path, version):
    def listed(architecture):
        header = struct.pack("<4sIQQQ", b"\x10\xff\x10\xad", version, 120, 32, 40 if version == 1 else 1)
        return header + struct.pack(
            "<HHIQQQQQQQ8s16s", 2, 1, 0, 72, 1, 120, 0, 96, 104, 7, b"arch", architecture
        )

    file = library(tmp_path / "k.o", listed(b"sm_80") + listed(b"gfx90a"), ".llvm.offloading")
    outcome = machine().run("check", "--json", "--arch=sm_86,sm_90,gfx90a", file)
    assert verdicts(outcome) == ["native", "fails", "native"]
    assert outcome.json["files"][0]["devices"][1]["flag"] == "--offload-arch=sm_90"


def test_an_override_for_one_node_acts_on_that_gpu_alone(machine, tmp_path):
    file = compiled(tmp_path, "clang -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -c k.cl")
    box = vendors.install_amd(machine(vendors.amd("R9700"), vendors.amd("R9700")))
    variables = {"HSA_OVERRIDE_GFX_VERSION_1": "10.3.0"}
    assert verdicts(box.run("check", "--json", file, env=variables)) == ["native", "fails"]
    recording = box.run("record", env=variables).ok().stdout
    assert verdicts(box.run("check", "--json", file, "--from", "-", stdin=recording)) == ["native", "fails"]


def test_a_folder_that_cannot_be_searched_is_an_error():
    sysroot.need_linux()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        program = shutil.copy(COMMAND, folder)
        closed = library(folder / "package/closed/k.so", handmade(80)).parent
        library(folder / "package/k.so", handmade(90))
        closed.chmod(0o444)
        user = {"user": 65534} if os.geteuid() == 0 else {}
        outcome = Machine(folder / "box").execute(program, "check", "--arch=sm_90", closed.parent, **user)
        closed.chmod(0o755)
    assert outcome.status == 2
    assert "closed/k.so: Permission denied" in outcome.stderr
