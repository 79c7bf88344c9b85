"""Builds small programs against the library, as its users do."""

import functools
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from .programs import BUILD, IS_WINDOWS, LAUNCHER, LIBRARY, ROOT, SUFFIX, run

INCLUDE = ROOT / "include"
STRICT = ("-Wall", "-Wextra", "-Werror")
# GCC 12 writes PTX for sm_35, which drivers take and the ptxas of a recent toolkit on the path does not.
OFFLOAD = ("-foffload=nvptx-none", "-foffload-options=nvptx-none=-Wa,--no-verify", "-no-pie")

_outputs = tempfile.TemporaryDirectory(prefix="whichgpu-programs-")


def _in_cmake_cache(pattern):
    cache = BUILD / "CMakeCache.txt"
    return re.findall(pattern, cache.read_text(encoding="utf-8")) if cache.exists() else []


def _sanitizer_flags():
    return sorted(set(_in_cmake_cache(r"-fsanitize=\S+")))


def is_sanitized():
    return bool(_sanitizer_flags())


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def need_offloading():
    if LAUNCHER:
        pytest.skip("the cross compilers cannot offload")
    need("gcc")
    if "nvptx" not in run("gcc", "-v").stderr or not list(Path("/usr/bin").glob("*accel-nvptx-none-gcc*")):
        pytest.skip("GCC's offloading to NVIDIA GPUs is not installed: see the package gcc-offload-nvptx")


@functools.cache
def build(compiler, *arguments):
    """The path of the program, which is built once."""
    if LAUNCHER:
        compiler = f"x86_64-w64-mingw32-{compiler}-posix" if IS_WINDOWS else f"aarch64-linux-gnu-{compiler}"
    elif is_sanitized() and (language := {"gcc": "C", "g++": "CXX"}.get(compiler)):
        # A program that links an instrumented library needs the runtime of the same compiler.
        (compiler,) = _in_cmake_cache(rf"\nCMAKE_{language}_COMPILER:\w+=(.+)")
    need(compiler)
    folder = Path(tempfile.mkdtemp(dir=_outputs.name))
    # nvcc takes only the one spelling, and flang only the other.
    rpath = ["-Xlinker", "-rpath", "-Xlinker", LIBRARY.parent]
    if "flang" in compiler:
        rpath = [f"-Wl,-rpath,{LIBRARY.parent}"]
    linking = (f"-L{LIBRARY.parent}", "-lwhichgpu", *rpath, *_sanitizer_flags())
    if IS_WINDOWS:
        linking = (BUILD / "lib/whichgpu.lib", "-static")
    run(compiler, f"-I{INCLUDE}", *arguments, *linking, "-o", "program", cwd=folder, timeout=300).ok()
    return folder / f"program{SUFFIX}"
