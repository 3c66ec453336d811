"""The look-ups on a snapshot that only some commands and pages need."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.catalogue.access import Access
from litfass.catalogue.cards import merged_fields
from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.edits import Edit, PictureName
from litfass.catalogue.fields import Fields
from litfass.catalogue.names import Fit, printable
from litfass.catalogue.records import Origin
from litfass.errors import OptionError
from litfass.images.crop import Crop
from litfass.store import access, crops, subjects
from litfass.store.cards import HELD, read_claims
from litfass.store.database import listed, number_columns
from litfass.store.edits import names_of, outgrown_edits, read_edited
from litfass.store.files import FileState
from litfass.store.records import read_origins
from litfass.store.snapshot import Snapshot
from litfass.store.state import MatrixRecord, last_commit


def origins(snapshot: Snapshot) -> list[Origin]:
    with snapshot.database() as db:
        return list(read_origins(db).values())


def column(snapshot: Snapshot, key: str) -> dict[int, str]:
    """A column's value for each picture's row that has one, whether or not it is public."""
    rows = np.flatnonzero(snapshot.layout.leading)
    stated = stated_fields(snapshot, snapshot.layout.pictures[rows].tolist())
    cells = (fields.get(key) for fields in stated.values())
    return {row: cell for row, cell in zip(rows.tolist(), cells, strict=True) if cell}


def stated_fields(snapshot: Snapshot, pictures: Sequence[int]) -> dict[int, Fields]:
    """All that the records say of each picture, without corrections."""
    with snapshot.database() as db:
        claims = read_claims(db, pictures, read_origins(db))
    return {picture: merged_fields(claims.get(picture, ())) for picture in pictures}


def undescribed(snapshot: Snapshot) -> Mask:
    """The rows that no table or harvest describes."""
    with snapshot.database() as db:
        source = "cards INDEXED BY undescribed_cards WHERE NOT described AND picture < ?"
        (pictures,) = number_columns(db, ["picture"], source, (snapshot.state.serials,))
    lacking = np.zeros(snapshot.state.serials, bool)
    lacking[pictures] = True
    return lacking.take(snapshot.layout.pictures)


class UnmatchedRow(NamedTuple):
    table: str
    line: int
    name: str
    problem: str


def unmatched_rows(snapshot: Snapshot, offset: int, count: int) -> tuple[list[UnmatchedRow], int]:
    """Some of the rows that describe no picture, and the number of them all."""
    source = "records INDEXED BY records_with_problems WHERE problem != '' AND state = 0"
    with snapshot.database() as db:
        known = read_origins(db)
        (total,) = db.execute(f"SELECT count(*) FROM {source}").fetchone()
        query = f"SELECT origin, line, name, problem FROM {source} ORDER BY origin, line LIMIT ? OFFSET ?"
        found = db.execute(query, (count, offset)).fetchall()
    return [UnmatchedRow(known[origin].location, *rest) for origin, *rest in found], total


def files_of(snapshot: Snapshot, rows: Sequence[int]) -> list[tuple[FileState, int]]:
    """Each row's file, and its page."""
    with snapshot.database() as db:
        found = db.execute(
            "SELECT source, items.path, size, version, digest, pages, page FROM json_each(?) "
            "JOIN items ON serial = value ORDER BY key",
            listed(snapshot.layout.serials[list(rows)].tolist()),
        )
        return [(FileState._make(values[:-1]), values[-1]) for values in found]


def oldest_ids_starting(snapshot: Snapshot, starts: Sequence[str]) -> dict[str, str]:
    """For each start of an id, the first id that was ever given out with it."""
    with snapshot.database() as db:
        found = db.execute(
            "SELECT value, items.id, min(serial) FROM json_each(?) "
            "JOIN items ON items.id >= value AND items.id < value || '~' GROUP BY value",
            listed(starts),
        )
        return {start: item_id for start, item_id, _ in found}


def has_crops(snapshot: Snapshot) -> bool:
    def read() -> bool:
        with snapshot.database() as db:
            return crops.has_crops(db)

    return snapshot.memo.get(has_crops, read)


def crops_due(snapshot: Snapshot) -> dict[int, Crop | None]:
    """The rows whose vectors were made with another crop than they should have, in order, with that crop."""
    layout = snapshot.layout
    with snapshot.database() as db:
        serials = np.array(crops.unapplied(db, cropping=snapshot.state.configuration.crop), np.intp)
    found = layout.rows_of_serials(serials[serials < layout.picture_count]) if len(serials) else serials
    drawn = layout.row_of_picture[list(snapshot.edited.crops)] if snapshot.edited.crops else found
    rows = [row for row in np.union1d(found, drawn).tolist() if row >= 0]
    due = {}
    for row, own in zip(rows, snapshot.crops(rows), strict=True):
        if (wanted := snapshot.wanted_crop(row, own.found)) != own.applied:
            due[row] = wanted
    return due


def read_checksums(snapshot: Snapshot, record: MatrixRecord) -> list[tuple[int, bytes]]:
    """Each batch's last row, and its checksum."""
    with snapshot.database() as db:
        query = "SELECT stop, checksum FROM checksums WHERE fingerprint = ? AND stop <= ? ORDER BY stop"
        return db.execute(query, (record.fingerprint, record.rows)).fetchall()


def copy_links(snapshot: Snapshot) -> tuple[Rows, Rows]:
    """Of shape (2, links) each: the serials of verified copies; and of identical files with their first twin."""
    bound = (snapshot.state.serials,)
    with snapshot.database() as db:
        return (
            number_columns(db, ["serial", "other"], "copies WHERE serial < ?", bound),
            number_columns(db, ["serial", "twin"], "items WHERE twin IS NOT NULL AND +serial < ?", bound),
        )


def guarded_serials(snapshot: Snapshot) -> Rows:
    with snapshot.database() as db:
        return number_columns(db, ["serial"], "guarded").ravel()


def has_holds(snapshot: Snapshot) -> bool:
    with snapshot.database() as db:
        return bool(db.execute("SELECT 1 FROM restrictions WHERE cause = ? LIMIT 1", (HELD,)).fetchall())


def causes(snapshot: Snapshot, pictures: Sequence[int]) -> dict[int, list[access.Cause]]:
    with snapshot.database() as db:
        found = access.read_causes(db, pictures)
    for picture in found.keys() & snapshot.edited.restrictions.keys():
        found[picture] += [access.Cause(one) for one in snapshot.edited.restrictions[picture]]
    return found


def names(snapshot: Snapshot, pictures: Sequence[int]) -> dict[int, tuple[str, str]]:
    with snapshot.database() as db:
        return access.read_names(db, pictures)


def access_with(snapshot: Snapshot, further: Sequence[Decision], edits: Sequence[Edit] = ()) -> Access:
    """The levels as they would be after further decisions and edits."""
    decisions = snapshot.log.plus(further).decisions
    with snapshot.database() as db:
        edited, rulings = snapshot.edited, snapshot.rulings
        if edits or last_commit(db) != snapshot.state.commit:
            edited = read_edited(db, [*snapshot.log.edits, *edits], snapshot.policy)
            rulings = access.Rulings(snapshot.policy.group)
        return access.read_access(db, decisions, edited, rulings, access.today())


def subject_of(snapshot: Snapshot, pictures: Collection[int]) -> Subject:
    with snapshot.database() as db:
        return subjects.subject_of(db, pictures)


def subject_of_many(snapshot: Snapshot, pictures: Collection[int]) -> Subject:
    with snapshot.database() as db:
        return subjects.subject_of_many(db, pictures)


def pages_among(snapshot: Snapshot, pictures: Collection[int]) -> set[int]:
    """Those of these pictures that are only a page of a file."""
    with snapshot.database() as db:
        source = "json_each(?) JOIN items ON picture = value WHERE page AND NOT retired"
        return set(number_columns(db, ["picture"], source, listed(pictures))[0].tolist())


def picture_names(snapshot: Snapshot, pictures: Sequence[int]) -> list[PictureName]:
    with snapshot.database() as db:
        return list(names_of(db, pictures).values())


def outgrown_decisions(snapshot: Snapshot) -> list[Decision | Edit]:
    """The restricting decisions and the edits whose pictures have since had other files or names, with those.

    One that has been undone counts too, since it may be restored.
    """
    log = snapshot.whole_log
    restricting = [decision for decision in log.decisions if not decision.loosens]
    with snapshot.database() as db:
        grown = [
            replace(one, subject=subjects.remembered(db, one.subject, snapshot.policy.group))
            for one in restricting
        ]
        edits = outgrown_edits(db, log.edits) if log.edits else []
    return [*(new for old, new in zip(restricting, grown, strict=True) if new != old), *edits]


def freed_by(snapshot: Snapshot, decision: Decision) -> Sequence[int]:
    with snapshot.database(unchanged=True) as db:
        return snapshot.rulings.of(db, decision).frees


def pictures_with_id(snapshot: Snapshot, item_id: str) -> set[int]:
    """The picture with this id, even if its file is gone. Empty if there is none."""
    with snapshot.database() as db:
        found = subjects.pictures_with_ids(db, [printable(item_id.encode(errors="surrogateescape"))])
    return {picture for picture in found if picture < snapshot.state.serials}


def pictures_with_ids(snapshot: Snapshot, ids: Collection[str]) -> dict[str, int]:
    with snapshot.database() as db:
        found = subjects.pictures_by_id(db, ids)
    return {item_id: picture for item_id, picture in found.items() if picture < snapshot.state.serials}


def own_shelf_mark(snapshot: Snapshot, pictures: set[int]) -> str:
    """The shelf mark that these pictures have, unless others have it too."""
    with snapshot.database() as db:
        found = db.execute(
            "SELECT DISTINCT shelf_mark FROM json_each(?) JOIN cards ON picture = value WHERE shelf_mark != ''",
            listed(pictures),
        ).fetchall()
        return next((mark for (mark,) in found if subjects.with_shelf_mark(db, mark) <= pictures), "")


def pictures_called(snapshot: Snapshot, name: str, *, as_file: bool) -> set[int]:
    """The pictures that have this shelf mark, or else, if it may be one, any file of this name."""
    with snapshot.database() as db:
        found = subjects.with_shelf_mark(db, name)
        if as_file and not found:
            links = subjects.match_name(db, name, snapshot.policy.group).links
            found = {link.picture for link in links if link.fit >= Fit.ABOVE or link.fit == Fit.AMBIGUOUS}
    return found


def pictures_named(snapshot: Snapshot, name: str) -> set[int]:
    """The pictures that have this shelf mark, or else this file name. Raises if there are none."""
    name = printable(name.encode(errors="surrogateescape"))
    with snapshot.database() as db:
        found = subjects.with_shelf_mark(db, name)
        matching = subjects.match_name(db, name, snapshot.state.configuration.policy.group)
        found = found or {link.picture for link in matching.links if link.fit >= Fit.ABOVE}
        if not found and any(link.fit == Fit.AMBIGUOUS for link in matching.links):
            raise OptionError(f"{matching.problem}: name one of them")
    if not found:
        raise OptionError.unknown("item or shelf mark", name, names_near(snapshot, name), listing=False)
    return {picture for picture in found if picture < snapshot.state.serials}


def names_near(snapshot: Snapshot, name: str) -> list[str]:
    """Shelf marks and ids that sort near a name. Comparing it with all would take a minute in a large store."""
    sides = [
        f"SELECT * FROM (SELECT {key} FROM {table} WHERE {key} {comparison} ?1 ORDER BY 1 {order} LIMIT 500)"
        for table, key in (("cards", "shelf_mark"), ("items", "id"))
        for comparison, order in ((">=", "ASC"), ("<", "DESC"))
    ]
    with snapshot.database() as db:
        text = printable(name.casefold().encode(errors="surrogateescape"))
        return [one for (one,) in db.execute(" UNION ALL ".join(sides), (text,))]
