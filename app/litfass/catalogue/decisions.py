"""What a person has settled about a picture's access."""

import getpass
import os
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from litfass.catalogue.levels import Level


@dataclass(frozen=True)
class Subject:
    """The picture or object that a decision is about, in terms that outlive the store."""

    id: str
    page: int = 0  # 0: the whole file.
    digests: list[str] = field(default_factory=list)  # Of its files, in hexadecimal.
    places: list[str] = field(default_factory=list)  # Its files' names. Whatever takes one is covered too.
    spared: list[str] = field(default_factory=list)  # Ids of other sources' pictures that had such a name.
    copies: dict[str, list[str]] = field(default_factory=dict)  # Its pictures' verified copies, all by id.
    whole_object: bool = False  # It also covers the pictures that join its object later.
    shelf_mark: str = ""  # It also covers the pictures that get this shelf mark later.
    apart: list[str] = field(default_factory=list)  # Ids of pictures that had been split off its object.
    # Ids of further pictures, each a whole file. A search's thousands of objects are read faster as one subject.
    others: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.others]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def _user() -> str:
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user {os.getuid()}"


def new_key() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True, kw_only=True)
class Signed:
    """An entry of the log. Those of one `batch` were made, and are undone, together."""

    reason: str = ""
    who: str = field(default_factory=_user)
    when: str = field(default_factory=_now)
    key: str = field(default_factory=new_key)
    batch: str = field(default_factory=new_key)


@dataclass(frozen=True)
class Decision(Signed):
    """It replaces an earlier decision about its subject, for the pictures that it is about itself.

    `lifts` names the restrictions that it overrides. One that a record adds later still applies:
    whoever decided couldn't know of it.
    """

    subject: Subject
    level: Level
    lifts: list[str] = field(default_factory=list)
    is_release: bool = False
    spent: list[str] = field(default_factory=list)  # Those of `lifts` that have since ended by themselves.
    spent_for: dict[str, list[str]] = field(default_factory=dict)  # The same by id, for a subject of many.

    @property
    def overrules(self) -> list[str]:
        return [name for name in self.lifts if name not in self.spent] if self.spent else self.lifts

    @property
    def loosens(self) -> bool:
        return self.is_release or self.level == Level.PUBLIC
