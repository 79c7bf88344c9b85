"""How the build gets its headers. Every download here is from a local file."""

import hashlib
import shutil
from pathlib import Path

import pytest
from support import ROOT, run
from support.dependencies import DEPENDENCIES, OFFLINE

PROJECT = """
    cmake_minimum_required(VERSION 3.21)
    project(user NONE)
    include({root}/cmake/notices.cmake)
    include({root}/cmake/headers.cmake)
    add_library(whichgpu_dependencies INTERFACE)
    {rows}
    whichgpu_require_headers()
    file(GENERATE OUTPUT folders CONTENT $<TARGET_PROPERTY:whichgpu_dependencies,INTERFACE_INCLUDE_DIRECTORIES>)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def row(folder, name, header=None):
    """Makes a release of the library `name`, and gives its row of the table."""
    files = {
        header or f"include/{name}/{name}.h": "pinned",
        "COPYING": "pinned licence",
        "CMakeLists.txt": 'message(FATAL_ERROR "its own build ran")',
    }
    release = write(folder / f"{name}-2.0", files)
    archive = Path(shutil.make_archive(release, "gztar", folder, release.name))
    return f"""whichgpu_use_headers({name} TARGETS {name}::headers OLDEST 2.0 HEADER {name}/{name}.h DEBIAN lib{name}-dev
        FOLDER include LICENCE COPYING URL file://{archive} SHA256 {hashlib.sha256(archive.read_bytes()).hexdigest()})
    """


def installed(folder, version="2.1"):
    """Installs `acme` with its headers where only its CMake package can lead, and gives the option that finds it."""
    prefix = folder / "prefix"
    files = {
        "include/v2/acme/acme.h": "installed",
        "share/doc/libacme-dev/copyright": "installed licence",
        "share/cmake/acme/acmeConfigVersion.cmake": f"set(PACKAGE_VERSION {version})",
        "share/cmake/acme/acmeConfig.cmake": f"""add_library(acme::headers INTERFACE IMPORTED)
            target_include_directories(acme::headers INTERFACE {prefix}/include/v2)""",
    }
    return f"-DCMAKE_PREFIX_PATH={write(prefix, files)}"


def configure(folder, rows, *options):
    write(folder / "source", {"CMakeLists.txt": PROJECT.format(root=ROOT, rows=rows)})
    return run("cmake", "-G", "Ninja", "-S", folder / "source", "-B", folder / "build", *options)


def taken(folder):
    """What the header on the include path says, and what its notice says."""
    headers = Path((folder / "build/folders").read_text())
    return (headers / "acme/acme.h").read_text(), (folder / "build/notices/acme.txt").read_text()


def test_an_installed_library_is_found_by_its_package(tmp_path):
    configure(tmp_path, row(tmp_path, "acme"), installed(tmp_path)).ok()
    assert taken(tmp_path) == ("installed", "installed licence")


@pytest.mark.parametrize("header", ["include/acme/acme.h", "include/acme.h"])
def test_a_missing_library_is_fetched_once(tmp_path, header):
    rows = row(tmp_path, "acme", header)
    assert configure(tmp_path, rows).ok().stderr == ""
    assert taken(tmp_path) == ("pinned", "pinned licence")
    (tmp_path / "acme-2.0.tar.gz").unlink()
    configure(tmp_path, rows).ok()
    assert taken(tmp_path) == ("pinned", "pinned licence")


def test_a_build_in_the_source_folder_can_be_configured_again(tmp_path):
    rows = row(tmp_path, "acme", "include/acme.h")
    build = write(tmp_path / "build", {"CMakeLists.txt": PROJECT.format(root=ROOT, rows=rows)})
    for _ in range(2):
        run("cmake", "-G", "Ninja", "-S", build, "-B", build).ok()
        assert taken(tmp_path) == ("pinned", "pinned licence")


def test_a_release_that_is_too_old_is_passed_over(tmp_path):
    configure(tmp_path, row(tmp_path, "acme"), installed(tmp_path, "1.9")).ok()
    assert taken(tmp_path) == ("pinned", "pinned licence")


def test_the_pinned_release_can_be_preferred(tmp_path):
    never = "-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER"
    configure(tmp_path, row(tmp_path, "acme"), installed(tmp_path), never).ok()
    assert taken(tmp_path) == ("pinned", "pinned licence")


def test_a_local_copy_comes_first_and_works_offline(tmp_path):
    copy = write(tmp_path / "my copy", {"include/acme/acme.h": "local", "COPYING": "local licence"})
    local = f"-DFETCHCONTENT_SOURCE_DIR_WHICHGPU_ACME={copy}"
    configure(tmp_path, row(tmp_path, "acme"), installed(tmp_path), local, OFFLINE).ok()
    assert taken(tmp_path) == ("local", "local licence")


def test_a_source_distribution_uses_the_headers_that_it_carries(tmp_path):
    write(
        tmp_path / "source/third_party/acme", {"include/acme/acme.h": "carried", "LICENSE": "carried licence"}
    )
    configure(tmp_path, row(tmp_path, "acme"), installed(tmp_path), OFFLINE).ok()
    assert taken(tmp_path) == ("carried", "carried licence")


def test_the_including_projects_own_target_is_used(tmp_path):
    own = write(tmp_path / "own", {"acme/acme.h": "own"})
    target = f"""add_library(own INTERFACE)
        target_include_directories(own INTERFACE $<BUILD_INTERFACE:{own}> $<INSTALL_INTERFACE:include>)
        add_library(acme::headers ALIAS own)
    """
    configure(tmp_path, target + row(tmp_path, "acme"), installed(tmp_path)).ok()
    assert (tmp_path / "build/folders").read_text() == str(own)


def test_a_package_cannot_be_made_without_a_licence(tmp_path):
    rows, found = row(tmp_path, "acme"), installed(tmp_path)
    (tmp_path / "prefix/share/doc/libacme-dev/copyright").unlink()
    assert "The licence of acme was not found" in configure(tmp_path, rows, found).ok().stdout
    refused = configure(tmp_path, rows, "-DWHICHGPU_REQUIRE_NOTICES=ON")
    assert refused.status and "The licence of acme was not found" in refused.stderr


def test_one_message_names_each_failed_fetch_and_its_cause(tmp_path):
    rows = "".join(row(tmp_path, name) for name in ("gone", "altered", "acme", "mistyped"))
    (tmp_path / "gone-2.0.tar.gz").unlink()
    (tmp_path / "altered-2.0.tar.gz").write_text("something else")
    failed = configure(tmp_path, rows, f"-DFETCHCONTENT_SOURCE_DIR_WHICHGPU_MISTYPED={tmp_path}/nowhere")
    assert failed.status and failed.stderr.count("CMake Error") == 1
    assert "apt install libgone-dev libaltered-dev libmistyped-dev\n" in failed.stderr
    assert "altered-2.0.tar.gz: its SHA-256 is" in failed.stderr and "nowhere is no folder" in failed.stderr


def test_offline_one_message_names_all_that_whichgpu_lacks(tmp_path):
    hidden = "-DCMAKE_IGNORE_PATH=/usr/include;/usr/include/utf8cpp"
    failed = run("cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, hidden, OFFLINE)
    assert failed.status and failed.stderr.count("CMake Error") == 1
    packages = (ROOT / "scripts/build-packages.txt").read_text(encoding="utf-8").split()
    assert len(DEPENDENCIES) == len([name for name in packages if name.endswith(("-dev", "-headers"))])
    for each in DEPENDENCIES.values():
        assert f"<{each['HEADER']}>" in failed.stderr and each["DEBIAN"] in failed.stderr
        assert each["DEBIAN"] in packages
