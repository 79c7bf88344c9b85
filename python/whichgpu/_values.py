"""Small values. They are written by hand, since dataclasses and typing take longer to import than all else."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Version(tuple[int, int]):
    """Compares as (major, minor), and prints as and equals "9.0"."""

    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return str(self) == other if isinstance(other, str) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __str__(self) -> str:
        return f"{self[0]}.{self[1]}"


class Record:
    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class Memory(Record):
    """Bytes, or None where unknown. It unpacks as `available, total`."""

    def __init__(self, available: int, total: int) -> None:
        self.available = available if available >= 0 else None
        self.total = total if total >= 0 else None

    def __iter__(self) -> Iterator[int | None]:
        return iter((self.available, self.total))


class LocalRank(Record):
    """The rank counts from 0. The size is None where the launcher does not tell it."""

    def __init__(self, rank: int, size: int) -> None:
        self.rank = rank
        self.size = size if size >= 0 else None


class Detail(Record):
    """Where a value came from. The quality is exact, at_least, estimate or unknown, and the note says why."""

    def __init__(self, source: str, quality: str, note: str) -> None:
        self.source = source
        self.quality = quality
        self.note = note


class Finding(Record):
    """One finding of `whichgpu doctor`. The severity is error, warning or note."""

    def __init__(self, code: str, severity: str, message: str, fix: str) -> None:
        self.code = code
        self.severity = severity
        self.message = message
        self.fix = fix


class Source(Record):
    """What became of a source. The status is ok, absent, skipped, failed, crashed or timeout."""

    def __init__(self, name: str, status: str, message: str) -> None:
        self.name = name
        self.status = status
        self.message = message
