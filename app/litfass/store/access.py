"""Read what decides the pictures' access levels."""

from collections.abc import Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

import numpy as np

from litfass.arrays import Rows
from litfass.catalogue.access import Access, Restrictions, Ruling, access_levels, cause_code
from litfass.catalogue.decisions import Decision
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.catalogue.policy import Restriction
from litfass.catalogue.records import Kind
from litfass.store.database import Database, listed, number_columns
from litfass.store.edits import Edited
from litfass.store.records import read_origins
from litfass.store.subjects import pictures_by_id, pictures_with_ids, ruling_of


def today() -> int:
    return date.today().toordinal()


class Rulings:
    """Finds what decisions cover. It remembers, so it is for one commit."""

    def __init__(self, group: str) -> None:
        self._group = group
        self._known: dict[str, Ruling] = {}

    def of(self, db: Database, decision: Decision) -> Ruling:
        ruling = self._known.get(decision.key)
        if ruling is None or ruling.decision is not decision:
            ruling = self._known[decision.key] = ruling_of(db, decision, self._group)
        return ruling


def read_access(
    db: Database, decisions: Sequence[Decision], edited: Edited, rulings: Rulings, day: int
) -> Access:
    columns = number_columns(db, ["picture", "level", "until", "spreads", "code"], "restrictions")
    corrected = [
        (picture, one.level, one.until, one.spreads, cause_code(one.name))
        for picture, some in edited.restrictions.items()
        for one in some
    ]
    if corrected:
        columns = np.hstack([columns, np.array(corrected, np.intp).T])
    ruled = [_sparing_splits(db, rulings.of(db, one), edited) for one in decisions]
    pairs = _copies(db, ruled) if ruled or columns.size else np.zeros((0, 2), np.intp)
    current = (
        edited.layout.row_of_picture >= 0
        if edited.grouping.joined
        else np.ones(edited.layout.picture_count, bool)
    )
    return access_levels(current, Restrictions(*columns), ruled, pairs, edited.grouping.joined, day)


def _sparing_splits(db: Database, ruling: Ruling, edited: Edited) -> Ruling:
    """A decision about an object leaves out a picture that was split off before it, and still is."""
    if not (apart := ruling.decision.subject.apart):
        return ruling
    spared = pictures_with_ids(db, apart) & edited.grouping.split
    return ruling._replace(covers=[picture for picture in ruling.covers if picture not in spared])


def _copies(db: Database, rulings: Sequence[Ruling]) -> Rows:
    """Pairs of pictures that have, or once had, identical or verified copies of one content."""
    pair = ["one.picture", "other.picture"]
    twins = "items AS one JOIN items AS other ON other.serial = one.twin WHERE one.twin IS NOT NULL"
    verified = (
        "copies CROSS JOIN items AS one ON one.serial = copies.serial "
        "CROSS JOIN items AS other ON other.serial = copies.other"
    )
    decided = []
    for decision, covers, *_ in rulings:
        if copies := decision.subject.copies:
            known = pictures_by_id(db, chain(copies, *copies.values()))
            decided += [
                (own, known[copy])
                for item_id, some in copies.items()
                for own in ([known[item_id]] if item_id in known else covers[:1])
                for copy in some
                if copy in known
            ]
    found = [number_columns(db, pair, twins).T, number_columns(db, pair, verified).T]
    return np.concatenate([*found, np.array(decided, np.intp).reshape(-1, 2)])


class Cause(NamedTuple):
    restriction: Restriction
    line: int | None = None  # In its table, or 0 if that no longer has the row.


def read_causes(db: Database, pictures: Sequence[int]) -> dict[int, list[Cause]]:
    origins = read_origins(db)
    causes: dict[int, list[Cause]] = {picture: [] for picture in pictures}
    found = db.execute(
        "SELECT picture, level, cause, until, origin, line, state FROM json_each(?) "
        "JOIN restrictions ON picture = value LEFT JOIN records USING (record)",
        listed(pictures),
    )
    for picture, level, cause, until, origin, line, state in found:
        location = origins[origin].location if origin in origins else ""
        is_row = bool(location) and origins[origin].kind == Kind.TABLE
        restriction = Restriction(Level(level), cause, until, origin=location)
        causes[picture].append(Cause(restriction, (0 if state else line) if is_row else None))
    return causes


def read_names(db: Database, pictures: Sequence[int]) -> dict[int, tuple[str, str]]:
    """Each picture's id, and the path of the file that stands, or last stood, for it, with its `#page`."""
    found = db.execute(
        "SELECT first.serial, first.id, file.path, file.page FROM json_each(?) "
        "JOIN items AS first ON first.serial = value JOIN items AS file ON file.picture = value "
        "ORDER BY file.retired DESC, file.derivative DESC, file.serial",
        listed(pictures),
    )
    return {
        picture: (item_id, printable(path) + (f"#{page}" if page else ""))
        for picture, item_id, path, page in found
    }
