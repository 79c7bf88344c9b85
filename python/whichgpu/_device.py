"""A device as a value. It holds no driver open, so it can be kept, pickled and carried through a fork."""

from __future__ import annotations

from ._keys import DeviceKeys
from ._lazy import hints
from ._library import KEY_TYPES
from ._values import Detail

TYPE_CHECKING = False

# Memory comes first because it starts the driver, which has better names than the list of PCI ids.
_READ_AT_ONCE = (
    *("memory.available", "memory.free", "memory.used", "memory.total"),
    *("usable", "visible", "suspended", "index", "partition", "name", "vendor", "uuid", "pci"),
)


def _keys_under(prefix: str) -> list[str]:
    return [key for key in KEY_TYPES if key.startswith(prefix)]


def _gib(size: int) -> float:
    """Rounded down, as in the command, so that it never promises too much."""
    return size * 10 // 2**30 / 10


class Readings:
    """The values of devices that were found together, so that one start of a driver serves them all."""

    def __init__(
        self,
        machine: hints.Machine,
        ids: hints.Iterable[str],
        opener: type[hints.Machine],
        options: hints.Mapping[str, hints.Any],
    ) -> None:
        self._opener = opener
        self._options = options
        self.values = {id: {"id": id} | {key: machine.get(key, id) for key in _READ_AT_ONCE} for id in ids}

    def open(self) -> hints.Machine:
        return self._opener(**self._options)

    def get(self, id: str, key: str) -> hints.Any:
        if key not in self.values[id]:
            with self.open() as machine:
                self._read(machine, id, key)
        return self.values[id][key]

    def _read(self, machine: hints.Machine, id: str, key: str) -> None:
        if len(self.values) > 1:
            machine._ids()  # so that a runtime opens every GPU at its first start
        # An API that had to be started for one of its keys tells the others at no cost.
        api = machine.detail(key, id).source
        keys = _keys_under(api + ".") if key.startswith(api + ".") else [key]
        for each, values in self.values.items():
            if each == id or not values["suspended"]:
                values.update({name: machine.get(name, each) for name in keys if name not in values})


class _Attributes:
    """Makes the keys that start with `_prefix` attributes."""

    _prefix = ""

    def __init__(self, readings: Readings, id: str) -> None:
        self._readings = readings
        self._id = id

    def __dir__(self) -> list[str]:
        keys = (key.removeprefix(self._prefix) for key in _keys_under(self._prefix))
        return sorted({*super().__dir__(), *(key.partition(".")[0] for key in keys)})

    # Type checkers go by _keys.py, and would take any misspelling if they saw this.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> hints.Any:
            key = self._prefix + name
            if key in KEY_TYPES:
                return self._readings.get(self._id, key)
            if _keys_under(key + "."):
                return _Group(self._readings, self._id, key + ".")
            raise AttributeError(f"there is no key '{key}'. `whichgpu explain` lists the keys.")


class _Group(_Attributes):
    def __init__(self, readings: Readings, id: str, prefix: str) -> None:
        super().__init__(readings, id)
        self._prefix = prefix

    def _values(self) -> dict[str, hints.Any]:
        # The rarer keys of memory would start every driver, so those at hand are enough.
        keys = _keys_under(self._prefix)
        at_hand = [key for key in keys if key in _READ_AT_ONCE]
        return {key: self._readings.get(self._id, key) for key in at_hand or keys}

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, _Group) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __repr__(self) -> str:
        known = (
            f"{key.removeprefix(self._prefix)}={v!r}" for key, v in self._values().items() if v is not None
        )
        return f"{self._prefix[:-1]}({', '.join(known)})"


class Device(_Attributes, DeviceKeys):
    """Every key is an attribute, as in `gpu.memory.available`, and an item, as in `gpu["memory.available"]`.

    None means unknown. Identity and memory are as they were when the device was found. Any other key is read
    at its first use, and kept.
    """

    def __getitem__(self, key: str) -> hints.Any:
        if key not in KEY_TYPES:
            raise KeyError(key)
        return self._readings.get(self._id, key)

    def __contains__(self, key: object) -> bool:
        """Whether `gpu[key]` is allowed. Its value may still be None."""
        return key in KEY_TYPES

    # Python would otherwise iterate by asking for gpu[0].
    __iter__ = None

    def detail(self, key: str) -> Detail:
        """Where a value comes from, or why it is unknown."""
        with self._readings.open() as machine:
            return machine.detail(key, self)

    @property
    def partitions(self) -> list[Device]:
        """Its MIG instances, AMD's partitions, or Intel's tiles and SR-IOV functions."""
        with self._readings.open() as machine:
            return machine.partitions(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Device):
            return NotImplemented
        # A GPU that sleeps tells no UUID, and has its address for an id until it is woken.
        return self._id == other._id or (
            self.partition == other.partition and (self._id == other.pci or self.pci == other._id)
        )

    def __hash__(self) -> int:
        return hash(self.pci or self._id)

    def __repr__(self) -> str:
        number = self.index if self.partition is None else f"{self.index}.{self.partition}"
        parts = [repr(self.name or self.id)]
        if self.memory.available is not None and self.memory.total is not None:
            parts.append(f"{_gib(self.memory.available)} of {_gib(self.memory.total)} GiB available")
        parts += [f"not {state}" for state in ("visible", "usable") if self[state] is False]
        return f"<Device {number}: {', '.join(parts)}>"
