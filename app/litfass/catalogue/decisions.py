"""What a person has settled about a picture's access."""

import getpass
import os
import uuid
from collections.abc import Iterable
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
    copies: list[str] = field(default_factory=list)  # Ids of its verified copies.
    whole_object: bool = False  # It also covers the pictures that join its object later.
    shelf_mark: str = ""  # It also covers the pictures that get this shelf mark later.


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def _user() -> str:
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user {os.getuid()}"


@dataclass(frozen=True)
class Decision:
    """It replaces earlier decisions about its subject.

    `lifts` names the restrictions that it overrides. One that a record adds later still applies:
    whoever decided couldn't know of it.
    """

    subject: Subject
    level: Level
    lifts: list[str] = field(default_factory=list)
    reason: str = ""
    who: str = field(default_factory=_user)
    when: str = field(default_factory=_now)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    spent: list[str] = field(default_factory=list)  # Those of `lifts` that have since ended by themselves.

    @property
    def overrules(self) -> list[str]:
        return [name for name in self.lifts if name not in self.spent]

    @property
    def loosens(self) -> bool:
        return bool(self.lifts) or self.level == Level.PUBLIC


def in_force(decisions: Iterable[Decision]) -> list[Decision]:
    """The last decision about each subject. Both lists go from the oldest to the newest.

    One about a single picture leaves one about its whole object in force for the rest.
    """
    last: dict[tuple[str, bool], Decision] = {}
    for decision in decisions:
        subject = decision.subject
        for whole_object in {False, subject.whole_object}:
            last.pop((subject.id, whole_object), None)
        last[subject.id, subject.whole_object] = decision
    return list(last.values())
