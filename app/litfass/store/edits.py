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
    corrections_in_force,
    crops_of,
    regroup,
    reviews_of,
)
from litfass.catalogue.fields import Fields
from litfass.catalogue.names import FileName, printable
from litfass.catalogue.policy import Policy, Restriction
from litfass.images.crop import Crop, read_crop
from litfass.store.database import Database, listed, number_columns
from litfass.store.layout import Layout, read_layout
from litfass.store.subjects import IS_CANVAS, pictures_by_id, pictures_in_place


class Edited(NamedTuple):
    layout: Layout  # With the joins and splits.
    derived_members: Rows  # `layout.members` without them.
    grouping: Grouping
    fields: dict[int, Fields]  # By picture, private columns too.
    restrictions: dict[int, list[Restriction]]  # A corrected value can meet a rule. It lifts none.
    reviews: Reviews
    crops: dict[int, Crop | None]  # By picture.
    resolved: list[Resolved]


def read_edited(db: Database, edits: Sequence[Edit], policy: Policy) -> Edited:
    layout = read_layout(db)
    resolved = _resolve(db, edits) if edits else []
    grouping = regroup(layout.members, resolved)
    fields = {
        picture: {column: edit.value for column, edit in own.items()}
        for picture, own in corrections_in_force(grouping.members, resolved).items()
    }
    deciding = set(filter(policy.decides_access, {edit.column for edit in edits}))
    restrictions: dict[int, list[Restriction]] = {}
    # Also as without the joins, by which another object's correction could take a restricting one's place.
    for members in (grouping.members, layout.members) if deciding else ():
        for picture, own in corrections_in_force(members, resolved).items():
            found = restrictions.setdefault(picture, [])
            for key in (key for key in deciding & own.keys() if own[key].value):
                for restriction in policy.restrictions_of_cell(key, own[key].value):
                    found.append(restriction._replace(cause=f"{restriction.cause}, as corrected"))
    regrouped = replace(layout, members=grouping.members)
    crops = _crops_in_force(db, resolved)
    return Edited(
        regrouped, layout.members, grouping, fields, restrictions, reviews_of(resolved), crops, resolved
    )


def _crops_in_force(db: Database, resolved: Sequence[Resolved]) -> dict[int, Crop | None]:
    edits = crops_of(resolved)
    today = names_of(db, edits) if edits else {}
    return {
        picture: read_crop(edits[picture].value)
        for picture, name in today.items()
        if name.digest == edits[picture].content
    }


def _resolve(db: Database, edits: Sequence[Edit]) -> list[Resolved]:
    known = _pictures_named(db, edits)

    def numbers(some: list[PictureName]) -> list[int]:
        return [known[name.id] for name in some if name.id in known]

    return [Resolved(edit, numbers(edit.pictures), numbers(edit.apart)) for edit in edits]


def _pictures_named(db: Database, edits: Sequence[Edit]) -> dict[str, int]:
    """By the ids that the edits know them under."""
    names = {name.id: name for edit in edits for name in (*edit.pictures, *edit.apart)}
    known = pictures_by_id(db, names)
    # A rebuilt store may have given an id to an identical file.
    twins = set(number_columns(db, ["picture", "twin"], "items WHERE twin IS NOT NULL").ravel().tolist())
    for name in (name for name in names.values() if name.id not in known or known[name.id] in twins):
        query = "SELECT picture FROM items WHERE digest = ? AND page = ?"
        by_content = {picture for (picture,) in db.execute(query, (bytes.fromhex(name.digest), name.page))}
        by_name = pictures_in_place(db, name.place, name.page)
        # Of several that fit alike, nobody knows which was meant.
        found = by_content & by_name or (set() if name.id in known else by_content or by_name)
        if len(found) == 1:
            known[name.id] = found.pop()
    return known


def names_of(db: Database, pictures: Iterable[int]) -> dict[int, PictureName]:
    """Name those of these pictures that are current, in this order, so that they outlive the store."""
    found = db.execute(
        f"SELECT picture, (SELECT id FROM items AS first WHERE first.serial = value), digest, page, items.path, {IS_CANVAS} "
        "FROM json_each(?) JOIN items ON picture = value WHERE NOT (retired OR derivative) ORDER BY key",
        listed(pictures),
    )
    return {
        picture: PictureName(
            item_id, digest.hex(), page, "" if is_canvas else FileName.of(printable(path)).place
        )
        for picture, item_id, digest, page, path, is_canvas in found
    }


def outgrown_edits(db: Database, edits: Sequence[Edit]) -> list[Edit]:
    """The edits whose pictures now have other contents or names, with those."""
    known = _pictures_named(db, edits)
    today = names_of(db, set(known.values()))

    def renamed(some: list[PictureName]) -> list[PictureName]:
        return [replace(today.get(known.get(name.id, -1), name), id=name.id) for name in some]

    grown = (replace(edit, pictures=renamed(edit.pictures), apart=renamed(edit.apart)) for edit in edits)
    return [new for old, new in zip(edits, grown, strict=True) if new != old]
