"""Every picture's access level on one day, from its cards' restrictions, the decisions and its copies."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Mask, Rows
from litfass.catalogue.decisions import Decision
from litfass.catalogue.levels import Level

COPY = "it is a copy of a restricted picture"
JOINED_TO_GONE = "it is joined to a restricted picture whose file is gone"
Levels = NDArray[np.int8]


class Restrictions(NamedTuple):
    """The columns of all `Restriction`s, each of shape (restrictions,)."""

    picture: Rows
    level: Rows
    until: Rows
    spreads: Rows
    cause: Rows  # As `cause_code` gives it.


class Ruling(NamedTuple):
    """A decision, with the pictures that it is about today."""

    decision: Decision
    covers: Sequence[int]
    frees: Sequence[int]  # Only the very content that was looked at, not a file that has replaced it.
    spent: Sequence[tuple[int, list[str]]] = ()  # `Decision.spent_for`, by picture.


@dataclass(frozen=True)
class Access:
    """Each array is of shape (pictures,)."""

    levels: Levels
    own: Levels  # What the picture passes on to its copies.
    # The restricted picture that it is a copy of or joined to, if that decides its level. Else -1.
    original: Rows
    is_by_join: Mask
    decisions: dict[int, Decision]


def cause_code(cause: str) -> int:
    return zlib.crc32(cause.encode(errors="replace"))


def copy_at(level: int) -> str:
    """What a decision lifts a copy's restriction by."""
    return f"{COPY} ({Level(level).label})"


def access_levels(
    current: Mask,
    restrictions: Restrictions,
    rulings: Sequence[Ruling],
    copies: Rows,
    joined: Sequence[list[int]],
    today: int,
) -> Access:
    """The strictest of all that applies.

    Args:
        current: Of shape (pictures,): whether each still has a file.
        rulings: From the oldest to the newest.
        copies: Pairs of pictures, of shape (links, 2).
        joined: The pictures of each object that the staff have joined.
    """
    count = len(current)
    decisions = _last_decisions(_superseded(rulings))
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

    # A level can pass to a copy, from there to what is joined to it, and on to that picture's copies.
    joined_to = np.full(count if joined else 0, -1)
    while True:
        inherited, original = _spread(own, copies)
        inherited[_released_copies(decisions, rulings, inherited, copies)] = 0
        original[inherited <= levels] = -1
        spread = np.maximum(levels, inherited.astype(np.int8))
        raised = _raised_by_joins(spread, joined, current, decisions)
        if not raised:
            break
        for picture, strictest in raised.items():
            levels[picture] = own[picture] = spread[strictest]
            joined_to[picture] = strictest
    is_by_join = np.zeros(count, bool)
    if joined:
        is_by_join = (joined_to >= 0) & (original < 0)
        original[is_by_join] = joined_to[is_by_join]
    return Access(spread, own, original, is_by_join, decisions)


def _raised_by_joins(
    levels: Levels, joined: Sequence[list[int]], current: Mask, decisions: dict[int, Decision]
) -> dict[int, int]:
    """Each picture that is joined to a more restricted one -> the most restricted."""
    raised = {}
    for pictures in joined:
        strictest = max(pictures, key=levels.__getitem__)
        if not levels[strictest]:
            continue
        present = [picture for picture in pictures if current[picture]]
        strictest_present = max(present, key=levels.__getitem__, default=strictest)
        for picture in present:
            # A picture whose file is gone can't be released, so the others' release must name it.
            source = (
                strictest_present
                if picture in decisions and JOINED_TO_GONE in decisions[picture].lifts
                else strictest
            )
            if levels[source] > levels[picture]:
                raised[picture] = source
    return raised


def _superseded(rulings: Sequence[Ruling]) -> list[Ruling]:
    """Take from each ruling what a later one about the same subject covers. A picture that has left it stays.

    One about a single picture leaves one about its whole object as it is.
    """
    later: dict[tuple[str, bool], set[int]] = defaultdict(set)
    kept = []
    for ruling in reversed(rulings):
        subject = ruling.decision.subject
        if subject.others:
            kept.append(ruling)
            continue
        gone = later[subject.id, subject.whole_object]
        covers, frees = ([one for one in some if one not in gone] for some in (ruling.covers, ruling.frees))
        kept.append(Ruling(ruling.decision, covers, frees))
        for whole_object in {False, subject.whole_object}:
            later[subject.id, whole_object].update(ruling.covers)
    return kept[::-1]


def _last_decisions(rulings: Sequence[Ruling]) -> dict[int, Decision]:
    decisions: dict[int, Decision] = {}
    for decision, covers, frees, spent in rulings:
        restricting = replace(decision, lifts=[]) if decision.lifts else decision
        # The release of one side must not undo the other's, which has the same level.
        highest_replaced = decision.level - decision.is_release
        for picture in covers if decision.level else ():
            earlier = decisions.get(picture)
            if earlier is None or earlier.level <= highest_replaced:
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
