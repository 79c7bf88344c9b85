"""The programs of a project that takes whichgpu by FetchContent. .ci/full.d/fetch-content builds it."""

import os
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("with_whichgpu", "warp_size: 32"),
        ("with_static", "warp_size: 32"),
        ("with_fortran", "11441 MiB free"),
    ],
)
def test_each_program_finds_the_helper_in_the_build_tree(machine, program, line):
    built = Path(os.environ["WHICHGPU_FETCHED"]) / program
    assert line in machine("K40").execute(built, env={"PATH": ""}).ok().stdout


def test_the_command_is_not_built():
    assert not list(Path(os.environ["WHICHGPU_FETCHED"]).rglob("bin/whichgpu"))
