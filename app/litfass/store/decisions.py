"""The decisions' own file. It is a log, written in short transactions that no indexer can hold up."""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.levels import Level
from litfass.errors import StoreError
from litfass.store.database import Database, connect, named_failures, transaction, writing_files

DECISIONS_FILE = "decisions.sqlite"


def decision_to_json(decision: Decision) -> dict[str, Any]:
    return asdict(decision) | {"level": decision.level.label}


def _from_json(stored: Mapping[str, Any]) -> Decision:
    parsed = {"subject": Subject(**stored["subject"]), "level": Level.parse(stored["level"])}
    return Decision(**{**stored, **parsed})


def create_decisions(store: Path) -> None:
    """Make the file if there is none."""
    with writing_files(store):
        store.mkdir(parents=True, exist_ok=True)
    with closing(connect(store / DECISIONS_FILE, "create")) as db, named_failures(store / DECISIONS_FILE):
        db.execute(
            "CREATE TABLE IF NOT EXISTS decisions (key TEXT PRIMARY KEY, made TEXT NOT NULL, decision TEXT NOT NULL)"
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


def read_decisions(db: Database, store: Path) -> list[Decision]:
    """All that were ever made, the oldest first."""
    try:
        with named_failures(store / DECISIONS_FILE):
            found = db.execute("SELECT decision FROM decisions ORDER BY made, rowid").fetchall()
        return [_from_json(json.loads(text)) for (text,) in found]
    except (StoreError, ValueError, TypeError, KeyError) as error:
        raise _lost(store, f"unreadable ({error.__cause__ or error})") from error


def load_decisions(store: Path) -> list[Decision]:
    with closing(open_decisions(store)) as db:
        return read_decisions(db, store)


def add_decisions(store: Path, decisions: Iterable[Decision]) -> int:
    """Returns how many of them were new."""
    rows = [(one.key, one.when, json.dumps(decision_to_json(one))) for one in decisions]
    with (
        closing(open_decisions(store, writable=True)) as db,
        transaction(db, store / DECISIONS_FILE, "BEGIN IMMEDIATE"),
    ):
        return db.executemany(
            "INSERT OR IGNORE INTO decisions (key, made, decision) VALUES (?, ?, ?)", rows
        ).rowcount


def update_decisions(store: Path, decisions: Iterable[Decision]) -> None:
    """Store what has since been learnt about these decisions."""
    if rows := [(json.dumps(decision_to_json(one)), one.key) for one in decisions]:
        with (
            closing(open_decisions(store, writable=True)) as db,
            transaction(db, store / DECISIONS_FILE, "BEGIN IMMEDIATE"),
        ):
            db.executemany("UPDATE decisions SET decision = ? WHERE key = ?", rows)
