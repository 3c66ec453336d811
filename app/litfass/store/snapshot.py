"""One committed state of a store, with the decisions of that moment. It knows no audience: see `View`."""

import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import numpy as np
import orjson

from litfass.arrays import Mask
from litfass.catalogue.access import Levels
from litfass.catalogue.fields import Fields
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.errors import StoreError
from litfass.images.crop import Crop, read_crop
from litfass.store import matrix
from litfass.store.access import Rulings, read_access, today
from litfass.store.card_index import CardIndex
from litfass.store.connections import Connections
from litfass.store.corrected_cards import CorrectedCards, overlaid, public_changes, read_corrected
from litfass.store.crops import ItemCrops, read_crops
from litfass.store.database import Database, listed, number_columns
from litfass.store.edits import read_edited
from litfass.store.previews import PreviewSize
from litfass.store.state import IndexPart, MatrixRecord, last_commit, read_state

T = TypeVar("T")


class OutdatedError(Exception):
    """A later commit changed something that this snapshot was about to report."""


class StoredItem(NamedTuple):
    row: int
    id: str
    path: str
    page: int
    width: int
    height: int
    public: Fields
    crop: Crop | None


class Memo:
    """Values that are computed once, however many threads ask."""

    def __init__(self) -> None:
        self._values: dict[Hashable, object] = {}
        self._computing = threading.RLock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._values:
            with self._computing:
                if key not in self._values:
                    self._values[key] = compute()
        return cast(T, self._values[key])


class Snapshot:
    """It holds no lock: matrix rows are immutable, and look-ups check their age."""

    def __init__(self, connections: Connections) -> None:
        self.path = connections.store
        self.memo = Memo()  # For what is derived from this state, and is dropped with it.
        self.cache = connections.cache  # For what outlives it, and depends on a matrix.
        self.kept = connections.kept  # For what outlives it, and depends on none.
        self._connections = connections
        self._day = today()
        self._decisions_version, self.whole_log = connections.log()
        self.log = self.whole_log.standing()
        with self.database() as db:
            self.state = read_state(db)
            connections.follow(self.state.commit)
            self.policy = self.state.configuration.policy
            self.edited = read_edited(db, self.log.edits, self.policy)
            self.layout = self.edited.layout
            self.rulings = connections.kept.get(
                Rulings, self.state.commit, lambda: Rulings(self.policy.group)
            )
            self.access = read_access(db, self.log.decisions, self.edited, self.rulings, self._day)
            self._changes = public_changes(db, self.edited, self.access.levels, self.policy)
        self.generation = self.state.commit.generation
        self.rows = self.state.rows
        self.matrices = {record.name: record for record in self.state.matrices if record.rows == self.rows}
        self.unfinished = [record for record in self.state.matrices if record.rows != self.rows]

    @cached_property
    def levels(self) -> Levels:
        """Each row's access level. One that may yet prove a copy of a restricted picture is for the staff."""
        levels = self.access.levels[self.layout.pictures]
        if self.layout.unchecked.any() and self.access.own.any():
            levels[self.layout.unchecked] = Level.STAFF
        return levels

    @contextmanager
    def database(self, *, unchanged: bool = False) -> Iterator[Database]:
        """For the store's own modules. `unchanged` insists on the snapshot's very commit."""
        with self._connections.catalogue() as db:
            if unchanged and last_commit(db) != self.state.commit:
                raise OutdatedError
            yield db

    def matrix(self, record: MatrixRecord) -> matrix.Matrix:
        """Of shape (record.rows, record.length). Ask anew for each search: see `_stamp`."""
        depends_on = (
            record.file,
            record.rows,
            _stamp(f"{self.path}/{record.file}", matrix.committed_bytes(record)),
        )
        return self.cache.get(
            ("matrix", record.fingerprint), depends_on, lambda: matrix.map_matrix(self.path, record)
        )

    def open_parts(self, record: MatrixRecord, open_part: Callable[[Path], T]) -> list[T]:
        """The parts of a matrix's index. Ask anew for each search: see `_stamp`."""

        def open_all() -> list[T]:
            try:
                return [open_part(self.path / part.folder) for part in record.parts]
            except (OSError, ValueError, EOFError) as error:
                raise StoreError(
                    f"the search index of {record.name} is damaged: run `litfass verify`"
                ) from error

        stamps = [_stamp(file) for part in record.parts for file in self._files_in(part)]
        return self.cache.get(("parts", record.fingerprint), (record.parts, stamps), open_all)

    def preview(self, row: int, size: PreviewSize) -> bytes:
        return self._connections.preview(int(self.layout.serials[row]), size)

    def items(self, rows: Iterable[int]) -> list[StoredItem]:
        rows = [int(row) for row in rows]
        with self.database() as db:
            found = db.execute(
                "SELECT max(file.generation, cards.generation), first.id, file.path, file.page, file.width, "
                "file.height, file.picture, metadata, found FROM json_each(?) JOIN items AS file ON file.serial = value "
                "JOIN items AS first ON first.serial = file.picture JOIN cards ON cards.picture = file.picture "
                "LEFT JOIN crops ON crops.serial = file.serial ORDER BY key",
                listed(self.layout.serials[rows].tolist()),
            ).fetchall()
        if len(found) < len(rows) or any(values[0] > self.generation for values in found):
            raise OutdatedError
        items = []
        for row, (_, item_id, path, page, width, height, picture, metadata, crop) in zip(
            rows, found, strict=True
        ):
            public = overlaid(orjson.loads(metadata), self._changes.get(picture), self.policy)
            crop = self.wanted_crop(row, read_crop(crop))
            items.append(StoredItem(row, item_id, printable(path), page, width, height, public, crop))
        return items

    def crops(self, rows: Sequence[int]) -> list[ItemCrops]:
        serials = self.layout.serials[list(rows)].tolist()
        with self.database() as db:
            known = read_crops(db, serials)
        return [known.get(serial, ItemCrops()) for serial in serials]

    def wanted_crop(self, row: int, found: Crop | None) -> Crop | None:
        """The staff's crop, or else the one that was found. It shows at once, and the vectors follow."""
        own = found if self.state.configuration.crop else None
        if not (self.edited.crops and self.layout.leading[row]):
            return own
        return self.edited.crops.get(int(self.layout.pictures[row]), own)

    def ids(self, rows: Iterable[int]) -> list[str]:
        with self.database() as db:
            query = "SELECT items.id FROM json_each(?) JOIN items ON serial = value ORDER BY key"
            return [
                item_id for (item_id,) in db.execute(query, listed(self.layout.pictures[list(rows)].tolist()))
            ]

    def row_of(self, item_id: str) -> int | None:
        """The row of the picture that has this id, or that a file with this id has become part of."""
        with self.database() as db:
            found = db.execute(
                "SELECT picture FROM items WHERE id = CAST(? AS TEXT) AND serial < ? ORDER BY serial LIMIT 1",
                (item_id.encode(errors="replace"), self.state.serials),
            ).fetchall()
        rows = [int(self.layout.row_of_picture[picture]) for (picture,) in found]
        return rows[0] if rows and rows[0] >= 0 else None

    def cards(self) -> CardIndex:
        """The years and facets by row."""
        return self.memo.get(CardIndex, self._cards_by_row)

    def _cards_by_row(self) -> CardIndex:
        with self.database() as db:
            known = self._connections.cards
            if known.generation > self.generation:
                raise OutdatedError
            cards = self._connections.cards = known.updated(db, self.generation, self.state.serials)
        if self._changes:
            cards = self._corrected().over(cards)
        if self.layout.rows_are_pictures:
            return cards
        rows = self.layout.row_of_picture[cards.owners].astype(np.int32)
        years = cards.years.take(self.layout.pictures, axis=1)
        return CardIndex(cards.generation, years, cards.values, rows[rows >= 0], cards.codes[rows >= 0])

    def _corrected(self) -> CorrectedCards:
        def read() -> CorrectedCards:
            with self.database() as db:
                cards = read_corrected(db, self._changes, self.policy)
            kept = self._connections.kept
            return kept.get(CorrectedCards, (cards, self.policy), lambda: CorrectedCards(cards, self.policy))

        return self.memo.get(CorrectedCards, read)

    def rows_with_words(self, expression: str) -> Mask:
        with self.database() as db:
            (pictures,) = number_columns(db, ["rowid"], "words WHERE words MATCH ?", (expression,))
        found = np.zeros(self.state.serials, bool)
        found[pictures[pictures < len(found)]] = True
        if self._changes:
            found[self._corrected().pictures] = False
            found[self._corrected().with_words(expression)] = True
        return found if self.layout.rows_are_pictures else found.take(self.layout.pictures)

    def is_current(self) -> bool:
        connections = self._connections
        if connections.are_outdated() or self._day != today():
            return False
        return connections.versions() == (self.state.commit, self._decisions_version)

    def check_files(self) -> None:
        """Raise if a file that searching needs is missing or cut short. It reads none of them through."""
        for record in self.state.matrices:
            self.matrix(record)
            if not all(map(self._files_in, record.parts)):
                raise StoreError(f"the search index of {record.name} is missing: run `litfass verify`")
        if self.layout.current.any():
            self.preview(int(self.layout.current.argmax()), "thumbnail")

    def _files_in(self, part: IndexPart) -> list[str]:
        return self.memo.get(part, lambda: sorted(map(str, (self.path / part.folder).glob("*.*"))))


def _stamp(file: str, end: int = sys.maxsize) -> tuple[int, int]:
    """It changes if a file is replaced, or cut short of `end`. Reading its old mapping would kill the process."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return 0, 0
    return status.st_ino, min(status.st_size, end)
