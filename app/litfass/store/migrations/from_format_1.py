"""Format 1 had one item a file, and merged all tables' rows into the items' descriptions."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from litfass.catalogue.addresses import public_address, public_text
from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.edits import Log
from litfass.catalogue.fields import ALWAYS_PUBLIC, LETTERING, Fields, is_withholding
from litfass.catalogue.levels import Level
from litfass.catalogue.names import FileName, Fit, printable
from litfass.catalogue.policy import Policy, Rule
from litfass.catalogue.records import Kind, Origin, State, Statement
from litfass.recipe import Recipe
from litfass.store import state, subjects
from litfass.store.change import UNJOINED, Change
from litfass.store.database import Database
from litfass.store.decisions import add_decisions, create_decisions
from litfass.store.files import UNCOUNTED
from litfass.store.names import ComingFiles
from litfass.store.records import Entry
from litfass.store.schema import create_tables
from litfass.store.state import Configuration, IndexPart, MatrixRecord

_RENAMED = ("sources", "items", "matrices", "copies")
_DROPPED_INDEXES = ("items_by_id", "items_by_digest", "retired_items")
_DOUBTS = "Doubts"  # The key under which a description kept the ambiguous rows that might mean its item.
_TIFF = ("tif", "tiff", "ptif", "ptiff", "btf", "tf8", "svs")
_BEFORE_THE_UPGRADE = "1970-01-01T00:00:00.000000+00:00"  # Format 1 didn't keep when, or who.


def migrate_format_1(store: Path, db: Database) -> None:
    old = {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM state")}
    hidden = db.execute(
        "SELECT id FROM cards JOIN items USING (row) WHERE withheld AND NOT retired"
    ).fetchall()
    _replace_tables(db)
    _copy_items(db)
    _copy_derivations(db, old)
    configuration, withheld_ids = _configuration(db, old)
    state.write_value(db, "rows", old.get("rows", 0))
    # A server of the earlier release must notice the change, and fail rather than show what it has cached.
    state.write_value(db, "generation", -1)
    state.write_configuration(db, configuration)
    state.write_commit(db, old.get("generation", 0) + 1)

    change = Change(db, state.read_state(db), ComingFiles(), look_alike=lambda *_: False)
    change.items.name_all()
    _copy_descriptions(db, change, old, configuration.policy)
    change.put_progress(UNJOINED, 0)
    change.derive_all()
    decisions = [_withholding(db, item_id) for item_id in withheld_ids]
    _, access = change.outcome(Log(decisions, []))
    # Whatever else the earlier rules hid stays hidden, even where today's would read a cell otherwise.
    freed = [
        one
        for (one,) in hidden
        if np.any(access.levels[list(subjects.pictures_with_ids(db, [one]))] < Level.STAFF)
    ]
    create_decisions(store)
    add_decisions(store, decisions + [_withholding(db, item_id) for item_id in freed])
    state.write_commit(db, change.generation)
    for table in (*(f"old_{name}" for name in _RENAMED), "descriptions", "waiting_entries"):
        db.execute(f"DROP TABLE {table}")


def _replace_tables(db: Database) -> None:
    for table in _RENAMED:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for index in _DROPPED_INDEXES:
        db.execute(f"DROP INDEX {index}")
    for table in ("cards", "words"):
        db.execute(f"DROP TABLE {table}")
    db.execute("DELETE FROM state")
    create_tables(db)


def _copy_items(db: Database) -> None:
    db.execute("INSERT INTO sources (source, location) SELECT source, location FROM old_sources")
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'sources'")
    db.execute(
        "INSERT INTO sqlite_sequence (name, seq) SELECT 'sources', coalesce(max(seq), 0) FROM sqlite_sequence"
    )
    harvested = {
        item_id for (item_id,) in db.execute("SELECT id FROM descriptions WHERE harvested IS NOT NULL")
    }
    locations = {
        number: os.fsdecode(place) for number, place in db.execute("SELECT source, location FROM sources")
    }
    pictures: dict[str, int] = {}
    twins: dict[bytes, int] = {}

    def converted() -> Iterator[tuple[Any, ...]]:
        columns = "row, id, path, digest, source, size, mtime_ns, width, height, retired, generation"
        for row, item_id, path, digest, source, *rest in db.execute(
            f"SELECT {columns} FROM old_items ORDER BY row"
        ).fetchall():
            if item_id in harvested:
                path = os.fsencode(public_address(os.fsdecode(path), locations.get(source, "")))
            if digest == b"lost":  # A repair had overwritten it.
                digest += b"%d" % row
            pages = (
                UNCOUNTED
                if FileName.of(printable(path)).extension in _TIFF and item_id not in harvested
                else 1
            )
            twin = twins.setdefault(digest, row)
            yield (
                row,
                item_id,
                pictures.setdefault(item_id, row),
                None if twin == row else twin,
                pages,
                path,
                digest,
                source,
                *rest,
            )

    db.executemany(
        "INSERT INTO items (serial, row, page, id, picture, twin, pages, path, digest, source, size, version, width, "
        "height, retired, generation) VALUES (?1, ?1, 0, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)",
        converted(),
    )


def _copy_derivations(db: Database, old: dict[str, Any]) -> None:
    query = "SELECT fingerprint, name, recipe, dtype, length, rows FROM old_matrices ORDER BY position, rowid"
    for fingerprint, name, recipe, dtype, length, rows in db.execute(query).fetchall():
        state.write_matrix(
            db, MatrixRecord.new(fingerprint, name, Recipe.from_json(json.loads(recipe)), dtype, length)
        )
        state.write_progress(db, fingerprint, rows)
        parts = [IndexPart(**part) for part in old.get("indexes", {}).get(fingerprint, [])]
        state.write_parts(db, fingerprint, 0, parts)
    db.execute("INSERT INTO copies (serial, other) SELECT row, other FROM old_copies")
    state.write_progress(db, "duplicates", old.get("copies_checked"))
    state.write_progress(db, "lettering", old.get("lettering_read"))


def _configuration(db: Database, old: dict[str, Any]) -> tuple[Configuration, list[str]]:
    """Also the ids that rules withheld, which are decisions now."""
    publication = old.get("publication", {})
    rules, ids = [], []
    for column, value in publication.get("withhold", []):
        means_column = "id" in old.get("columns", []) and not subjects.pictures_with_ids(db, [value])
        if column == "id" and not means_column:
            ids.append(value)
        else:
            rules.append(Rule(column, value, Level.STAFF))
    policy = Policy(tuple(publication.get("public", [])), tuple(publication.get("facets", [])), tuple(rules))
    choices = {key: old[key] for key in ("identify", "ocr", "rate", "language") if key in old}
    return Configuration(**choices, duplicates="copies_checked" in old, policy=policy), ids


def _withholding(db: Database, item_id: str) -> Decision:
    """Its key is fixed, so that a migration that is run again after a kill adds nothing."""
    pictures = subjects.pictures_with_ids(db, [item_id])
    subject = subjects.subject_of(db, pictures) if pictures else Subject(item_id)
    reason = "withheld before the store was migrated"
    key = f"format-1 {item_id}"
    return Decision(subject, Level.STAFF, reason=reason, who="", when=_BEFORE_THE_UPGRADE, key=key, batch=key)


def _copy_descriptions(db: Database, change: Change, old: dict[str, Any], policy: Policy) -> None:
    # With `max`, the other columns come from each id's last item.
    found = db.execute(
        "SELECT picture, source, path, harvested, own, max(serial) FROM descriptions JOIN items USING (id) GROUP BY id"
    ).fetchall()
    merged: list[tuple[Statement, dict[int, Fit]]] = []
    doubts: dict[str, dict[int, Fit]] = defaultdict(dict)
    harvests: dict[int, dict[int, tuple[str, Fields]]] = defaultdict(dict)
    lettering: dict[int, str] = {}
    for picture, source, path, harvested, own, _ in sorted(found):
        fields: Fields = json.loads(own or "{}")
        for row in json.loads(fields.pop(_DOUBTS, "[]")):
            doubts[json.dumps(row)][picture] = Fit.AMBIGUOUS
        if LETTERING in fields:
            lettering[picture] = fields.pop(LETTERING)
        if fields:
            merged.append((Statement([printable(path)], fields, []), {picture: Fit.FOLLOWED}))
        if harvested:
            harvests[source][picture] = printable(path), json.loads(harvested)

    for source, canvases in harvests.items():
        _copy_harvest(db, change, source, canvases)
    if lettering:
        change.put_lettering(lettering)
    merged += [(Statement([], json.loads(row), []), fits) for row, fits in doubts.items()]
    if old.get("tables"):
        origin = Origin(
            0, Kind.MERGED, "a table before the migration", headers=dict.fromkeys(old.get("columns", []), "")
        )
        change.add_records(change.import_records(origin, [], is_whole=False), merged, State.ABSENT)
    deciding = {key for statement, _ in merged for key in statement.fields if policy.decides_access(key)}
    _copy_tables(db, change, old, deciding)


def _copy_harvest(db: Database, change: Change, source: int, canvases: dict[int, tuple[str, Fields]]) -> None:
    """Canvases of one manifest are one object, unless their creators, dates or shelf marks differ."""
    known = db.execute("SELECT location FROM sources WHERE source = ?", (source,)).fetchall()
    location = os.fsdecode(known[0][0]) if known else "a source that has been forgotten"

    def part_of(fields: Fields) -> str:
        manifest = public_text(fields.get("manifest", ""), location)
        return "\n".join([manifest, *(fields.get(key, "") for key in ("creator", "date", "identifier"))])

    sizes = Counter(part_of(fields) for _, fields in canvases.values())
    linked = []
    for position, (picture, (path, fields)) in enumerate(canvases.items(), 1):
        whole = part_of(fields) if sizes[part_of(fields)] > 1 else ""
        kept = {key: public_text(value, location) for key, value in fields.items()}
        kept.pop("manifest", None)
        linked.append((Statement([path], kept, [], whole, position), {picture: Fit.FOLLOWED}))
    keys = dict.fromkeys((key for statement, _ in linked for key in statement.fields), "")
    apart = [key for key in keys if key not in ALWAYS_PUBLIC and not is_withholding(key)]
    harvest = Origin(0, Kind.HARVEST, location, headers=keys, apart=apart)
    origin = change.import_records(harvest, [], is_whole=False)
    change.add_records(origin, linked, State.PRESENT)


def _copy_tables(db: Database, change: Change, old: dict[str, Any], deciding: set[str]) -> None:
    """Only the rows that were waiting for a picture are known to be a certain table's."""
    tables = old.get("tables", {})
    for location, known in tables.items():
        entries = []
        query = "SELECT path, entry FROM waiting_entries WHERE origin = ?"
        for path, text in db.execute(query, (os.fsencode(location),)).fetchall():
            line, name, fields = json.loads(text) if path is None else (0, printable(path), json.loads(text))
            rows = [fields, *json.loads(fields.pop(_DOUBTS, "") or "[]")]
            entries += [Entry(name, line, Statement([name], row, [])) for row in rows if row]
        # A column that the only table lacks from now on has vanished from it.
        headers = dict.fromkeys(deciding if len(tables) == 1 else (), "")
        origin = Origin(
            0, Kind.TABLE, location, known["mapping"], known["encoding"], known["stamp"], headers, unread=True
        )
        change.import_records(origin, entries, is_whole=False, is_news=False)
