"""What this build promises, as lines that every later release must keep. docs/compatibility.md explains."""

import functools
import re

from .compilers import INCLUDE, build
from .outputs import STORED
from .programs import COMMAND, IS_WINDOWS, LIBRARY, ROOT, run

BASELINE = ROOT / "tests/compatibility/baseline"
# The observations of a recording. What whichgpu estimates from them may get better.
STEADY_KEYS = ("id", "name", "pci", "visible", "cuda.index", "hip.index", "memory.total", "memory.free")


def keys():
    rows = run(COMMAND, "explain", "--json").ok().json["keys"]
    return {f"{row['name']} {row['type']} {row['unit'] or ''}".strip() for row in rows}


def options():
    """Each command's options, with a mark on those that take a value."""
    section = run(COMMAND, "--help").ok().stdout.partition("Commands:")[2].partition("Options:")[0]
    return {
        f"{command} {option}{'=' if value else ''}"
        for command in re.findall(r"^  (\w+)", section, re.MULTILINE)
        for short, name, value in re.findall(
            r"^  (?:(-\w), )?(--[\w-]+)( [A-Z])?", run(COMMAND, command, "--help").ok().stdout, re.MULTILINE
        )
        for option in filter(None, (short, name))
    }


def c_names(folder):
    """The exported functions, and the constants, which are in no function's type and so unseen by abidiff."""
    headers = [path for path in sorted(INCLUDE.glob("whichgpu/*.h")) if "enum {" in path.read_text()]
    enums = "".join(
        body for path in headers for body in re.findall(r"enum \{(.*?)\}", path.read_text(), re.DOTALL)
    )
    names = re.findall(r"\b(WHICHGPU_\w+) =", enums)
    source = folder / "constants.c"
    source.write_text(
        "".join(f'#include "{path}"\n' for path in headers)
        + "#include <stdio.h>\nint main(void) {\n"
        + "".join(f'printf("{name} = %d\\n", {name});\n' for name in names)
        + "}\n"
    )
    functions = run("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).ok().lines
    return {*functions, *run(build("gcc", source)).ok().lines, LIBRARY.readlink().name}


def _shape(path, value):
    if isinstance(value, dict):
        for name, member in value.items():
            # A partition is a device, and `details` has one form for every key.
            step = "KEY" if path.endswith(".details") else name
            yield from _shape(f"{path}.{step}".replace(".partitions[].", "."), member)
    elif isinstance(value, list):
        yield f"{path} array"
        for item in value:
            yield from _shape(f"{path}[]", item)
    elif path.endswith((".schema", ".version")) and isinstance(value, int):
        yield f"{path} = {value}"
    elif value is not None:
        yield f"{path} {({bool: 'boolean', int: 'integer', float: 'number', str: 'string'})[type(value)]}"


def shapes(outputs):
    return {line for kind, value in outputs for line in _shape(kind, value)}


def replayed():
    """What the stored recordings say."""
    lines = set()
    for recording in STORED.glob("recording-*"):
        devices = run(COMMAND, "show", "--json", "--from", recording).ok().json["devices"]
        for unit in devices + [part for device in devices for part in device["partitions"]]:
            number = ".".join(str(unit[name]) for name in ("index", "partition") if name in unit)
            for key in STEADY_KEYS:
                value = functools.reduce(lambda group, name: (group or {}).get(name), key.split("."), unit)
                if value is not None:
                    lines.add(f"{recording.name} {number} {key} {value}")
    return lines


def promises(folder, outputs):
    """By the name of their file in the baseline."""
    return {
        "keys.txt": keys(),
        "options.txt": options(),
        "c-names.txt": set() if IS_WINDOWS else c_names(folder),
        "json.txt": shapes(outputs),
        "replayed.txt": replayed(),
    }
