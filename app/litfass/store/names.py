"""The index from a name's key to the files that it finds, and back to the records that sought it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from litfass.catalogue.matching import Candidate
from litfass.catalogue.names import FileName, Fit, lookups, meanings, printable
from litfass.store.database import Database, listed

_FITS = list(Fit)
HARVESTED = "#"  # Before a key in `sought`: the record is a harvest's, and has that shelf mark.
_FOUND = "fit, picture, source, items.path, page"


def keys_of(path: bytes, group: str, *, retired: bool) -> set[tuple[str, int]]:
    if retired:
        return {(f"/{FileName.of(printable(path)).place}", int(Fit.GONE))}
    return {(key, int(fit)) for key, fit, _ in meanings(printable(path), group)}


def add_names(db: Database, serial: int, keys: Iterable[tuple[str, int]]) -> None:
    db.executemany("INSERT INTO names (key, fit, serial) VALUES (?, ?, ?)", [(*key, serial) for key in keys])


def remove_names(db: Database, serial: int, keys: Iterable[tuple[str, int]]) -> None:
    db.executemany(
        "DELETE FROM names WHERE key = ? AND fit = ? AND serial = ?", [(*key, serial) for key in keys]
    )


def records_seeking(db: Database, keys: Iterable[str]) -> set[int]:
    found = db.execute("SELECT record FROM json_each(?) JOIN sought ON sought.key = value", listed(keys))
    return {record for (record,) in found}


def restricted_keys(db: Database, keys: Iterable[str]) -> bool:
    """Whether a restricting record has sought one of these keys."""
    query = "SELECT 1 FROM json_each(?) JOIN sought ON sought.key = value CROSS JOIN records USING (record) WHERE restricts"
    return bool(db.execute(f"{query} LIMIT 1", listed(keys)).fetchall())


class ComingFiles:
    """The files that a run is about to add. A row that could mean one of them is ambiguous already."""

    def __init__(self, files: Iterable[tuple[int, bytes]] = (), group: str = "") -> None:
        self.files = dict.fromkeys(files)
        self._group = group

    @cached_property
    def _by_key(self) -> dict[str, list[tuple[int, Fit, tuple[int, bytes]]]]:
        by_key = defaultdict(list)
        for number, file in enumerate(self.files, 1):
            for key, fit, _ in meanings(printable(file[1]), self._group):
                if fit >= Fit.ABOVE:
                    by_key[key].append((number, fit, file))
        return by_key

    def find(self, key: str) -> list[Candidate]:
        return [
            Candidate(-number, fit, file[0], printable(file[1]), 0)
            for number, fit, file in (self._by_key.get(key, ()) if self.files else ())
            if file in self.files
        ]


class StoredNames:
    """A `NameIndex` over the current and the coming files. It caches, so it is for one state of them."""

    def __init__(self, db: Database, group: str, coming: ComingFiles) -> None:
        self.group = group
        self._db = db
        self._coming = coming
        self._found: dict[str, list[Candidate]] = {}

    def prefetch(self, keys: Iterable[str]) -> None:
        """Look many keys up in one query."""
        found = {key: self._coming.find(key) for key in keys}
        rows = self._db.execute(
            f"SELECT value, {_FOUND} FROM json_each(?) JOIN names ON names.key = value "
            f"AND fit > {Fit.NAMESAKE:d} JOIN items USING (serial)",
            listed(found),
        )
        for key, fit, picture, source, path, page in rows:
            found[key].append(Candidate(picture, _FITS[fit], source, printable(path), page))
        self._found |= found

    def find(self, key: str) -> Sequence[Candidate]:
        if key not in self._found:
            self.prefetch([key])
        return self._found[key]

    def find_namesakes(self, key: str, limit: int) -> Sequence[Candidate]:
        rows: list[Any] = self._db.execute(
            f"SELECT {_FOUND} FROM names JOIN items USING (serial) WHERE key = ? AND fit > {Fit.GONE:d} LIMIT ?",
            (key, limit),
        ).fetchall()
        return [
            Candidate(picture, _FITS[fit], source, printable(path), page)
            for fit, picture, source, path, page in rows
        ]

    def find_harvested(self, key: str) -> Sequence[int]:
        found = self._db.execute(
            "SELECT picture FROM sought JOIN links USING (record) WHERE key = ? AND fit >= ?",
            (HARVESTED + key, int(Fit.FOLLOWED)),
        )
        return [picture for (picture,) in found]

    def names_picture(self, name: str) -> bool:
        return any(found.fit >= Fit.FOLDER for key, _ in lookups(name) for found in self.find(key))
