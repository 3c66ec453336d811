"""The decisions' own file. It is a log, written in short transactions that no indexer can hold up."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.edits import Edit, Log, PictureName
from litfass.catalogue.levels import Level
from litfass.errors import StoreError
from litfass.store.database import Database, connect, named_failures, transaction, writing_files

DECISIONS_FILE = "decisions.sqlite"


def entry_to_json(entry: Decision | Edit) -> dict[str, Any]:
    if isinstance(entry, Decision):
        return vars(entry) | {"subject": vars(entry.subject), "level": entry.level.label}
    return vars(entry) | {key: list(map(vars, getattr(entry, key))) for key in ("pictures", "apart")}


def _encode(entry: Decision | Edit) -> bytes:
    return orjson.dumps(entry_to_json(entry))


def _decode(text: bytes) -> Decision | Edit:
    stored = orjson.loads(text)
    if "action" in stored:
        return Edit(
            **stored | {key: [PictureName(**one) for one in stored[key]] for key in ("pictures", "apart")}
        )
    return Decision(
        **stored | {"subject": Subject(**stored["subject"]), "level": Level.parse(stored["level"])}
    )


def create_decisions(store: Path) -> None:
    """Make the file if there is none."""
    with writing_files(store):
        store.mkdir(parents=True, exist_ok=True)
    with closing(connect(store / DECISIONS_FILE, "create")) as db, named_failures(store / DECISIONS_FILE):
        db.execute(
            "CREATE TABLE IF NOT EXISTS decisions (key TEXT PRIMARY KEY, made TEXT NOT NULL, decision BLOB NOT NULL)"
        )


def _lost(store: Path, how: str) -> StoreError:
    return StoreError(
        f"{store / DECISIONS_FILE} is {how}, so nobody knows what was withheld. Restore it from a backup, "
        "or move it away and run `litfass decisions --import FILE` or `litfass decisions --start-empty`"
    )


def open_decisions(store: Path, *, writable: bool = False) -> Database:
    if not (store / DECISIONS_FILE).exists():
        raise _lost(store, "missing")
    return connect(store / DECISIONS_FILE, "write" if writable else "read")


class LogReader:
    """It decodes only the entries that have changed since it last read."""

    def __init__(self, db: Database, store: Path) -> None:
        self._db = db
        self._store = store
        self._entries: dict[bytes, Decision | Edit] = {}

    def read(self) -> Log:
        """All entries that were ever made."""
        try:
            with named_failures(self._store / DECISIONS_FILE):
                found = self._db.execute("SELECT made, rowid, decision FROM decisions").fetchall()
            self._entries = {text: self._entries.get(text) or _decode(text) for *_, text in sorted(found)}
        except (StoreError, ValueError, TypeError, KeyError) as error:
            raise _lost(self._store, f"unreadable ({error.__cause__ or error})") from error
        entries = self._entries.values()
        return Log(
            [one for one in entries if isinstance(one, Decision)],
            [one for one in entries if isinstance(one, Edit)],
        )


def load_log(store: Path) -> Log:
    with closing(open_decisions(store)) as db:
        return LogReader(db, store).read()


def add_decisions(store: Path, entries: Iterable[Decision | Edit]) -> int:
    """Returns how many of them were new."""
    rows = [(one.key, one.when, _encode(one)) for one in entries]
    with (
        closing(open_decisions(store, writable=True)) as db,
        transaction(db, store / DECISIONS_FILE, "BEGIN IMMEDIATE"),
    ):
        return db.executemany(
            "INSERT OR IGNORE INTO decisions (key, made, decision) VALUES (?, ?, ?)", rows
        ).rowcount


def update_decisions(store: Path, decisions: Iterable[Decision | Edit]) -> None:
    """Store what has since been learnt about these decisions."""
    if rows := [(_encode(one), one.key) for one in decisions]:
        with (
            closing(open_decisions(store, writable=True)) as db,
            transaction(db, store / DECISIONS_FILE, "BEGIN IMMEDIATE"),
        ):
            db.executemany("UPDATE decisions SET decision = ? WHERE key = ?", rows)
