"""The catalogue's origins and their records, each kept whole whether or not it finds a picture."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import zip_longest
from typing import NamedTuple, cast

import orjson

from litfass.catalogue.names import Fit, printable
from litfass.catalogue.records import Kind, Origin, Record, State, Statement, contradict, revised
from litfass.store.database import Database, listed

_STATES = list(State)


class Entry(NamedTuple):
    """A record as its origin gives it now. `name` identifies it from one import to the next."""

    name: str
    line: int
    statement: Statement


def read_origins(db: Database) -> dict[int, Origin]:
    origins = {}
    for number, text in db.execute("SELECT origin, description FROM origins ORDER BY origin"):
        description = json.loads(text)
        origins[number] = Origin(**description | {"number": number, "kind": Kind(description["kind"])})
    return origins


def write_origin(db: Database, origin: Origin) -> int:
    """An origin numbered 0 is new. Returns its number."""
    written = db.execute(
        "INSERT OR REPLACE INTO origins (origin, description) VALUES (?, ?)",
        (origin.number or None, json.dumps(asdict(origin))),
    )
    return written.lastrowid or origin.number


def delete_origin(db: Database, number: int) -> list[int]:
    """Returns the pictures that its records were linked to."""
    own = "record IN (SELECT record FROM records WHERE origin = ?)"
    pictures = [picture for (picture,) in db.execute(f"SELECT picture FROM links WHERE {own}", (number,))]
    for table in ("links", "sought", "records"):
        db.execute(f"DELETE FROM {table} WHERE {own}", (number,))
    db.execute("DELETE FROM origins WHERE origin = ?", (number,))
    return pictures


def encode(statement: Statement) -> bytes:
    return orjson.dumps(tuple(statement))


def decode(stored: bytes) -> Statement:
    return Statement._make(orjson.loads(stored))


def read_records(db: Database, numbers: Iterable[int], origins: Mapping[int, Origin]) -> dict[int, Record]:
    found = db.execute(
        "SELECT record, origin, revision, state, statement FROM json_each(?) JOIN records ON record = value",
        listed(numbers),
    )
    return {
        number: Record(number, origins[origin], revision, _STATES[state], decode(statement))
        for number, origin, revision, state, statement in found
    }


def statements(db: Database, origin: int) -> Iterator[Statement]:
    found = db.execute("SELECT statement FROM records WHERE origin = ?", (origin,))
    return (decode(stored) for (stored,) in found)


def statement_named(db: Database, origin: int, name: str) -> Statement | None:
    found = db.execute(
        "SELECT statement FROM records WHERE origin = ? AND name = ?", (origin, name)
    ).fetchall()
    return decode(found[-1][0]) if found else None


def insert_records(db: Database, origin: int, entries: Iterable[Entry], revision: int, state: State) -> range:
    """Returns the new records' numbers."""
    (first,) = db.execute("SELECT coalesce(max(record), 0) + 1 FROM records").fetchone()
    inserted = db.executemany(
        "INSERT INTO records (record, origin, name, line, revision, state, statement) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (number, origin, name, line, revision, int(state), encode(statement))
            for number, (name, line, statement) in enumerate(entries, first)
        ),
    )
    return range(first, first + max(0, inserted.rowcount))


class _Stored(NamedTuple):
    number: int
    line: int
    state: int
    statement: bytes


def import_entries(
    db: Database, origin: Origin, entries: Iterable[Entry], revision: int, *, is_whole: bool
) -> list[int]:
    """Bring an origin's records in line with what it says now. Returns those that changed.

    A record that it no longer has stays, as absent. Unless it `is_whole`, none counts as missed.
    """
    stored: dict[str, list[_Stored]] = defaultdict(list)
    query = "SELECT name, record, line, state, statement FROM records WHERE origin = ?"
    for name, *values in db.execute(query, (origin.number,)):
        stored[name].append(_Stored._make(values))
    new: list[Entry] = []
    again: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.name in stored:
            again[entry.name].append(entry)
        else:
            new.append(entry)

    rewritten, moved, missed = [], [], []
    for name, olds in stored.items():
        for old, given in zip_longest(olds, again.get(name, ())):
            if old is None:
                new.append(given)
            elif given is None:
                if is_whole and old.state == State.PRESENT:
                    missed.append((old, name in again))
            else:
                statement = encode(revised(decode(old.statement), given.statement, origin))
                if statement != old.statement or old.state != State.PRESENT:
                    rewritten.append((statement, given.line, revision, old.number))
                elif given.line != old.line:
                    moved.append((given.line, old.number))
    left_behind = _leave_behind(db, [number for *_, number in rewritten])
    db.executemany(
        "UPDATE records SET statement = ?, line = ?, revision = ?, state = 0 WHERE record = ?", rewritten
    )
    db.executemany("UPDATE records SET line = ? WHERE record = ?", moved)
    changed = [number for *_, number in rewritten] + left_behind + _mark_missed(db, missed)
    return [*changed, *insert_records(db, origin.number, new, revision, State.PRESENT)]


def _leave_behind(db: Database, numbers: list[int]) -> list[int]:
    """Before rows change, copy them for the pictures that lost their names to other files.

    What such a row says from now on is about the new file. Returns the copies.
    """
    found = db.execute(
        "SELECT DISTINCT record FROM json_each(?) JOIN links ON record = value WHERE fit = ?",
        (*listed(numbers), int(Fit.FORMER)),
    )
    copies = []
    for (number,) in found.fetchall():
        copy = db.execute(
            "INSERT INTO records (origin, name, line, revision, state, restricts, sound, statement) "
            "SELECT origin, '', line, revision, ?, restricts, sound, statement FROM records WHERE record = ?",
            (int(State.REPLACED), number),
        )
        copies.append(cast(int, copy.lastrowid))
        db.execute(
            "UPDATE links SET record = ? WHERE record = ? AND fit = ?", (copies[-1], number, int(Fit.FORMER))
        )
    return copies


def _mark_missed(db: Database, missed: list[tuple[_Stored, bool]]) -> list[int]:
    """A second row for one name is answered by the row that remains, however old that is."""
    db.executemany(
        "UPDATE records SET state = ?1, revision = CASE WHEN ?2 THEN -1 ELSE revision END WHERE record = ?3",
        [(int(State.ABSENT), was_second, old.number) for old, was_second in missed],
    )
    return [old.number for old, _ in missed]


class Matched(NamedTuple):
    described: int
    problems: list[tuple[int, str]]  # Each with its line.


def how_matched(db: Database, origin: int) -> Matched:
    """How many pictures a table's rows describe, and which rows describe none."""
    problems = db.execute(
        "SELECT line, problem FROM records WHERE origin = ? AND state = 0 AND problem != ''", (origin,)
    ).fetchall()
    certain = f"FROM records JOIN links USING (record) WHERE origin = ? AND state = 0 AND sound AND fit > {Fit.FOLLOWED:d}"
    described, claims = db.execute(
        f"SELECT count(DISTINCT picture), count(*) {certain}", (origin,)
    ).fetchone()
    contested = (
        f"SELECT picture, json_group_array(record) {certain} GROUP BY picture, fit HAVING count(*) > 1"
    )
    for picture, numbers in db.execute(contested, (origin,)).fetchall() if claims > described else ():
        query = "SELECT line, statement FROM json_each(?) JOIN records ON record = value"
        rows = [(line, decode(statement)) for line, statement in db.execute(query, (numbers,))]
        if any(contradict(rows[0][1], statement) for _, statement in rows):
            latest = "SELECT path FROM items WHERE picture = ? ORDER BY serial DESC"
            path = printable(db.execute(latest, (picture,)).fetchall()[0][0])
            problems += [(line, f"{len(rows)} different rows describe {path}") for line, _ in rows]
            described -= 1
    return Matched(described, problems)
