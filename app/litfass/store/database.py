"""SQLite as the store uses it, and its failures as errors that name their cause."""

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import orjson

from litfass.arrays import Rows
from litfass.errors import StoreError

Database: TypeAlias = sqlite3.Connection

_BUSY_SECONDS = 60
_FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_IRREPLACEABLE = ("catalogue", "decisions", "staff")
_RESUMES = "What was indexed so far is safe, and the same command resumes"
_CONSEQUENCES = {
    "decisions": "The decision was NOT recorded: nothing was withheld or released",
    "staff": "Nothing was changed",
}


def locate_store(store: str | os.PathLike[str] | None) -> Path:
    return Path(store or os.environ.get("LITFASS_STORE") or "features").absolute()


def connect(file: Path, mode: Literal["read", "write", "create"]) -> Database:
    """The default rollback journal, unlike WAL, can be read on a full, read-only or network disk."""
    with named_failures(file):
        db = sqlite3.connect(
            f"{file.as_uri()}?mode={'rwc' if mode == 'create' else 'rw'}",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        # Not `mode=ro`: such a reader couldn't roll back what a killed writer left half committed.
        db.execute(f"PRAGMA query_only = {mode == 'read'}")
        # Spilling would lock readers out for the length of a big transaction, not just its commit.
        db.execute("PRAGMA cache_spill = OFF")
    return db


def in_memory() -> Database:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


@contextmanager
def transaction(db: Database, file: Path, begin: str = "BEGIN") -> Iterator[Database]:
    with named_failures(file):
        db.execute(begin)
        with db:
            yield db


@contextmanager
def named_failures(file: Path) -> Iterator[None]:
    """Turn a database's failures into a `StoreError`."""
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_READONLY")):
            cause = "the disk is full" if kind == "SQLITE_FULL" else str(error)
            raise _unwritable(file.parent, cause, _CONSEQUENCES.get(file.stem, _RESUMES)) from error
        if kind.startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_IOERR")):
            raise StoreError(f"{file} can't be opened: {error}") from error
        remedy = (
            "it can't be rebuilt, so restore it from a backup"
            if file.stem in _IRREPLACEABLE
            else "run `litfass verify`"
        )
        raise StoreError(f"{file} is damaged ({error}): {remedy}") from error


@contextmanager
def writing_files(store: Path) -> Iterator[None]:
    """Turn a failure to write the store's files into a `StoreError`."""
    try:
        yield
    except OSError as error:
        raise _unwritable(store, "the disk is full" if error.errno in _FULL_DISK else str(error)) from error


def _unwritable(store: Path, cause: str, consequence: str = _RESUMES) -> StoreError:
    return StoreError(f"the store at {store} can't be written: {cause}. {consequence}")


def is_sound(file: Path) -> bool:
    """Whether every page of a database is in order."""
    try:
        db = connect(file, "read")
    except StoreError:
        return False
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False
    finally:
        db.close()


def to_json(value: Any) -> str:
    return orjson.dumps(value, default=list, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def listed(values: Iterable[Any]) -> tuple[str]:
    """The one parameter of a query that reads its values from `json_each(?)`."""
    return (to_json(list(values)),)


def insert_rows(db: Database, table: str, columns: str, rows: Sequence[Sequence[Any]]) -> None:
    """Insert or replace rows in one statement, which unlike `executemany` leaves Python's lock alone meanwhile."""
    if rows:
        values = ", ".join(f"json_extract(value, '$[{position}]')" for position in range(len(rows[0])))
        db.execute(
            f"INSERT OR REPLACE INTO {table} ({columns}) SELECT {values} FROM json_each(?)", listed(rows)
        )


def number_columns(db: Database, columns: list[str], source: str, parameters: Any = ()) -> Rows:
    """Read whole numbers, of shape (columns, rows). As strings they leave SQLite several times faster."""
    selected = ", ".join(f"group_concat({column})" for column in columns)
    texts = db.execute(f"SELECT {selected} FROM {source}", parameters).fetchone()
    return np.stack([np.fromstring(text or "", np.intp, sep=",") for text in texts])
