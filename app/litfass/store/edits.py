"""Apply the edits to one state of the catalogue. Readers do this, so an edit needs no run and no lock."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from litfass.arrays import Rows
from litfass.catalogue.edits import (
    Edit,
    Grouping,
    PictureName,
    Resolved,
    Reviews,
    corrected_fields,
    regroup,
    reviews_of,
)
from litfass.catalogue.fields import Fields
from litfass.catalogue.policy import Policy, Restriction
from litfass.store.database import Database, listed
from litfass.store.layout import Layout, read_layout
from litfass.store.subjects import pictures_by_id


class Edited(NamedTuple):
    layout: Layout  # With the joins and splits.
    derived_members: Rows  # `layout.members` without them.
    grouping: Grouping
    fields: dict[int, Fields]  # By picture, private columns too.
    restrictions: dict[int, list[Restriction]]  # A corrected value can meet a rule. It lifts none.
    reviews: Reviews
    resolved: list[Resolved]


def read_edited(db: Database, edits: Sequence[Edit], policy: Policy) -> Edited:
    layout = read_layout(db)
    resolved = _resolve(db, edits) if edits else []
    grouping = regroup(layout.members, resolved)
    fields = corrected_fields(grouping.members, resolved)
    deciding = set(filter(policy.decides_access, {edit.column for edit in edits}))
    restrictions = {
        picture: [
            restriction._replace(cause=f"{restriction.cause}, as corrected")
            for key in deciding & own.keys()
            if own[key]
            for restriction in policy.restrictions_of_cell(key, own[key])
        ]
        for picture, own in (fields.items() if deciding else ())
    }
    regrouped = replace(layout, members=grouping.members)
    return Edited(regrouped, layout.members, grouping, fields, restrictions, reviews_of(resolved), resolved)


def _resolve(db: Database, edits: Sequence[Edit]) -> list[Resolved]:
    names = {name.id: name for edit in edits for name in (*edit.pictures, *edit.apart)}
    known = pictures_by_id(db, names)
    for name in (names[item_id] for item_id in names.keys() - known.keys()):
        query = "SELECT DISTINCT picture FROM items WHERE digest = ? AND page = ?"
        found = db.execute(query, (bytes.fromhex(name.digest), name.page)).fetchall()
        if len(found) == 1:  # Of several identical files, nobody knows which was meant.
            known[name.id] = found[0][0]

    def numbers(some: list[PictureName]) -> list[int]:
        return [known[name.id] for name in some if name.id in known]

    return [Resolved(edit, numbers(edit.pictures), numbers(edit.apart)) for edit in edits]


def names_of(db: Database, pictures: Iterable[int]) -> list[PictureName]:
    """Name current pictures, in this order, so that they outlive the store."""
    found = db.execute(
        "SELECT first.id, file.digest, file.page FROM json_each(?) JOIN items AS first ON first.serial = value "
        "JOIN items AS file ON file.picture = value WHERE NOT (file.retired OR file.derivative) ORDER BY key",
        listed(pictures),
    )
    return [PictureName(item_id, digest.hex(), page) for item_id, digest, page in found]
