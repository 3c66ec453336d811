"""Every picture's access level on one day, from its cards' restrictions, the decisions and its copies."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Rows
from litfass.catalogue.decisions import Decision
from litfass.catalogue.levels import Level

COPY = "it is a copy of a restricted picture"
Levels = NDArray[np.int8]


class Restrictions(NamedTuple):
    """The columns of all `Restriction`s, each of shape (restrictions,)."""

    picture: Rows
    level: Rows
    until: Rows
    spreads: Rows
    cause: Rows  # As `cause_code` gives it.


class Ruling(NamedTuple):
    """A decision in force, with the pictures that it covers today."""

    decision: Decision
    restricts: Sequence[int]
    frees: Sequence[int]  # Only the very content that was looked at, not a file that has replaced it.
    spent: Sequence[tuple[int, list[str]]] = ()  # `Decision.spent_for`, by picture.


@dataclass(frozen=True)
class Access:
    """Each array is of shape (pictures,)."""

    levels: Levels
    own: Levels  # What the picture passes on to its copies.
    original: Rows  # The restricted picture that it is a copy of, where that decides its level. Else -1.
    decisions: dict[int, Decision]


def cause_code(cause: str) -> int:
    return zlib.crc32(cause.encode(errors="replace"))


def copy_at(level: int) -> str:
    """What a decision lifts a copy's restriction by."""
    return f"{COPY} ({Level(level).label})"


def access_levels(
    count: int, restrictions: Restrictions, rulings: Sequence[Ruling], copies: Rows, today: int
) -> Access:
    """The strictest of all that applies. `copies` are pairs of pictures that share their level, of shape (links, 2)."""
    decisions = _last_decisions(rulings)
    codes = cache(cause_code)
    lifted = [
        picture << 32 | codes(cause)
        for picture, decision in decisions.items()
        if decision.lifts
        for cause in decision.overrules
    ]
    holds = (restrictions.until == 0) | (restrictions.until > today)
    if lifted:
        holds &= ~np.isin(restrictions.picture << 32 | restrictions.cause, lifted)

    levels = np.zeros(count, np.int8)
    levels[list(decisions)] = [decision.level for decision in decisions.values()]
    own = levels.copy()
    for target, applies in ((levels, holds), (own, holds & (restrictions.spreads > 0))):
        np.maximum.at(target, restrictions.picture[applies], restrictions.level[applies].astype(np.int8))

    inherited, original = _spread(own, copies)
    inherited[_released_copies(decisions, rulings, inherited, copies)] = 0
    original[inherited <= levels] = -1
    return Access(np.maximum(levels, inherited.astype(np.int8)), own, original, decisions)


def _last_decisions(rulings: Sequence[Ruling]) -> dict[int, Decision]:
    decisions: dict[int, Decision] = {}
    for decision, restricts, frees, spent in rulings:
        restricting = replace(decision, lifts=[])
        for picture in restricts:
            earlier = decisions.get(picture)
            if earlier is None or earlier.level <= decision.level:
                decisions[picture] = restricting
        decisions.update(dict.fromkeys(frees, decision))
        decisions.update((picture, replace(decision, spent=names)) for picture, names in spent)
    return decisions


def _released_copies(
    decisions: dict[int, Decision], rulings: Sequence[Ruling], inherited: Rows, copies: Rows
) -> list[int]:
    """A copy's release ends when its original gets a stricter level, or is taken down after it."""
    released = [
        picture
        for picture, decision in decisions.items()
        if decision.lifts
        and inherited[picture]
        and any(copy_at(level) in decision.lifts for level in Level if level >= inherited[picture])
    ]
    if not released:
        return []
    order = {ruling.decision.key: number for number, ruling in enumerate(rulings, 1)}
    takedowns = np.zeros(len(inherited), np.intp)
    for picture, decision in decisions.items():
        takedowns[picture] = 0 if decision.loosens else order[decision.key]
    last_takedown, _ = _spread(takedowns, copies)
    return [picture for picture in released if last_takedown[picture] < order[decisions[picture].key]]


def _spread(own: Levels | Rows, copies: Rows) -> tuple[Rows, Rows]:
    """For each picture, the largest value among its copies and theirs, and the picture that has it."""
    marks = np.zeros(len(own), np.intp)
    linked = copies.ravel()
    marks[linked] = np.where(own[linked], own[linked].astype(np.intp) << 32 | linked, 0)
    while (uneven := copies[marks[copies[:, 0]] != marks[copies[:, 1]]]).size:
        strictest = marks[uneven].max(axis=1)
        np.maximum.at(marks, uneven[:, 0], strictest)
        np.maximum.at(marks, uneven[:, 1], strictest)
    return marks >> 32, marks & 0xFFFFFFFF
