"""Find pictures by the shelf mark that their public record shows, the staff's corrections included."""

from collections import defaultdict
from itertools import chain

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.catalogue.fields import SEPARATOR, comparable, displayed, values_of
from litfass.store.database import Database
from litfass.store.snapshot import Snapshot
from litfass.store.state import Commit, descends_from, last_commit
from litfass.store.subjects import with_shelf_mark


def rows_with_shelf_mark(snapshot: Snapshot, shelf_mark: str, among: Mask) -> list[int]:
    """Return the rows among these that have a shelf mark. Case, spacing and Unicode form don't count."""
    wanted = comparable(shelf_mark.encode(errors="replace").decode())
    if not wanted:
        return []
    listed = snapshot.kept.get(_ListedMarks, None, _ListedMarks)
    with snapshot.database() as db:
        pictures = with_shelf_mark(db, wanted)
        pictures.update(listed.pictures_with(db, wanted))
    pictures.update(_corrected_marks(snapshot).get(wanted, ()))

    known = sorted(picture for picture in pictures if picture < snapshot.layout.picture_count)
    rows = [row for row in snapshot.layout.row_of_picture[known].tolist() if row >= 0 and among[row]]
    # Only the record as it is shown counts: a correction may have replaced the stored shelf mark.
    return [item.row for item in snapshot.items(rows) if wanted in _marks(item.public.get("identifier", ""))]


def _marks(cell: str) -> set[str]:
    """A cell may list several shelf marks. It is found by each, and as a whole."""
    return {comparable(mark) for mark in (displayed(cell), *values_of(cell))}


class _ListedMarks:
    """The marks that share their cell with others, which no index has. Former ones stay, as mere candidates."""

    def __init__(self) -> None:
        self._commit: Commit | None = None
        self._entries: Rows = np.zeros((0, 2), np.intp)  # Each is a mark's hash and its picture.

    def pictures_with(self, db: Database, mark: str) -> list[int]:
        """Threads needn't lock, since they have the database in turns."""
        if (commit := last_commit(db)) != self._commit:
            self._catch_up(db)
            self._commit = commit
        hashes, pictures = self._entries.T
        return list(pictures[hashes == hash(mark)].tolist())

    def _catch_up(self, db: Database) -> None:
        """Read only the cards that changed, since a long indexing run commits every second."""
        since = self._commit.generation if self._commit and descends_from(db, self._commit) else -1
        found = db.execute(
            "SELECT picture, json_extract(metadata, '$.identifier') AS cell FROM cards "
            "WHERE generation > ? AND shelf_mark GLOB '*[;| ]*' AND cell GLOB ?",
            (since, f"*[;|{SEPARATOR}]*"),
        )
        entries = ((hash(mark), picture) for picture, cell in found for mark in _marks(cell))
        added = np.fromiter(chain.from_iterable(entries), np.intp).reshape(-1, 2)
        self._entries = np.concatenate([self._entries, added]) if since >= 0 else added


def _corrected_marks(snapshot: Snapshot) -> dict[str, list[int]]:
    def collect() -> dict[str, list[int]]:
        pictures = defaultdict(list)
        for picture, fields in snapshot.edited.fields.items():
            for mark in _marks(fields.get("identifier", "")):
                pictures[mark].append(picture)
        return dict(pictures)

    return snapshot.memo.get(_corrected_marks, collect)
