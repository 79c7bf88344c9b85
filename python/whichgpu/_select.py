"""Picking, reserving and ranks."""

from __future__ import annotations

from ctypes import c_char_p, c_int, c_void_p

from ._library import InvalidError, NoMatchError, call, library
from ._machine import Machine, spell
from ._values import LocalRank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, TypedDict

    from typing_extensions import Unpack

    from ._device import Device, Spelling

    class Filters(TypedDict, total=False):
        name: Spelling
        vendor: str | None
        api: str | None
        memory: str | float | None
        where: str | None
        most: str | None
        least: str | None
        all: bool
        per_rank: bool
        exclusive: bool


def _option_text(name: str, value: Any) -> str:
    if name == "wait" and value is True:
        return "forever"
    if name == "memory" and not isinstance(value, str):
        return str(int(value))
    return "1" if value is True else spell(value)


def _select(function: str, machine: Machine, options: Mapping[str, Any], gives: tuple[Any, ...]) -> list[Any]:
    selection = c_void_p(call("selection_create", gives=(c_void_p,))[0])
    try:
        for name, value in options.items():
            if value is not None and value is not False:
                call("selection_set", selection, name, _option_text(name, value))
        return call(function, machine._handle, selection, gives=gives)
    finally:
        library.whichgpu_selection_destroy(selection)


def pick_several(count: int, *, machine: Machine | None = None, **filters: Unpack[Filters]) -> list[Device]:
    """The best `count` devices, best first."""
    if machine is None:
        with Machine() as opened:
            return pick_several(count, machine=opened, **filters)
    [ids] = _select("pick", machine, {"count": count, **filters}, (c_char_p,))
    return machine._describe(ids.split(","))


def pick(*, machine: Machine | None = None, **filters: Unpack[Filters]) -> Device:
    """The best device, by the filters of `whichgpu pick`. It reserves nothing.

    The filters are name, vendor, api, memory ("8GiB", or bytes), where, most, least, all, per_rank and
    exclusive. Where no device fits, NoMatchError says for each why not.
    """
    if "count" in filters:
        raise InvalidError("pick gives one device, and pick_several(count) gives more")
    return pick_several(1, machine=machine, **filters)[0]


class Reservation:
    """It lasts until `release`, the end of its `with` statement or the end of the process, kept or not."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        with Machine() as machine:
            handle, ids = _select("reserve", machine, options, (c_void_p, c_char_p))
            self._handle: c_void_p | None = c_void_p(handle)
            self.devices = machine._describe(ids.split(","))
        self.device = self.devices[0]

    def release(self) -> None:
        handle, self._handle = self._handle, None
        library.whichgpu_release(handle)

    def __enter__(self) -> Reservation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def __reduce__(self) -> str:
        raise TypeError("a reservation belongs to its process, and cannot be copied or pickled")

    def __repr__(self) -> str:
        return f"<Reservation{'' if self._handle else ', released,'} of {self.devices}>"


def _interruptible(make: Callable[[], Reservation]) -> Reservation:
    """Python handles Ctrl-C only between its own statements, so a long wait in C needs another thread."""
    import threading
    from concurrent.futures import Future

    outcome: Future[Reservation] = Future()

    def wait() -> None:
        try:
            outcome.set_result(make())
        except Exception as error:
            outcome.set_exception(error)

    def give_back(late: Future[Reservation]) -> None:
        if not late.exception():
            late.result().release()

    threading.Thread(target=wait, daemon=True).start()
    try:
        return outcome.result()
    except BaseException:
        outcome.add_done_callback(give_back)
        raise


def reserve(count: int = 1, *, wait: bool | float = False, **filters: Unpack[Filters]) -> Reservation:
    """Picks and reserves in one step, as `whichgpu run` does, but sets no mask.

    `memory` is all that this process means to hold on each device. `wait` is a number of seconds, or True for
    as long as it takes.
    """
    options = {"count": count, "wait": wait or None, **filters}
    return _interruptible(lambda: Reservation(options)) if wait else Reservation(options)


def local_rank() -> LocalRank | None:
    """This process's place among those of its launch on this host, or None if no launcher started it."""
    try:
        return LocalRank(*call("local_rank", gives=(c_int, c_int)))
    except NoMatchError:
        return None
