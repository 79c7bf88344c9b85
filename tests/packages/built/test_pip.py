"""What pip has installed into the virtual environment WHICHGPU_PREFIX, from a wheel, a git URL or the source distribution."""

import os
from pathlib import Path

import pytest
from support import ROOT
from support.dependencies import check_notices


@pytest.fixture
def venv():
    return Path(os.environ["WHICHGPU_PREFIX"])


def test_the_package_picks_a_gpu_with_nothing_on_the_path(machine, venv):
    picked = machine("K40", "H100").execute(
        venv / "bin/python", ROOT / "examples/pick_gpu.py", env={"PATH": ""}
    )
    assert "H100" in picked.ok().stdout


def test_python_runs_the_command_with_nothing_on_the_path(machine, venv):
    box, command = machine("K40"), (venv / "bin/python", "-m", "whichgpu")
    assert box.execute(*command, "get", "name", env={"PATH": ""}).ok().lines == ["Tesla K40c"]
    assert box.execute(*command, "pick", "--memory", "40GiB", env={"PATH": ""}).status == 1


def test_it_has_the_notices_of_what_is_compiled_in(venv):
    [metadata] = venv.rglob("whichgpu-*.dist-info")
    check_notices(metadata / "licenses")


def test_it_is_typed_and_needs_no_other_package(machine, venv):
    code = """if True:
        import importlib.metadata, whichgpu
        installed = importlib.metadata.distribution("whichgpu")
        assert (installed.requires, installed.version) == (None, whichgpu.__version__)
        assert "whichgpu/py.typed" in map(str, installed.files)
    """
    machine().execute(venv / "bin/python", "-c", code).ok()
