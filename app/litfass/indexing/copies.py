"""Find the copies and variants within a collection: one index look-up an item, never all pairs."""

import os
from contextlib import closing
from functools import partial

from litfass.errors import StoreError
from litfass.identify import Finder, Segment
from litfass.indexing.derived import update_indexes
from litfass.indexing.pipeline import batches
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.store import KEYPOINTS, StoreReader, StoreWriter, locate_store

# A sheet that holds several posters is no copy of each, and must not chain them into one group.
_MUTUAL_COVERAGE = 0.5


def find_duplicates(store: str | os.PathLike[str] | None = None) -> None:
    """Check the items that haven't been checked. From then on, indexing checks new items itself."""
    snapshot = StoreReader(locate_store(store)).snapshot()
    if KEYPOINTS not in snapshot.matrices:
        raise StoreError("finding duplicates needs keypoints: run `litfass index --identify`")
    if snapshot.state.get("copies_checked") != snapshot.rows:
        with StoreWriter.open(snapshot.path) as writer:
            update_indexes(writer)
            link_copies(writer)


def link_copies(writer: StoreWriter) -> None:
    record = next((record for record in writer.matrices() if record.name == KEYPOINTS), None)
    rows = range(writer.state.get("copies_checked", 0), writer.rows)
    if record is None or not rows:
        return
    segments = [Segment(writer.path / part.folder) for part in writer.index_parts(record)]
    finder = Finder(writer.map(record), segments, partial(writer.preview, size="thumbnail"))
    current = writer.current_rows()

    def check(row: int) -> tuple[int, list[int]]:
        findings = finder.copies_of(row, current) if current[row] else []
        return row, [
            found.row
            for found in findings
            if found.kind == "copy" and found.agreement.query_coverage >= _MUTUAL_COVERAGE
        ]

    with progress_bar("Comparing", len(rows)) as bar, closing(in_parallel(check, rows)) as results:
        for batch in batches(results):
            first, last = batch[0][0], batch[-1][0]
            with writer.change(copies_checked=last + 1) as db:
                db.executemany(
                    "INSERT OR IGNORE INTO copies VALUES (max(?1, ?2), min(?1, ?2))",
                    [(row, other) for row, others in batch for other in others],
                )
                # Identical files are copies even if they are too plain to have keypoints.
                db.execute(
                    "INSERT OR IGNORE INTO copies SELECT row, (SELECT max(twin.row) FROM items twin WHERE "
                    "twin.digest = items.digest AND twin.row < items.row AND NOT twin.retired) AS other "
                    "FROM items WHERE row BETWEEN ? AND ? AND NOT retired AND other IS NOT NULL",
                    (first, last),
                )
            bar.update(len(batch))
