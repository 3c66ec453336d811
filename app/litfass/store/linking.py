"""Keep the links between records and pictures true, at a cost that follows what changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from litfass.catalogue.matching import Matching, match_record, shelf_mark_key
from litfass.catalogue.names import Fit, lookups
from litfass.catalogue.policy import Policy
from litfass.catalogue.records import Kind, Link, Origin, Record, State
from litfass.store.database import Database, listed
from litfass.store.names import HARVESTED, ComingFiles, StoredNames, records_seeking
from litfass.store.records import read_records

_FITS = list(Fit)
_SEEK = "INSERT OR IGNORE INTO sought (key, record) VALUES (?, ?)"


def relink(
    db: Database,
    numbers: Sequence[int],
    changed: set[int],
    origins: Mapping[int, Origin],
    policy: Policy,
    coming: ComingFiles,
) -> set[int]:
    """Match these records again. Returns the pictures whose links, or whose `changed` records, differ."""
    records = read_records(db, numbers, origins).values()
    previous = _links_of(db, numbers)
    restricting = restricting_among(db, previous)
    index = StoredNames(db, policy.group, coming)
    named = (record for record in records if record.origin.kind != Kind.MERGED)
    index.prefetch(next(lookups(name)).key for record in named for name in record.statement.names)

    affected: set[int] = set()
    ambiguous: dict[tuple[str, ...], Matching] = {}
    added, dropped, sought, verdicts = [], [], [], []
    for record in records:
        number = record.number
        restricts = bool(policy.restrictions(record.statement))
        old = previous.get(number, ())
        names = tuple(record.statement.names)
        # Thousands of rows may say scan0001.jpg, and as many folders hold one.
        is_plain = not (restricts or old) and record.origin.kind == Kind.TABLE and not record.state
        matching = (is_plain and ambiguous.get(names)) or match_record(
            record, restricts, old, index, restricted_before=number in restricting
        )
        links, keys, problem = matching
        if is_plain and problem:
            ambiguous[names] = matching
        differing = set(links).symmetric_difference(old) if old else links
        affected.update(link.picture for link in differing)
        if number in changed:
            affected.update(link.picture for link in links)
        dropped += [(number, link.picture) for link in old if link in differing]
        added += [(number, *link) for link in links if not old or link in differing]
        sought += [(key, number) for key in keys]
        verdicts.append((restricts, not record.statement.unknown, problem, number))
    db.executemany("DELETE FROM links WHERE record = ? AND picture = ?", dropped)
    insert_links(db, added)
    db.executemany(_SEEK, sought)
    db.executemany(
        "UPDATE records SET restricts = ?1, sound = ?2, problem = ?3 "
        "WHERE record = ?4 AND (restricts, sound, problem) != (?1, ?2, ?3)",
        verdicts,
    )
    return affected | _relink_by_shelf_mark(db, records, origins, policy, coming)


def _relink_by_shelf_mark(
    db: Database,
    records: Iterable[Record],
    origins: Mapping[int, Origin],
    policy: Policy,
    coming: ComingFiles,
) -> set[int]:
    """A canvas's name is an address, so a row that restricts a shelf mark finds it through its manifest."""
    harvested = (record for record in records if record.origin.kind == Kind.HARVEST)
    marks = {record.number: key for record in harvested if (key := shelf_mark_key(record))}
    if not marks:
        return set()
    db.executemany(_SEEK, [(HARVESTED + key, number) for number, key in marks.items()])
    seeking = read_records(db, restricting_among(db, records_seeking(db, set(marks.values()))), origins)
    rows = [number for number, record in seeking.items() if record.origin.kind == Kind.TABLE]
    return relink(db, rows, set(), origins, policy, coming)


def restricting_among(db: Database, records: Iterable[int]) -> set[int]:
    query = "SELECT record FROM json_each(?) JOIN records ON record = value WHERE restricts"
    return {record for (record,) in db.execute(query, listed(records))}


def insert_links(db: Database, links: Iterable[tuple[int, int, Fit, bool]]) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO links (record, picture, fit, shared) VALUES (?, ?, ?, ?)",
        ((record, picture, int(fit), int(shared)) for record, picture, fit, shared in links),
    )


def _links_of(db: Database, numbers: Sequence[int]) -> dict[int, list[Link]]:
    links = defaultdict(list)
    found = db.execute(
        "SELECT record, picture, fit, shared FROM json_each(?) JOIN links ON record = value", listed(numbers)
    )
    for record, picture, fit, shared in found:
        links[record].append(Link(picture, _FITS[fit], bool(shared)))
    return links


def copy_links(db: Database, picture: int, to: int) -> set[int]:
    """Link another picture to this one's records too, and return them."""
    db.execute(
        "INSERT OR IGNORE INTO links (record, picture, fit, shared) "
        "SELECT record, ?, fit, shared FROM links WHERE picture = ?",
        (to, picture),
    )
    return {record for (record,) in db.execute("SELECT record FROM links WHERE picture = ?", (picture,))}


def replace_corrected(db: Database, stale_origin: int, origin: int) -> list[int]:
    """Mark the absent, restricting records whose place a later row of `origin` has taken, and return them.

    Such a record stops covering the other pictures that its name could mean.
    """
    found = db.execute(
        "SELECT stale.record, link.fit, later.restricts, link.picture "
        "FROM records AS stale JOIN links AS link USING (record) "
        "LEFT JOIN links AS own ON own.picture = link.picture AND own.fit > :followed "
        "LEFT JOIN records AS later ON later.record = own.record AND later.origin = :origin "
        "AND later.state = 0 AND later.sound AND later.revision > stale.revision "
        "WHERE stale.origin = :stale AND stale.state = :absent AND stale.restricts ORDER BY stale.record",
        {"origin": origin, "stale": stale_origin, "followed": int(Fit.FOLLOWED), "absent": int(State.ABSENT)},
    ).fetchall()
    replaced = []
    for number, group in groupby(found, lambda values: values[0]):
        links = list(group)
        described = {picture for _, fit, _, picture in links if fit >= Fit.FOLLOWED}
        answers = {picture: restricts for _, _, restricts, picture in links if restricts is not None}
        # An ambiguous row has been corrected if its restriction now stands on one of its pictures.
        if described <= answers.keys() and (described or any(answers.values())):
            replaced.append(number)
    db.executemany(
        "UPDATE records SET state = ? WHERE record = ?", [(int(State.REPLACED), one) for one in replaced]
    )
    return replaced
