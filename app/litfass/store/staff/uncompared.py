"""The decisions whose pictures' copies have yet to be looked up."""

from collections.abc import Iterable
from pathlib import Path

from litfass.store.staff.folder import staff_database


def add_uncompared(store: Path, keys: Iterable[str]) -> None:
    with staff_database(store, writable=True) as db:
        db.executemany("INSERT OR IGNORE INTO uncompared (decision) VALUES (?)", [(key,) for key in keys])


def uncompared(store: Path) -> list[str]:
    with staff_database(store) as db:
        return [key for (key,) in db.execute("SELECT decision FROM uncompared ORDER BY rowid")]


def remove_uncompared(store: Path, key: str) -> None:
    with staff_database(store, writable=True) as db:
        db.execute("DELETE FROM uncompared WHERE decision = ?", (key,))
