"""Read what decides the pictures' access levels."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from litfass.arrays import Rows
from litfass.catalogue.access import Access, Restrictions, Ruling, access_levels
from litfass.catalogue.decisions import Decision, in_force
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.catalogue.policy import Restriction
from litfass.catalogue.records import Kind
from litfass.store.database import Database, listed, number_columns
from litfass.store.records import read_origins
from litfass.store.subjects import pictures_with_ids, ruling_of


def today() -> int:
    return date.today().toordinal()


def read_access(db: Database, decisions: Sequence[Decision], group: str, day: int) -> Access:
    (count,) = db.execute("SELECT coalesce(max(serial) + 1, 0) FROM items").fetchone()
    columns = number_columns(db, ["picture", "level", "until", "spreads", "code"], "restrictions")
    rulings = [ruling_of(db, decision, group) for decision in in_force(decisions)]
    copies = _copies(db, rulings) if rulings or columns.size else np.zeros((0, 2), np.intp)
    return access_levels(count, Restrictions(*columns), rulings, copies, day)


def _copies(db: Database, rulings: Sequence[Ruling]) -> Rows:
    """Pairs of pictures that have, or once had, identical or verified copies of one content."""
    pair = ["one.picture", "other.picture"]
    twins = "items AS one JOIN items AS other ON other.serial = one.twin WHERE one.twin IS NOT NULL"
    verified = (
        "copies CROSS JOIN items AS one ON one.serial = copies.serial "
        "CROSS JOIN items AS other ON other.serial = copies.other"
    )
    decided = [
        (own, copy)
        for decision, restricts, _ in rulings
        if decision.subject.copies
        for own in pictures_with_ids(db, [decision.subject.id]) or restricts[:1]
        for copy in pictures_with_ids(db, decision.subject.copies)
    ]
    found = [number_columns(db, pair, twins).T, number_columns(db, pair, verified).T]
    return np.concatenate([*found, np.array(decided, np.intp).reshape(-1, 2)])


class Cause(NamedTuple):
    restriction: Restriction
    where: str  # The table and its line, or the harvested source.


def read_causes(db: Database, pictures: Sequence[int]) -> dict[int, list[Cause]]:
    origins = read_origins(db)
    causes: dict[int, list[Cause]] = {picture: [] for picture in pictures}
    found = db.execute(
        "SELECT picture, level, cause, until, origin, line, state FROM json_each(?) "
        "JOIN restrictions ON picture = value LEFT JOIN records USING (record)",
        listed(pictures),
    )
    for picture, level, cause, until, origin, line, state in found:
        where = location = origins[origin].location if origin in origins else ""
        if location and origins[origin].kind == Kind.TABLE:
            where = f"a row that {location} no longer has" if state else f"line {line} of {location}"
        causes[picture].append(Cause(Restriction(Level(level), cause, until, origin=location), where))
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
