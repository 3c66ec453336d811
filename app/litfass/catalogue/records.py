"""What the origins say: records, and their links to pictures."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from litfass.catalogue.fields import Fields
from litfass.catalogue.names import Fit


class Kind(IntEnum):
    """Of an origin. Where two describe one field, the larger kind wins, and then the later origin."""

    MACHINE = 0  # Lettering.
    HARVEST = 1
    MERGED = 2  # The rows that a format 1 store kept without saying which table they came from.
    TABLE = 3


class State(IntEnum):
    PRESENT = 0
    ABSENT = 1  # Its origin no longer has it. It still restricts.
    REPLACED = 2  # Absent, and a later row has taken its place: its names no longer mean anything.


@dataclass(frozen=True)
class Origin:
    number: int
    kind: Kind
    location: str
    mapping: dict[str, str] = field(default_factory=dict)  # --column: field -> header.
    encoding: str | None = None
    stamp: list[int] = field(default_factory=list)  # The table's size and time when it was read.
    headers: dict[str, str] = field(default_factory=dict)  # Key -> header, of the missing columns too.
    missing: list[str] = field(default_factory=list)  # Keys of columns that restricted, and have vanished.
    ended_with_line_break: bool = False
    unread: bool = False  # A table that only a format 1 store has read.
    # Keys of vanished columns that the keeper has accepted. Their last cells stay, and go on restricting.
    gone: list[str] = field(default_factory=list)
    # A harvest's labels that format 1 kept under their own keys. They never become public fields.
    apart: list[str] = field(default_factory=list)


class Statement(NamedTuple):
    """What a record says, apart from where and when."""

    names: list[str]  # The files or the shelf mark that it means.
    fields: Fields
    unknown: list[str]  # Keys of cells that couldn't be read. If one of them can restrict, it does.
    part_of: str = ""  # A harvest's own grouping.
    position: int = 0


class Record(NamedTuple):
    number: int
    origin: Origin
    revision: int  # The commit in which it last changed.
    state: State
    statement: Statement


class Link(NamedTuple):
    picture: int
    fit: Fit
    shared: bool = False  # The record describes several pictures.


def revised(old: Statement, new: Statement, origin: Origin) -> Statement:
    """A record after its origin has spoken again. Only a column that it gives anew is overwritten.

    A harvest gives all of them, except those that have vanished from the whole source.
    """
    # A cell that couldn't be read stays in doubt while its column is missing.
    unanswered = [
        key for key in old.unknown if key in (*origin.missing, *origin.gone) and key not in new.unknown
    ]
    if unanswered:
        new = new._replace(unknown=[*new.unknown, *unanswered])
    if old.fields.keys() <= new.fields.keys():
        return new
    kept = [*origin.missing, *origin.gone] if origin.kind == Kind.HARVEST else old.fields
    return new._replace(fields={key: cell for key, cell in old.fields.items() if key in kept} | new.fields)


def contradict(first: Statement, second: Statement) -> bool:
    """Whether two rows for one picture disagree. Those of a master and its derivative may differ in detail."""
    if first.names == second.names:
        return first.fields != second.fields
    return any(first.fields.get(key) != second.fields.get(key) for key in ("title", "identifier"))
