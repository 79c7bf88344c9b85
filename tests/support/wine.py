"""The Windows that a build for it is tested on: a Wine prefix in the build folder.

whichgpu loads drivers from the system's folder alone, so that is where a machine's fakes are put.
"""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from . import sysroot
from .programs import BUILD, run

PREFIX = BUILD / "wine"
SYSTEM = PREFIX / "drive_c/windows/system32"
ENVIRONMENT = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEPATH": f"{BUILD}/bin;{BUILD}/fakes/tools",
    "WINEDLLOVERRIDES": "dxgi,vulkan-1=n;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
}
# Wine's own libraries, in place of the fakes.
BUILT_IN = {"WINEDLLOVERRIDES": "dxgi,gdi32=b;winedbg.exe=", "OCL_ICD_VENDORS": None}


def path(file):
    """A file's name as Windows programs spell it."""
    return "Z:" + str(file).replace("/", "\\")


def import_registry(text):
    with tempfile.NamedTemporaryFile("w", encoding="utf-16", suffix=".reg") as file:
        file.write("Windows Registry Editor Version 5.00\n\n" + text + "\n")
        file.flush()
        run("wine", "reg", "import", path(file.name), env=os.environ | ENVIRONMENT).ok()


def _quietly(*command):
    """What Wine leaves running must hold none of our pipes."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.run(command, env=os.environ | ENVIRONMENT, timeout=300, check=False, **streams)


@contextlib.contextmanager
def running():
    PREFIX.mkdir(exist_ok=True)
    _quietly("wineserver", "--persistent")
    try:
        _quietly("wine", "wineboot").check_returncode()
        # Only the helper gets the fake gdi32.dll, since Wine's own programs need the real one.
        import_registry(
            '[HKEY_CURRENT_USER\\Software\\Wine\\AppDefaults\\whichgpu-helper.exe\\DllOverrides]\n"gdi32"="native"'
        )
        yield
    finally:
        _quietly("wineserver", "--kill")


def _link(link, target):
    if link.is_symlink() and link.readlink() == target:
        return
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def show_to_dxgi(cards):
    for place, card in enumerate(cards):
        if card.get("suspended") or ("luid" not in card and card.get("driver") in (None, "vfio-pci")):
            sysroot.need_linux()
        # These run under a driver for compute alone.
        if "mig" not in card and not (card.get("driver") == "nvidia" and card["integrated"]):
            card.setdefault("luid", f"{0xA0 + place:02x}c1000000000000")


def install(fakes, home):
    """Makes these folders' libraries the system's only drivers, and gives the user an empty cache."""
    libraries = {library.name: library for folder in fakes for library in Path(folder).glob("*.dll")}
    for library in (BUILD / "fakes").glob("*/*.dll"):
        if library.name not in libraries:
            (SYSTEM / library.name).unlink(missing_ok=True)
    for name, library in libraries.items():
        _link(SYSTEM / name, library)
    (home / ".cache/whichgpu").mkdir(parents=True, exist_ok=True)
    for local in PREFIX.glob("drive_c/users/*/AppData/Local"):
        _link(local / "whichgpu", home / ".cache/whichgpu")
