"""`whichgpu doctor ENVIRONMENT`, on environments that hold the files of wheels and nothing that could run."""

import os
import shlex

import pytest
from support import run, sysroot, vendors
from support.doctor import cause, findings, summary
from support.toolkit import built_by, library

SITE = "lib/python3.12/site-packages"
# For each framework: its package, and the file that holds its CUDA code.
WHEELS = {
    "torch": ("torch", "torch/lib/libtorch_cuda.so"),
    "jax": ("jax", "jax_plugins/xla_cuda13/xla_cuda_plugin.so"),
    "tensorflow": ("tensorflow", "tensorflow/libtensorflow_cc.so.2"),
    "cupy": ("cupy_cuda13x", "cupy/cuda/cub.cpython-312-x86_64-linux-gnu.so"),
    "onnxruntime": ("onnxruntime_gpu", "onnxruntime/capi/libonnxruntime_providers_cuda.so"),
}
CUDA_13 = built_by(130, 75, 80, 90)


@pytest.fixture
def venv(tmp_path):
    sysroot.need_linux()
    folder = tmp_path / "my env"
    sysroot.write_files(
        folder, {"pyvenv.cfg": "home = /usr/bin", "bin/python": f"#!/bin/sh\ntouch {tmp_path}/ran"}
    )
    (folder / "bin/python").chmod(0o755)
    (folder / SITE).mkdir(parents=True)
    yield folder
    assert not (tmp_path / "ran").exists()


def install(prefix, framework, code=CUDA_13, package=None):
    name, file = WHEELS[framework]
    first = f"{framework}/__init__.py"
    sysroot.write_files(prefix / SITE, {first: "", f"{package or name}-1.2.dist-info/RECORD": f"{first},,"})
    if code:
        library(prefix / SITE / file, code)


def test_a_working_environment_has_no_finding(machine, venv):
    for framework in WHEELS:
        install(venv, framework)
    box = machine("H100")
    for spelling in (venv, f"{venv}/", venv / "bin/python", "python"):
        lines = (
            box.run("doctor", spelling, env={"PATH": f"{venv}/bin:{box.env['PATH']}"}, cwd=venv).ok().lines
        )
        assert (
            lines[0]
            == f"The Python environment {venv} has PyTorch 1.2, JAX 1.2, TensorFlow 1.2, CuPy 1.2, ONNX Runtime 1.2."
        )
        assert lines[-1] == "Nothing is broken."


@pytest.mark.parametrize(
    ("framework", "newest", "older"),
    [
        ("torch", "whl/cu130", "whl/cu126"),
        ("jax", "jax[cuda13]", "jax[cuda12]"),
        ("tensorflow", "tensorflow[and-cuda]", "tensorflow[and-cuda]"),
        ("cupy", "cupy-cuda13x", "cupy-cuda12x"),
        ("onnxruntime", "onnxruntime-gpu", "onnxruntime-gpu[cuda,cudnn]<"),
    ],
)
def test_each_fault_names_the_wheel_that_fits(machine, venv, framework, newest, older):
    install(venv, framework, code=None)
    cause(machine("H100"), "error cpu-build", newest, environment=[venv])
    install(venv, framework)
    cause(machine("H100", cuda_version=12020), "error driver-too-old", "580", older, environment=[venv])
    cause(machine("GTX 1050"), "error no-kernel-image", "sm_61", older, environment=[venv])
    radeon = vendors.install_amd(machine(vendors.amd("R9700")))
    cause(
        radeon,
        "error wrong-vendor",
        "NVIDIA's GPUs",
        environment=[venv],
        env={"WHICHGPU_SOURCES": "host,sysfs,kfd"},
    )


def test_the_fix_is_one_command_for_this_environment(machine, venv):
    install(venv, "torch", code=None)
    sysroot.write_files(
        venv / SITE, {"torchvision-0.1.dist-info/RECORD": "", "torchmetrics-1.dist-info/RECORD": ""}
    )
    box = machine("H100")
    pip = [f"{venv}/bin/python", "-m", "pip"]
    assert shlex.split(findings(box, venv)[0]["fix"]) == [
        *pip, "uninstall", "-y", "torch", "torchvision", "&&",
        *pip, "install", "torchvision", "torch", "--index-url", "https://download.pytorch.org/whl/cu130",
    ]  # fmt: skip
    sysroot.write_files(venv, {"pyvenv.cfg": "uv = 0.9.0"})
    assert findings(box, venv)[0]["fix"].startswith(f"uv pip uninstall --python '{venv}/bin/python' torch")
    sysroot.write_files(venv, {"conda-meta/pytorch-2.9.1-cpu_mkl.json": "{}"})
    assert findings(box, venv)[0]["fix"].startswith(
        f"conda install -p '{venv}' -c conda-forge 'pytorch=*=cuda*'"
    )


def test_a_rocm_build_beside_an_nvidia_card(machine, venv):
    install(venv, "torch", code=None)
    sysroot.write_files(venv / SITE, {"torch/lib/libtorch_hip.so": ""})
    cause(machine("H100"), "error wrong-vendor", "AMD's GPUs", "cu130", environment=[venv])


def test_one_gpu_of_two_without_code_is_a_warning(machine, venv):
    install(venv, "torch")
    cause(machine("H100", "GTX 1050"), "warning no-kernel-image", "GPU 1", environment=[venv])


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_active_environment_gives_warnings(machine, venv, variable):
    install(venv, "torch", code=None)
    box = machine("H100")
    cause(box, "warning cpu-build", env={variable: venv})
    assert findings(box, env={variable: venv / "gone"}) == []
    assert findings(box, "--from", "-", stdin=box.run("record").stdout, env={variable: venv}) == []


def test_a_machine_without_a_gpu_needs_no_other_build(machine, venv):
    install(venv, "torch", code=None)
    cause(machine(), "note no-gpu", environment=[venv])


def test_an_environment_here_is_held_to_a_recording_from_there(machine, venv):
    install(venv, "torch")
    recording = machine("GTX 1050").run("record").ok().stdout
    assert summary(findings(machine(), venv, "--from", "-", stdin=recording)) == ["error no-kernel-image"]


def test_an_anonymous_recording_has_the_finding_and_no_folder(machine, venv):
    install(venv, "torch")
    recording = machine("GTX 1050").run("record", "--anonymous", venv).ok().stdout
    assert "my env" not in recording
    assert summary(findings(machine(), "--from", "-", stdin=recording)) == ["error no-kernel-image"]


def test_packages_that_overwrite_each_other(machine, venv):
    install(venv, "onnxruntime")
    install(venv, "onnxruntime", package="onnxruntime")
    sysroot.write_files(
        venv / SITE, {"onnxruntime_extensions-1.dist-info/RECORD": "onnxruntime_extensions/__init__.py,,"}
    )
    cause(
        machine("H100"),
        "error conflicting-packages",
        "uninstall -y onnxruntime onnxruntime_gpu &&",
        environment=[venv],
    )


def test_a_package_that_only_depends_on_the_one_with_the_files_is_no_conflict(machine, venv):
    install(venv, "tensorflow", code=None, package="tensorflow_cpu_aws")
    sysroot.write_files(venv / SITE, {"tensorflow-1.2.dist-info/RECORD": "tensorflow-1.2.dist-info/RECORD,,"})
    cause(machine("H100"), "error cpu-build", "TensorFlow", environment=[venv])


def test_onnx_runtime_for_the_cpu_is_no_error_beside_a_working_framework(machine, venv):
    install(venv, "torch")
    install(venv, "onnxruntime", code=None, package="onnxruntime")
    cause(machine("H100"), "warning cpu-build", "ONNX Runtime", environment=[venv])


def test_jax_kept_to_the_cpu(machine, venv):
    install(venv, "jax")
    cause(
        machine("H100"),
        "error masked",
        "unset JAX_PLATFORMS",
        environment=[venv],
        env={"JAX_PLATFORMS": "cpu"},
    )


def test_machine_code_that_is_set_aside(machine, venv):
    install(venv, "torch")
    found = cause(
        machine("H100"), "error no-kernel-image", environment=[venv], env={"CUDA_FORCE_PTX_JIT": "1"}
    )
    assert found["fix"] == "unset CUDA_FORCE_PTX_JIT"


def test_the_users_own_packages_come_before_condas_and_not_before_a_virtual_environments(machine, venv):
    box = machine("H100")
    install(venv, "torch")
    install(box.folder / ".local", "torch", code=None)
    assert findings(box, venv) == []
    (venv / "pyvenv.cfg").unlink()
    assert summary(findings(box, venv)) == ["error cpu-build"]
    assert findings(box, venv, env={"PYTHONNOUSERSITE": "1"}) == []


def test_a_virtual_environment_may_see_the_systems_packages(machine, venv, tmp_path):
    install(tmp_path / "base", "torch", code=None)
    settings = f"\ufeffhome = {tmp_path}/base/bin\r\ninclude-system-site-packages = true\r\n"
    (venv / "pyvenv.cfg").write_text(settings, encoding="utf-8")
    assert summary(findings(machine("H100"), venv)) == ["error cpu-build"]


def test_a_library_that_was_cut_short(machine, venv):
    install(venv, "torch")
    os.truncate(venv / SITE / WHEELS["torch"][1], 200)
    cause(machine("H100"), "error no-kernel-image", "cannot be read", environment=[venv])


def shared(path, source, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    run(
        "cc",
        "-shared",
        "-fPIC",
        f"-Wl,-soname,{path.name}",
        "-o",
        path,
        "-xc",
        "-",
        "-xnone",
        *options,
        stdin=source,
    ).ok()
    return path


def test_a_shadow_is_an_error_where_the_loader_fails(machine, venv, tmp_path):
    install(venv, "torch", code=None)
    own = venv / SITE / "nvidia/cu13/lib"
    linker = shared(own / "liblink.so.13", "int link_13_1() { return 0; }")
    sparse = shared(
        own / "libsparse.so.12",
        "int link_13_1(); int sparse() { return link_13_1(); }",
        linker,
        "-Wl,--enable-new-dtags,-rpath,$ORIGIN",
    )
    torch = shared(
        venv / SITE / WHEELS["torch"][1],
        "int sparse(); int f() { return sparse(); }",
        sparse,
        "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../../nvidia/cu13/lib",
    )
    box = machine("H100")
    assert findings(box, venv, env={"LD_LIBRARY_PATH": f"{own}:{box.env['LD_LIBRARY_PATH']}"}) == []
    padding = "char more[9999] = {1};"
    for number, (name, source, expected) in enumerate(
        [
            ("liblink.so.13", "", "error"),
            ("liblink.so.13", "int link_13_1() { return 1; }", "warning"),
            ("libsparse.so.12", "", "warning"),
        ]
    ):
        folder = shared(tmp_path / str(number) / name, source + padding).parent
        path = {"LD_LIBRARY_PATH": f"{folder}:{box.env['LD_LIBRARY_PATH']}"}
        cause(box, f"{expected} shadowed-library", f"take {folder} out", environment=[venv], env=path)
        assert ("undefined symbol" in run("ldd", "-r", torch, env=os.environ | path).stdout) == (
            expected == "error"
        )
    (venv / SITE / "torch-1.2.dist-info").rename(venv / SITE / "torch-2.11.0+cu130.dist-info")
    unfit = {"LD_LIBRARY_PATH": f"{tmp_path}/0:{box.env['LD_LIBRARY_PATH']}"}
    assert summary(findings(box, venv, env=unfit)) == ["warning shadowed-library"]


def test_what_is_no_environment_is_refused(machine, venv, tmp_path):
    box = machine("H100")
    for path in (tmp_path / "none", tmp_path, venv / "pyvenv.cfg", ""):
        outcome = box.run("doctor", path)
        assert (outcome.status, "no Python environment" in outcome.stderr) == (2, True)
    assert "has none of PyTorch" in box.run("doctor", venv).ok().stdout
