"""An installation that has been moved, used from outside the checkout in each way that is documented.

WHICHGPU_PREFIX names one to test in place of the build's, such as an unpacked tarball.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import BUILD, ROOT, MiB, run
from support.compilers import is_sanitized, need
from support.dependencies import check_notices
from support.guard import CUDA_JOB, needs_guard

pytestmark = pytest.mark.skipif(is_sanitized(), reason="a user's program is not instrumented")

EXAMPLES = ROOT / "examples"
FORTRAN = os.environ.get("FC", "gfortran")
FREE_MEMORY = f"of 11520 MiB available, {11520 - 79} MiB free"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if "WHICHGPU_PREFIX" in os.environ:
        return Path(os.environ["WHICHGPU_PREFIX"])
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder / "first").ok()
    return (folder / "first").rename(folder / "moved")


def libraries_of(prefix):
    return next(prefix.rglob("libwhichgpu.so")).parent


@pytest.fixture
def box(machine, prefix):
    box = machine("K40")
    # The prefix is not on LD_LIBRARY_PATH, so a program must find the library by itself.
    box.env["PKG_CONFIG_PATH"] = str(libraries_of(prefix) / "pkgconfig")
    return box


def pkg_config(box, *arguments):
    need("pkg-config")
    return box.execute("pkg-config", *arguments).ok().stdout.split()


def compiled(box, compiler, *arguments):
    need(compiler)
    box.execute(compiler, *arguments, "-o", "program", cwd=box.folder).ok()
    return box.folder / "program"


def built_as_documented(box, prefix, page, start, example, compiler=None):
    """The example, built by the one command of the manual's page that starts so, perhaps with another compiler."""
    lines = (ROOT / "docs" / page).read_text(encoding="utf-8").replace("\\\n", "").splitlines()
    [(documented, arguments)] = [line.split(" ", 1) for line in lines if line.startswith(start)]
    compiler = compiler or documented
    need(compiler)
    need("pkg-config")
    source = EXAMPLES / example
    shutil.copy(source, box.folder / f"solver{source.suffix}")
    arguments = arguments.replace("PREFIX/lib", str(libraries_of(prefix))).replace("PREFIX", str(prefix))
    box.execute("bash", "-c", f"{compiler} {arguments}", cwd=box.folder).ok()
    return box.folder / "a.out"


def built_by_cmake(box, source, prefix, *targets, **env):
    folder = box.folder / "build"
    box.execute("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", env=env).ok()
    box.execute("cmake", "--build", folder, "--target", *targets).ok()
    return folder


def test_the_command_finds_its_helper_even_through_a_link(box, prefix):
    link = box.folder / "whichgpu"
    link.symlink_to(prefix / "bin/whichgpu")
    assert box.execute(link, "get", "memory.free", env={"PATH": ""}).ok().lines == [str((11520 - 79) * MiB)]


@needs_guard
def test_the_command_finds_its_guard(box, prefix):
    limited = box.execute(
        prefix / "bin/whichgpu",
        "run",
        "--memory",
        "1GiB",
        "--limit",
        "--",
        *CUDA_JOB,
        stdin="start(), take(2)",
    )
    assert limited.ok().lines[-1] == "(0, False)"


def test_the_manual_and_the_completions_are_installed(prefix):
    names = {path.name for path in (prefix / "share").rglob("*") if path.is_file()}
    assert {"whichgpu", "_whichgpu", "whichgpu.fish"} <= names and names & {"whichgpu.1", "whichgpu.1.gz"}


def test_the_notices_of_what_is_compiled_in_are_installed(prefix):
    check_notices(prefix / "share/doc")


def test_no_description_names_the_place_where_it_was_built(prefix):
    descriptions = [*prefix.rglob("*.pc"), *prefix.rglob("*.cmake")]
    assert descriptions
    for path in descriptions:
        assert not re.search(f"{re.escape(str(ROOT))}|/usr/local|/first", path.read_text()), path


def test_c_through_pkg_config(box, prefix):
    program = built_as_documented(box, prefix, "install.md", "cc solver.c $(pkg-config", "cuda_properties.c")
    assert "cuda.warp_size: 32" in box.execute(program, env={"PATH": ""}).ok().lines


def test_a_statically_linked_program_needs_only_the_helper(box, prefix):
    flags = pkg_config(box, "--static", "--cflags", "--libs", "whichgpu")
    archive = [flag.replace("-lwhichgpu", "-l:libwhichgpu.a") for flag in flags]
    program = compiled(box, "cc", EXAMPLES / "cuda_properties.c", *archive)
    assert "libwhichgpu" not in run("readelf", "-d", program).ok().stdout
    shutil.copy(prefix / "bin/whichgpu-helper", box.folder)
    assert "cuda.warp_size: 32" in box.execute(program, env={"PATH": ""}).ok().lines


def test_c_with_the_archive_and_no_pkg_config(box, prefix):
    program = built_as_documented(box, prefix, "install.md", "cc solver.c -I", "cuda_properties.c")
    shutil.copy(prefix / "bin/whichgpu-helper", box.folder)
    assert "cuda.warp_size: 32" in box.execute(program, env={"PATH": ""}).ok().lines


def test_gfortran_through_pkg_config(box, prefix):
    program = built_as_documented(box, prefix, "install.md", "gfortran solver.f90", "free_memory.f90")
    assert FREE_MEMORY in box.execute(program).ok().stdout


def test_any_fortran_compiler_through_the_installed_source(box, prefix):
    program = built_as_documented(box, prefix, "fortran.md", "ifx $(pkg-config", "free_memory.f90", FORTRAN)
    assert FREE_MEMORY in box.execute(program).ok().stdout


def test_c_and_fortran_through_find_package(box, prefix):
    need(FORTRAN)
    folder = built_by_cmake(box, EXAMPLES, prefix, "cuda_properties", "free_memory", FC=FORTRAN)
    assert "cuda.warp_size: 32" in box.execute(folder / "cuda_properties").ok().lines
    assert FREE_MEMORY in box.execute(folder / "free_memory").ok().stdout


def test_a_project_in_c_alone_can_link_the_archive(box, prefix):
    (box.folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(user C)
        find_package(whichgpu REQUIRED)
        add_executable(program {EXAMPLES}/cuda_properties.c)
        target_link_libraries(program whichgpu::static)
        add_custom_command(TARGET program POST_BUILD COMMAND cp $<TARGET_FILE:whichgpu::helper> .)
    """)
    program = built_by_cmake(box, box.folder, prefix, "program") / "program"
    assert "cuda.warp_size: 32" in box.execute(program, env={"PATH": ""}).ok().lines
