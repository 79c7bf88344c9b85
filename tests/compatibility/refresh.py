"""Writes the baseline from this build, and a stored file for each format version that has none yet."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import BUILD, LIBRARY, run
from support.baseline import BASELINE, promises
from support.compilers import INCLUDE
from support.fleet import FLEET
from support.outputs import STORED, collect


def store(name, text):
    if not (STORED / name).exists():
        (STORED / name).write_text(text, encoding="utf-8")


def store_recordings(folder):
    # A recording names the drivers' files, which should not be those of anybody's build.
    shutil.copytree(BUILD / "fakes", folder / "fakes")
    for vendor in ("nvidia", "amd", "intel"):
        box = FLEET[f"{vendor}_server"](folder / vendor)
        box.write({"proc/sys/kernel/hostname": f"{vendor}-node"})
        libraries = box.env["LD_LIBRARY_PATH"].replace(str(BUILD), str(folder))
        text = box.run("record", env={"LD_LIBRARY_PATH": libraries, "HIP_VISIBLE_DEVICES": 1}).ok().stdout
        store(f"recording-{json.loads(text.splitlines()[0])['recording']['version']}-{vendor}.jsonl", text)


def store_files(outputs):
    for kind, value in outputs:
        if kind == "cost-file":
            store(f"cost-file-{value['version']}.json", json.dumps(value, indent=2) + "\n")
        if kind == "ledger" and "ticket" not in value:
            elsewhere = {"pid": 4121, "user": "user", "process_space": "another container"}
            store(f"ledger-{value['version']}.json", json.dumps(value | elsewhere) + "\n")


with tempfile.TemporaryDirectory(prefix="whichgpu-") as temporary:
    work = Path(temporary)
    store_recordings(work)
    written = collect(work)
    store_files(written)
    for name, lines in promises(work, written).items():
        (BASELINE / name).write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")

no_paths = ("--no-corpus-path", "--no-comp-dir-path", "--short-locs", "--no-show-locs", "--no-elf-needed")
only_ours = (
    "--drop-private-types",
    "--exported-interfaces-only",
    "--drop-undefined-syms",
    "--headers-dir",
    INCLUDE,
)
run(
    "abidw", *only_ours, *no_paths, "--type-id-style", "hash", "--out-file", BASELINE / "abi.xml", LIBRARY
).ok()
