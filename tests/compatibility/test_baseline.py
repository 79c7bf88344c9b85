"""This build keeps all that earlier releases promised. Additions pass; scripts/refresh-baseline records them."""

import fcntl
import json
import platform
import re
import shutil
import struct

import pytest
from support import LIBRARY, GiB, run
from support.baseline import BASELINE, promises
from support.compilers import is_sanitized, need
from support.outputs import STORED
from support.programs import IS_WINDOWS

# Only Linux names a kernel driver. The other commands get one from a recording, which `watch` does not take.
UNKNOWN_HERE = {"watch.devices[].driver string"} if IS_WINDOWS else set()


@pytest.fixture(scope="module")
def kept(tmp_path_factory, outputs):
    return promises(tmp_path_factory.mktemp("promises"), outputs)


@pytest.mark.parametrize("path", sorted(BASELINE.glob("*.txt")), ids=lambda path: path.name)
def test_nothing_is_removed_or_changed(kept, path):
    lost = sorted(set(path.read_text(encoding="utf-8").splitlines()) - kept[path.name] - UNKNOWN_HERE)
    assert lost == [], "see docs/compatibility.md"


def abidiff(baseline):
    need("abidiff")
    if platform.machine() != "x86_64" or is_sanitized():
        pytest.skip("the baseline is of a plain build for x86-64")
    options = (
        "--exported-interfaces-only",
        "--no-added-syms",
        "--suppressions",
        BASELINE / "handles.abignore",
    )
    return run("abidiff", *options, baseline, LIBRARY)


def test_programs_built_against_earlier_releases_still_run():
    outcome = abidiff(BASELINE / "abi.xml")
    assert outcome.status == 0, outcome.stdout + outcome.stderr


@pytest.mark.parametrize(
    ("pattern", "change", "passes"),
    [
        (r"(name='whichgpu_memory'.*\n).*<parameter.*\n", r"\1", False),
        (r"(name='whichgpu_offload_runtime' size-in-bits=)'96'", r"\1'64'", False),
        (r"whichgpu_refresh", "whichgpu_since_removed", False),
        (
            r".*<elf-symbol name='whichgpu_refresh'.*\n|.*<function-decl name='whichgpu_refresh'(.*\n){4}",
            "",
            True,
        ),
    ],
)
def test_abidiff_passes_additions_alone(tmp_path, pattern, change, passes):
    """It would pass anything if the library had lost its debugging information."""
    text = (BASELINE / "abi.xml").read_text(encoding="utf-8")
    changed = tmp_path / "abi.xml"
    changed.write_text(re.sub(pattern, change, text), encoding="utf-8")
    assert changed.read_text(encoding="utf-8") != text
    assert (abidiff(changed).status == 0) == passes


@pytest.mark.parametrize("path", sorted(STORED.glob("recording-*")), ids=lambda path: path.name)
def test_a_stored_recording_is_read_whole(machine, path):
    assert machine().run("--json", "--from", path).ok().json["warnings"] == []


@pytest.mark.parametrize("path", sorted(STORED.glob("cost-file-*")), ids=lambda path: path.name)
def test_a_stored_cost_counts(machine, path):
    box = machine("H100")
    (box.folder / ".cache/whichgpu").mkdir(parents=True)
    shutil.copyfile(path, box.folder / ".cache/whichgpu/contexts.json")
    [cost] = json.loads(path.read_text(encoding="utf-8"))["contexts"]
    assert box.get("memory.context", "0") == str(cost["bytes"])


@pytest.mark.parametrize("path", sorted(STORED.glob("ledger-*")), ids=lambda path: path.name)
def test_a_reservation_by_an_earlier_release_counts_while_its_lock_is_held(machine, path):
    box = machine("H100")
    idle = int(box.get("memory.available", "0"))
    [claim] = json.loads(path.read_text(encoding="utf-8"))["devices"]
    assert claim["bytes"] > 8 * GiB
    with open(shutil.copyfile(path, box.state_folder / "4121-0.job"), "r+b") as entry:
        fcntl.fcntl(entry, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))
        assert int(box.get("memory.available", "0")) == idle - claim["bytes"]
        assert box.run("run", "--exclusive", "--", "true").status == 125
    assert int(box.get("memory.available", "0")) == idle
