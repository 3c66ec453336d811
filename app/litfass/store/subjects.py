"""Between decisions and pictures: name a picture so that it outlives the store, and find it again."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from litfass.catalogue.access import Ruling
from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.fields import comparable
from litfass.catalogue.matching import Matching, match_record
from litfass.catalogue.names import FileName, Fit, printable
from litfass.catalogue.records import Kind, Origin, Record, State, Statement
from litfass.store.database import Database, listed, number_columns
from litfass.store.names import ComingFiles, StoredNames

IS_CANVAS = "source IN (SELECT source FROM sources WHERE CAST(location AS TEXT) LIKE 'http%://%')"


class _File(NamedTuple):
    digest: str
    place: str  # Empty for a canvas, whose name may be no more than its position.
    page: int
    source: int
    retired: bool


def _numbers(db: Database, query: str, *parameters: object) -> set[int]:
    """`query` selects a column that it calls `number`."""
    return set(number_columns(db, ["number"], f"({query})", parameters)[0].tolist())


def pictures_with_ids(db: Database, ids: Iterable[str]) -> set[int]:
    return _numbers(
        db,
        "SELECT picture AS number FROM json_each(?) AS one JOIN items ON items.id = one.value",
        *listed(ids),
    )


def pictures_by_id(db: Database, ids: Iterable[str]) -> dict[str, int]:
    """As for a permalink, the oldest item with an id counts."""
    query = "SELECT items.id, picture FROM json_each(?) AS one JOIN items ON items.id = one.value ORDER BY serial DESC"
    return dict(db.execute(query, listed(ids)))


def _files_of(db: Database, pictures: Iterable[int]) -> list[_File]:
    found = db.execute(
        f"SELECT digest, items.path, {IS_CANVAS}, page, source, retired FROM json_each(?) "
        "JOIN items ON picture = value ORDER BY serial",
        listed(pictures),
    )
    return [
        _File(digest.hex(), "" if is_canvas else FileName.of(printable(path)).place, page, source, retired)
        for digest, path, is_canvas, page, source, retired in found
    ]


def subject_of(db: Database, pictures: Collection[int]) -> Subject:
    """A picture, or an object's pictures, as they are now. The oldest gives the id."""
    (item_id,) = db.execute("SELECT id FROM items WHERE serial = ?", (min(pictures),)).fetchone()
    files = _files_of(db, pictures)
    files = [file for file in files if not file.retired] or files
    page = max(file.page for file in files) if len(pictures) == 1 else 0
    places = sorted({file.place for file in files} - {""})
    sources = {file.source for file in files}
    spared = [
        other for other, own, source in _named(db, places) if own not in pictures and source not in sources
    ]
    return Subject(item_id, page, sorted({file.digest for file in files}), places, spared)


def subject_of_many(db: Database, pictures: Collection[int]) -> Subject:
    """Any number of objects, whose pictures are whole files."""
    found = db.execute("SELECT items.id FROM json_each(?) JOIN items ON serial = value", listed(pictures))
    subject = subject_of(db, pictures)
    return replace(subject, others=[item_id for (item_id,) in found if item_id != subject.id])


def _extended(db: Database, subject: Subject) -> Subject:
    """The subject with every content and name that its pictures have had."""
    pictures = pictures_with_ids(db, subject.ids)
    files = _files_of(db, whole_objects(db, pictures) if subject.whole_object else pictures)
    places = sorted({*subject.places, *(file.place for file in files)} - {""})
    # In another version of a file, a page's number may belong to another page.
    digests = (
        subject.digests if subject.page else sorted({*subject.digests, *(file.digest for file in files)})
    )
    return replace(subject, digests=digests, places=places)


def _named(db: Database, places: Iterable[str]) -> list[tuple[str, int, int]]:
    """The id, picture and source of the current files with these names."""
    return db.execute(
        "SELECT items.id, picture, source FROM json_each(?) JOIN names ON names.key = '/' || value "
        f"AND fit = {Fit.FILE:d} JOIN items USING (serial)",
        listed(places),
    ).fetchall()


def pictures_in_place(db: Database, place: str, page: int) -> set[int]:
    query = f"SELECT picture AS number FROM names JOIN items USING (serial) WHERE key = ? AND fit = {Fit.FILE:d} AND page = ?"
    return _numbers(db, query, f"/{place}", page) if place else set()


def _holding(db: Database, subject: Subject) -> list[tuple[int, bytes, bool]]:
    """The picture and path of each item that has one of the subject's contents, and whether it is shown."""
    query = "SELECT picture, path, NOT (retired OR derivative) FROM items WHERE digest = ? AND page BETWEEN ? AND ?"
    # A file of one page has the page 0.
    pages = (subject.page if subject.page > 1 else 0, subject.page or sys.maxsize)
    return [
        found for digest in subject.digests for found in db.execute(query, (bytes.fromhex(digest), *pages))
    ]


def whole_objects(db: Database, pictures: set[int]) -> set[int]:
    objects = _numbers(
        db, "SELECT object AS number FROM json_each(?) JOIN members ON picture = value", *listed(pictures)
    )
    query = "SELECT picture AS number FROM members WHERE object IN (SELECT value FROM json_each(?))"
    return pictures | (_numbers(db, query, *listed(objects)) if objects else set())


def with_shelf_mark(db: Database, shelf_mark: str) -> set[int]:
    return _numbers(db, "SELECT picture AS number FROM cards WHERE shelf_mark = ?", comparable(shelf_mark))


def match_name(db: Database, name: str, group: str) -> Matching:
    """What a restricting row with this name would mean."""
    record = Record(0, Origin(0, Kind.TABLE, ""), 0, State.PRESENT, Statement([name], {}, []))
    return match_record(record, True, [], StoredNames(db, group, ComingFiles()))


def ruling_of(db: Database, decision: Decision, group: str) -> Ruling:
    if decision.subject.others:
        return _ruling_of_many(db, decision)
    own = pictures_with_ids(db, [decision.subject.id])
    holding = _holding(db, decision.subject) if decision.loosens else ()
    places = {picture: FileName.of(printable(path)).place for picture, path, is_shown in holding if is_shown}
    # A rebuilt store may have given the id to an identical file, so the name counts first.
    frees = {
        picture for picture, place in places.items() if place in decision.subject.places
    } or own & places.keys()
    covers = _covered(db, _extended(db, decision.subject), group)
    if not covers:  # The store was rebuilt after the original had gone.
        covers = pictures_with_ids(db, chain(*decision.subject.copies.values()))
    return Ruling(decision, sorted(covers), sorted(frees))


def _ruling_of_many(db: Database, decision: Decision) -> Ruling:
    """The same in a few queries. A release follows only ids, and shelf marks aren't followed."""
    subject = decision.subject
    own = pictures_with_ids(db, subject.ids)
    frees: set[int] = set()
    if decision.loosens:
        frees = _numbers(
            db,
            "SELECT picture AS number FROM json_each(?) JOIN items ON picture = value "
            "WHERE NOT (retired OR derivative) AND lower(hex(digest)) IN (SELECT value FROM json_each(?))",
            *listed(own),
            *listed(subject.digests),
        )
    covers = _covered_by_many(db, subject, own) if decision.level else ()
    spent = [
        (picture, decision.spent_for[item_id])
        for item_id, picture in pictures_by_id(db, decision.spent_for).items()
        if picture in frees
    ]
    return Ruling(decision, sorted(covers), sorted(frees), spent)


def _covered_by_many(db: Database, subject: Subject, own: set[int]) -> set[int]:
    named = _numbers(
        db,
        "SELECT picture AS number FROM json_each(?) JOIN names ON names.key = '/' || value "
        f"AND fit = {Fit.FILE:d} JOIN items USING (serial)",
        *listed(subject.places),
    )
    covered = own | (named - pictures_with_ids(db, subject.spared))
    # Identical files are restricted as copies, so the contents only matter where an id has gone.
    if len(own) < len(subject.ids):
        covered.update(picture for picture, _, _ in _holding(db, subject))
    return whole_objects(db, covered) if subject.whole_object else covered


def remembered(db: Database, subject: Subject, group: str) -> Subject:
    """The subject with the contents of all that it covers today, so that no rename frees any of them."""
    subject = _extended(db, subject)
    if subject.page:
        return subject
    if subject.others:
        files = _files_of(db, _covered_by_many(db, subject, pictures_with_ids(db, subject.ids)))
    else:
        files = _files_of(db, _covered(db, subject, group))
    return replace(
        subject, digests=sorted({*subject.digests, *(one.digest for one in files if not one.retired)})
    )


def _covered(db: Database, subject: Subject, group: str) -> set[int]:
    holding = {picture for picture, _, _ in _holding(db, subject)}
    # In a rebuilt store, a picture whose file had changed has another id.
    own = pictures_with_ids(db, [subject.id]) or set(holding)
    other_pages = _pages_of_files(db, subject) if subject.page else set()
    for item_id, picture, _ in _named(db, subject.places):
        if item_id not in subject.spared and picture not in other_pages:
            own.add(picture)
    if subject.shelf_mark:
        own |= _meant_by(db, subject.shelf_mark, group) - pictures_with_ids(db, subject.spared)
    return (whole_objects(db, own) if subject.whole_object else own) | holding


def _pages_of_files(db: Database, subject: Subject) -> set[int]:
    """The pages of the very files that the subject is in. In a changed file, it may have moved to any page."""
    query = "SELECT picture AS number FROM items WHERE digest = ? AND NOT retired"
    return {picture for digest in subject.digests for picture in _numbers(db, query, bytes.fromhex(digest))}


def _meant_by(db: Database, shelf_mark: str, group: str) -> set[int]:
    """As for a row that restricts: also what the name merely could mean, unless a row describes that."""
    marked = with_shelf_mark(db, shelf_mark)
    links = [link for link in match_name(db, shelf_mark, group).links if link.fit >= Fit.POSSIBLE]
    described = _numbers(
        db,
        "SELECT picture AS number FROM json_each(?) JOIN links ON picture = value WHERE fit > ?",
        *listed(link.picture for link in links),
        int(Fit.FOLLOWED),
    )
    certain = marked or {link.picture for link in links if link.fit > Fit.POSSIBLE}
    return certain | ({link.picture for link in links} - described)
