"""What a store remembers apart from its items and records, as of one commit."""

import json
import os
import secrets
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from litfass.catalogue.addresses import public_address
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.catalogue.policy import Policy, Rule
from litfass.recipe import Recipe
from litfass.stages import CROP, Stages
from litfass.store.database import Database

_REMEMBERED_COMMITS = 1000


@dataclass(frozen=True)
class Configuration:
    """The keeper's choices that hold from one run to the next."""

    identify: bool = True
    ocr: bool = False
    duplicates: bool = False
    rate: float = 5.0
    language: str = "en"
    default_descriptor: str = ""  # Empty: the best that the store holds.
    stages: Stages = field(default_factory=Stages)
    policy: Policy = field(default_factory=Policy)

    @property
    def crop(self) -> bool:
        return CROP not in self.stages.skipped

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        def rules(key: str) -> tuple[Rule, ...]:
            return tuple(Rule(column, value, Level(level)) for column, value, level in policy[key])

        policy = stored.pop("policy")
        if "stages" in stored:
            stored["stages"] = Stages.from_json(stored["stages"])
        columns = tuple(policy["public"]), tuple(policy["facets"])
        return cls(**stored, policy=Policy(*columns, rules("rules"), rules("clearances"), policy["group"]))


@dataclass(frozen=True)
class SourceRecord:
    number: int
    location: str
    includes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()

    @property
    def shown_location(self) -> str:
        """Without the keys that an address may hold."""
        location = printable(os.fsencode(self.location))
        return public_address(location, location) if "://" in location else location


class IndexPart(NamedTuple):
    """An immutable folder that indexes the rows from `start` up to `stop` of a matrix."""

    folder: str
    start: int
    stop: int


@dataclass(frozen=True)
class MatrixRecord:
    """A matrix with a row for each item. It is searchable once `rows` has caught up with them."""

    fingerprint: str
    name: str
    recipe: Recipe
    dtype: str
    length: int
    file: str
    rows: int = 0
    parts: tuple[IndexPart, ...] = ()

    @classmethod
    def new(cls, fingerprint: str, name: str, recipe: Recipe, dtype: str, length: int) -> Self:
        return cls(fingerprint, name, recipe, dtype, length, matrix_file(name, fingerprint))

    @property
    def row_bytes(self) -> int:
        return self.length * np.dtype(self.dtype).itemsize

    @property
    def indexed_rows(self) -> int:
        return self.parts[-1].stop if self.parts else 0

    @property
    def staleness(self) -> str:
        """The progress table has, under this name, the first row that has changed since it was indexed."""
        return f"{self.fingerprint} stale"

    @property
    def model_folder(self) -> str:
        """Where a network's ONNX model, or a map's landmarks, are kept."""
        return f"models/{self.fingerprint}"


def matrix_file(name: str, fingerprint: str, suffix: str = "") -> str:
    stem = "".join(letter if letter.isalnum() else "-" for letter in name)[:60]
    return f"matrices/{stem}{suffix}.{fingerprint}.npy"


class Commit(NamedTuple):
    """The token tells a commit from one of the same number in a store that was restored or rebuilt."""

    generation: int = 0
    token: str = ""


class Backlog(NamedTuple):
    """The files of a source that a run has found, and how many of them it has yet to add."""

    found: int
    left: int


@dataclass(frozen=True)
class State:
    commit: Commit
    rows: int
    serials: int  # How many items there have ever been.
    configuration: Configuration
    sources: dict[int, SourceRecord]
    matrices: list[MatrixRecord]  # The oldest comes first, and a successor after its namesake.
    progress: dict[str, int]  # Derivation -> how many rows it has done.
    backlogs: dict[int, Backlog]  # By source.

    def newest(self, name: str) -> MatrixRecord | None:
        return next((record for record in reversed(self.matrices) if record.name == name), None)


def read_state(db: Database) -> State:
    stored = {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM state")}
    progress = dict(db.execute("SELECT derivation, rows FROM progress"))
    sources = db.execute("SELECT source, location, includes, excludes FROM sources ORDER BY source")
    return State(
        commit=last_commit(db),
        rows=stored.get("rows", 0),
        serials=db.execute("SELECT coalesce(max(serial) + 1, 0) FROM items").fetchone()[0],
        configuration=(
            Configuration.from_json(stored["configuration"]) if "configuration" in stored else Configuration()
        ),
        sources={
            number: SourceRecord(number, os.fsdecode(location), *(tuple(json.loads(one)) for one in globs))
            for number, location, *globs in sources
        },
        matrices=_read_matrices(db, progress),
        progress=progress,
        backlogs={source: Backlog(*counts) for source, *counts in stored.get("backlogs", ())},
    )


def _read_matrices(db: Database, progress: dict[str, int]) -> list[MatrixRecord]:
    parts = db.execute("SELECT fingerprint, folder, start, stop FROM index_parts ORDER BY start").fetchall()
    found = db.execute(
        "SELECT fingerprint, name, recipe, dtype, length, file FROM matrices ORDER BY position, rowid"
    )
    return [
        MatrixRecord(
            fingerprint,
            name,
            Recipe.from_json(json.loads(recipe)),
            dtype,
            length,
            file,
            rows=progress.get(fingerprint, 0),
            parts=tuple(IndexPart(*part) for owner, *part in parts if owner == fingerprint),
        )
        for fingerprint, name, recipe, dtype, length, file in found
    ]


def last_commit(db: Database) -> Commit:
    found = db.execute("SELECT generation, token FROM commits ORDER BY generation DESC LIMIT 1").fetchall()
    return Commit(*found[0]) if found else Commit()


def descends_from(db: Database, commit: Commit) -> bool:
    return bool(db.execute("SELECT 1 FROM commits WHERE generation = ? AND token = ?", commit).fetchall())


def write_commit(db: Database, generation: int) -> None:
    db.execute("INSERT INTO commits (generation, token) VALUES (?, ?)", (generation, secrets.token_hex(8)))
    db.execute("DELETE FROM commits WHERE generation < ?", (generation - _REMEMBERED_COMMITS,))


def write_value(db: Database, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO state (key, value) VALUES (?, ?)", (key, json.dumps(value)))


def write_configuration(db: Database, configuration: Configuration) -> None:
    write_value(db, "configuration", asdict(configuration))


def write_backlogs(db: Database, backlogs: dict[int, Backlog]) -> None:
    write_value(db, "backlogs", [(source, *backlog) for source, backlog in backlogs.items()])


def write_progress(db: Database, derivation: str, rows: int | None) -> None:
    """None forgets the derivation."""
    if rows is None:
        db.execute("DELETE FROM progress WHERE derivation = ?", (derivation,))
    else:
        db.execute("INSERT OR REPLACE INTO progress (derivation, rows) VALUES (?, ?)", (derivation, rows))


def write_source(db: Database, source: SourceRecord) -> None:
    db.execute(
        "INSERT OR REPLACE INTO sources (source, location, includes, excludes) VALUES (?, ?, ?, ?)",
        (
            source.number,
            os.fsencode(source.location),
            json.dumps(source.includes),
            json.dumps(source.excludes),
        ),
    )


def next_source_number(db: Database) -> int:
    """A forgotten source's number isn't used again: its retired items still have it."""
    return int(
        db.execute("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'sources'").fetchone()[
            0
        ]
    )


def write_matrix(db: Database, record: MatrixRecord) -> None:
    """A matrix that will replace another of its name also takes over its place in the order."""
    db.execute(
        "INSERT INTO matrices (fingerprint, name, recipe, dtype, length, file, position) SELECT ?1, ?2, ?3, ?4, ?5, ?6, "
        "coalesce((SELECT position FROM matrices WHERE name = ?2), (SELECT max(position) + 1 FROM matrices), 0)",
        (
            record.fingerprint,
            record.name,
            json.dumps(record.recipe.to_json()),
            record.dtype,
            record.length,
            record.file,
        ),
    )


def delete_matrix(db: Database, record: MatrixRecord) -> None:
    for table in ("matrices", "checksums", "index_parts"):
        db.execute(f"DELETE FROM {table} WHERE fingerprint = ?", (record.fingerprint,))
    write_progress(db, record.fingerprint, None)
    write_progress(db, record.staleness, None)


def write_parts(db: Database, fingerprint: str, start: int, parts: list[IndexPart]) -> None:
    """Replace the parts of a matrix's index that reach past the row `start`."""
    db.execute("DELETE FROM index_parts WHERE fingerprint = ? AND stop > ?", (fingerprint, start))
    db.executemany(
        "INSERT INTO index_parts (fingerprint, folder, start, stop) VALUES (?, ?, ?, ?)",
        [(fingerprint, *part) for part in parts],
    )


def write_checksum(db: Database, fingerprint: str, stop: int, checksum: bytes) -> None:
    """Commit a batch of rows that has been appended to a matrix."""
    db.execute(
        "INSERT INTO checksums (fingerprint, stop, checksum) VALUES (?, ?, ?)", (fingerprint, stop, checksum)
    )
    write_progress(db, fingerprint, stop)
