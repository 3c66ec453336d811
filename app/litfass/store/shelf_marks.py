"""Find pictures by the shelf mark that their public record shows, the staff's corrections included."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.catalogue.fields import SEPARATOR, comparable, displayed, values_of
from litfass.store.snapshot import Snapshot
from litfass.store.subjects import with_shelf_mark


def rows_with_shelf_mark(snapshot: Snapshot, shelf_mark: str, among: Mask) -> list[int]:
    """Return the rows among these that have a shelf mark. Case, spacing and Unicode form don't count."""
    wanted = comparable(shelf_mark.encode(errors="replace").decode())
    if not wanted:
        return []
    with snapshot.database() as db:
        pictures = with_shelf_mark(db, wanted)
    hashes, owners = _listed_marks(snapshot)
    pictures.update(owners[hashes == hash(wanted)].tolist())
    pictures.update(_corrected_marks(snapshot).get(wanted, ()))

    known = sorted(picture for picture in pictures if picture < snapshot.layout.picture_count)
    rows = [row for row in snapshot.layout.row_of_picture[known].tolist() if row >= 0 and among[row]]
    # Only the record as it is shown counts: a correction may have replaced the stored shelf mark.
    return [item.row for item in snapshot.items(rows) if wanted in _marks(item.public.get("identifier", ""))]


def _marks(cell: str) -> set[str]:
    """A cell may list several shelf marks. It is found by each, and as a whole."""
    return {comparable(mark) for mark in (displayed(cell), *values_of(cell))}


def _listed_marks(snapshot: Snapshot) -> Rows:
    """Of shape (2, marks): the hash and the picture of each mark that shares its cell, which no index has."""

    def numbers() -> Iterator[int]:
        with snapshot.database() as db:
            found = db.execute(
                "SELECT picture, json_extract(metadata, '$.identifier') AS cell FROM cards NOT INDEXED "
                "WHERE shelf_mark GLOB '*[;| ]*' AND cell GLOB ?",
                (f"*[;|{SEPARATOR}]*",),
            )
            for picture, cell in found:
                for mark in _marks(cell):
                    yield from (hash(mark), picture)

    def read() -> Rows:
        return np.fromiter(numbers(), np.intp).reshape(-1, 2).T

    return snapshot.kept.get(_listed_marks, snapshot.state.commit, read)


def _corrected_marks(snapshot: Snapshot) -> dict[str, list[int]]:
    def collect() -> dict[str, list[int]]:
        pictures = defaultdict(list)
        for picture, fields in snapshot.edited.fields.items():
            for mark in _marks(fields.get("identifier", "")):
                pictures[mark].append(picture)
        return dict(pictures)

    return snapshot.memo.get(_corrected_marks, collect)
