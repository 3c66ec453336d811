"""Find copies and variants within a collection: one index look-up an item, never all pairs."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.derivations.protocol import Derivation, Fault, batches
from litfass.identify import Finder, Segment
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.recipe import KEYPOINTS
from litfass.stages import DUPLICATES
from litfass.store import Snapshot, queries
from litfass.store.writer import StoreWriter

_GUARD = "copies of restricted pictures"
# A sheet that holds several posters is no copy of each, and must not chain them into one group.
_MUTUAL_COVERAGE = 0.5


def can_compare(snapshot: Snapshot) -> bool:
    return KEYPOINTS in snapshot.matrices and bool(snapshot.matrices[KEYPOINTS].parts)


def find_copies(
    snapshot: Snapshot, rows: Sequence[int], among: Mask
) -> Generator[tuple[int, list[int]], None, None]:
    """Each of the rows, with the rows of its verified copies."""
    record = snapshot.matrices[KEYPOINTS]
    segments = snapshot.open_parts(record, Segment)
    finder = Finder(snapshot.matrix(record), segments, partial(snapshot.preview, size="thumbnail"))

    def look_up(row: int) -> tuple[int, list[int]]:
        findings = finder.copies_of(row, among) if snapshot.layout.leading[row] else []
        copies = (found for found in findings if found.kind == "copy")
        return row, [found.row for found in copies if found.agreement.query_coverage >= _MUTUAL_COVERAGE]

    return in_parallel(look_up, rows)


def _linked_batches(
    snapshot: Snapshot, rows: Sequence[int], among: Mask
) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
    """A second's work at a time: the rows that were looked up, and the pairs of serials that are copies."""
    if not rows:
        return
    serials = snapshot.layout.serials
    with progress_bar("Comparing", len(rows)) as bar, closing(find_copies(snapshot, rows, among)) as results:
        for batch in batches(results):
            pairs = [(int(serials[row]), int(serials[other])) for row, others in batch for other in others]
            yield [row for row, _ in batch], pairs
            bar.update(len(batch))


class Duplicates(Derivation):
    """Every picture against every other, once the keeper has asked for it."""

    stage = DUPLICATES

    def update(self, writer: StoreWriter) -> None:
        rows = range(writer.state.progress.get(DUPLICATES, 0), writer.state.rows)
        if writer.state.configuration.duplicates and rows and can_compare(snapshot := writer.snapshot()):
            for done, pairs in _linked_batches(snapshot, rows, snapshot.layout.leading):
                with writer.change() as change:
                    change.add_copies(pairs)
                    change.put_progress(DUPLICATES, done[-1] + 1)

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        if snapshot.state.configuration.duplicates and KEYPOINTS in snapshot.matrices:
            done = snapshot.state.progress.get(DUPLICATES, 0)
            yield from self.unfinished("the search for duplicates", done, snapshot.rows)


class CopyGuard(Derivation):
    """Every restricted picture against every other, so that its copies are restricted too.

    A `guarded` picture has been compared with all rows up to this derivation's progress.
    """

    keeps_pace = True

    def update(self, writer: StoreWriter) -> None:
        snapshot = writer.snapshot()
        keypoints = writer.state.newest(KEYPOINTS)
        if keypoints and keypoints.indexed_rows < snapshot.rows:
            return
        layout = snapshot.layout
        restricted = layout.leading & (snapshot.access.own[layout.pictures] > 0) & (keypoints is not None)
        guarded = queries.guarded_serials(snapshot)
        is_guarded = np.isin(layout.serials, guarded) & restricted
        new = np.arange(writer.state.progress.get(_GUARD, 0), snapshot.rows)
        if writer.state.progress.get(DUPLICATES) != snapshot.rows:
            self._compare_new(writer, snapshot, np.flatnonzero(is_guarded), new)
        with writer.change() as change:
            change.put_guarded([], np.setdiff1d(guarded, layout.serials[is_guarded]).tolist())
            if restricted.any() and len(new):
                change.put_progress(_GUARD, snapshot.rows)
        self._guard(writer, snapshot, np.flatnonzero(restricted & ~is_guarded))
        with writer.change() as change:
            change.mark_checked(layout.serials[layout.unchecked].tolist())

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        waiting = int(snapshot.layout.unchecked.sum())
        yield from self.unfinished(f"the search for {_GUARD}", snapshot.rows - waiting, snapshot.rows)

    @staticmethod
    def _compare_new(writer: StoreWriter, snapshot: Snapshot, guarded: Rows, new: Rows) -> None:
        """Either side can be looked up among the other, so the smaller one is."""
        layout = snapshot.layout
        hidden = layout.leading & (snapshot.access.levels[layout.pictures] > 0)
        rows, among = (guarded, layout.leading) if len(guarded) < len(new) else (new, hidden)
        for _, pairs in _linked_batches(snapshot, rows.tolist(), among):
            with writer.change() as change:
                change.add_copies(pairs)

    @staticmethod
    def _guard(writer: StoreWriter, snapshot: Snapshot, rows: Rows) -> None:
        serials = snapshot.layout.serials
        is_known = writer.state.progress.get(DUPLICATES) == snapshot.rows
        found = (
            [(rows.tolist(), [])]
            if is_known
            else _linked_batches(snapshot, rows.tolist(), snapshot.layout.leading)
        )
        for done, pairs in found:
            with writer.change() as change:
                change.add_copies(pairs)
                change.put_guarded(serials[done].tolist())
