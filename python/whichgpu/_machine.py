"""A handle of the C API."""

from __future__ import annotations

import os
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p

from ._device import Device, Readings
from ._handle import Handle
from ._lazy import hints
from ._library import KEY_TYPES, UNKNOWN, UnknownError, call, library
from ._values import Detail, Finding, Memory, Source
from ._version import Version

_OPEN_FLAGS = {"all": 1, "in_process": 2, "leave_asleep": 4}
_GETTERS: dict[str, tuple[str, type]] = {
    "boolean": ("machine_get_int", c_int64),
    "integer": ("machine_get_int", c_int64),
    "real": ("machine_get_double", c_double),
    "triple": ("machine_get_triple", c_int64 * 3),
}


def spell(device: hints.Spelling) -> str:
    if device is None:
        return "default"
    return device.id if isinstance(device, Device) else str(device)


def _lasting(path: str | os.PathLike[str] | None) -> str | None:
    """A Device reads its keys later, when the current folder may be another."""
    if path is None:
        return None
    text = os.fspath(path)
    return os.path.realpath(text) if os.path.exists(text) and not os.path.isabs(text) else text


class Machine:
    """This machine or a recorded one, for many questions or repeated ones. Use it in a `with` statement.

    It starts a driver when a question first needs it, and keeps it running only if a refresh needs it.
    It reads a figure again only at `refresh`, or when it has more to ask of the same driver. The options
    are those of the command, with `from_file` for --from. `helper` is the path of another whichgpu-helper
    than the package's own. Threads may share a Machine.
    """

    def __init__(
        self,
        *,
        from_file: str | os.PathLike[str] | None = None,
        sources: str | hints.Iterable[str] | None = None,
        timeout: float | None = None,
        sysroot: str | os.PathLike[str] | None = None,
        helper: str | os.PathLike[str] | None = None,
        all: bool = False,
        in_process: bool = False,
        leave_asleep: bool = False,
    ) -> None:
        chosen = {"all": all, "in_process": in_process, "leave_asleep": leave_asleep}
        flags = sum(flag for name, flag in _OPEN_FLAGS.items() if chosen[name])
        [pointer] = call("open", flags, gives=(c_void_p,))
        self._handle = Handle(pointer, library.whichgpu_close, "the Machine is closed")

        options = {
            "from_file": _lasting(from_file),
            "sources": sources if sources is None or isinstance(sources, str) else ",".join(sources),
            "timeout": timeout,
            "sysroot": _lasting(sysroot),
            "helper": _lasting(helper),
        }
        for name, value in options.items():
            if value is not None:
                self._handle.call("set_option", name.removesuffix("_file"), str(value))
        self._options: dict[str, hints.Any] = options | {"in_process": in_process}

    def close(self) -> None:
        """Ends the drivers, once other threads' questions are answered. Devices that came from here stay good."""
        self._handle.close()

    @property
    def closed(self) -> bool:
        return self._handle.closed

    def __enter__(self) -> Machine:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        options = "".join(f" {name}={value!r}" for name, value in self._options.items() if value)
        return f"<Machine{options}{', closed' if self.closed else ''}>"

    def __reduce__(self) -> str:
        raise TypeError("a Machine holds running drivers, and cannot be copied or pickled")

    def refresh(self) -> None:
        """Reads memory and sensors again, from the drivers that are running already."""
        self._handle.call("refresh")

    def devices(self) -> list[Device]:
        """Every GPU, hidden and unusable ones included."""
        return self._describe(self._ids())

    def _ids(self) -> list[str]:
        return [row[0] for row in self._rows("device_count", "device_id", 1)]

    def device(self, device: hints.Spelling = None) -> Device:
        return self._describe([self.get("id", device)])[0]

    def partitions(self, device: hints.Spelling = None) -> list[Device]:
        rows = self._rows("partition_count", "partition_id", 1, spell(device))
        return self._describe(row[0] for row in rows)

    def memory(self, device: hints.Spelling = None) -> Memory:
        """What this process can allocate now, and the device's own memory."""
        sizes = self._handle.call("machine_memory", spell(device), gives=(c_int64, c_int64), allow=UNKNOWN)
        return Memory(*sizes)

    def get(self, key: str, device: hints.Spelling = None) -> hints.Any:
        """Any key of `whichgpu explain`, in its own type. None means unknown, and `detail` says why."""
        if not isinstance(key, str):
            raise TypeError(f"the key comes first, as in get('name', 0), and {key!r} is no key")
        kind = KEY_TYPES.get(key.strip().lower(), "text")
        getter, output = _GETTERS.get(kind, ("machine_get_string", c_char_p))
        try:
            [value] = self._handle.call(getter, spell(device), key, gives=(output,))
        except UnknownError:
            self.detail(key, device)  # raises where it is the device that cannot be told
            return None
        if kind == "version":
            return Version(value)
        return bool(value) if kind == "boolean" else value

    def detail(self, key: str, device: hints.Spelling = None) -> Detail:
        return Detail(*self._handle.call("machine_detail", spell(device), key, gives=(c_char_p,) * 3))

    def json(self, device: hints.Spelling = None) -> str:
        """The document of `whichgpu show --json`, for one device or for all."""
        which = None if device is None else spell(device)
        return str(self._handle.call("machine_json", which, gives=(c_char_p,))[0])

    def doctor(self) -> list[Finding]:
        """Why a GPU cannot be used, and the fix; the worst first."""
        return [Finding(*row) for row in self._rows("finding_count", "finding", 4)]

    def sources(self) -> list[Source]:
        """What became of each source that has been asked so far."""
        return [Source(*row) for row in self._rows("source_count", "source", 3)]

    @property
    def replayed(self) -> bool:
        """Whether the answers come from a recording or a report."""
        return bool(self._handle.call("is_replayed", gives=(c_int,))[0])

    def _rows(self, counter: str, reader: str, width: int, *subject: str) -> list[list[str]]:
        [count] = self._handle.call(counter, *subject, gives=(c_int,))
        return [self._handle.call(reader, *subject, row, gives=(c_char_p,) * width) for row in range(count)]

    def _describe(self, ids: hints.Iterable[str]) -> list[Device]:
        readings = Readings(self, ids, Machine, self._options)
        return [Device(readings, each) for each in readings.values]
