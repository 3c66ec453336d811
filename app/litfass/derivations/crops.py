"""Find the sheet in the scans that a store already holds, and make anew what depends on a changed crop."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

import numpy as np

from litfass.cropping import find_sheet
from litfass.derivations.builders import MatrixBuilder, Prepared, unload_models
from litfass.derivations.lettering import lettering_of
from litfass.derivations.protocol import Derivation, Fault, batches
from litfass.derivations.search_indexes import mark_stale
from litfass.descriptors import uses_cuda
from litfass.images import read_picture
from litfass.images.crop import Crop
from litfass.machine import in_parallel
from litfass.ocr import LetteringReader
from litfass.progress import progress_bar
from litfass.stages import CROP, LETTERING_PROGRESS
from litfass.store import Snapshot, queries
from litfass.store.rewriting import copy_matrix
from litfass.store.writer import StoreWriter

# Each round copies the matrices, so it gathers much work. A kill loses one round.
_ROUND_SECONDS = 180
_ROUND_ROWS = 20_000


class _Remade(NamedTuple):
    row: int
    prepared: list[Prepared | None]  # For each builder. None if its matrix hasn't reached the row.
    lettering: str | None


def examine(writer: StoreWriter) -> None:
    """Look for the sheet in the previews of the items that were added without that."""
    rows = range(writer.state.progress.get(CROP, 0), writer.state.rows)
    if not rows:
        return
    snapshot = writer.snapshot()
    layout = snapshot.layout

    def look(row: int) -> tuple[int, Crop | None]:
        if not layout.current[row]:
            return row, None
        return row, find_sheet(read_picture(snapshot.preview(row, "preview")).pixels)

    with progress_bar("Finding sheets", len(rows)) as bar, closing(in_parallel(look, rows)) as results:
        for batch in batches(results):
            with writer.change() as change:
                change.put_found_crops({int(layout.serials[row]): crop for row, crop in batch if crop})
                change.put_progress(CROP, batch[-1][0] + 1)
            bar.update(len(batch))


class Crops(Derivation):
    def __init__(self, device: str) -> None:
        self._device = device

    def update(self, writer: StoreWriter) -> None:
        self.apply(writer, _due_in_a_plain_run(writer.snapshot()))

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        due = len(_due_in_a_plain_run(snapshot))
        yield from self.unfinished("the cropping", snapshot.rows - due, snapshot.rows)

    def apply(self, writer: StoreWriter, due: Mapping[int, Crop | None]) -> None:
        """Make these rows' vectors and lettering anew, from their previews."""
        if not due:
            return
        snapshot = writer.snapshot()
        records = [record for record in writer.state.matrices if record.recipe.is_descriptor]
        builders = [MatrixBuilder(writer.path, record, uses_cuda(self._device)) for record in records]
        read_rows = writer.state.progress.get(LETTERING_PROGRESS, 0) if writer.state.configuration.ocr else 0
        reader = LetteringReader() if min(due) < read_rows else None

        def remake(row: int) -> _Remade:
            picture = read_picture(snapshot.preview(row, "preview"))
            return _Remade(
                row,
                [one.prepare(picture, due[row]) if row < one.record.rows else None for one in builders],
                lettering_of(reader, picture, due[row]) if reader and row < read_rows else None,
            )

        with progress_bar("Cropping", len(due)) as bar, closing(in_parallel(remake, due)) as results:
            remade: list[_Remade] = []
            deadline = time.monotonic() + _ROUND_SECONDS
            for number, result in enumerate(results, 1):
                remade.append(result)
                bar.update()
                if number == len(due) or len(remade) >= _ROUND_ROWS or time.monotonic() > deadline:
                    _commit(writer, builders, remade, due)
                    remade = []
                    deadline = time.monotonic() + _ROUND_SECONDS
        unload_models()


def _due_in_a_plain_run(snapshot: Snapshot) -> dict[int, Crop | None]:
    """While a full run is cropping the whole store, only the staff's crops."""
    due = queries.crops_due(snapshot)
    if CROP not in snapshot.state.configuration.stages.planned:
        return due
    return {row: crop for row, crop in due.items() if snapshot.layout.pictures[row] in snapshot.edited.crops}


def _commit(
    writer: StoreWriter,
    builders: list[MatrixBuilder],
    remade: list[_Remade],
    crops: Mapping[int, Crop | None],
) -> None:
    snapshot = writer.snapshot()
    layout = snapshot.layout
    rows = [one.row for one in remade]
    records = {record.fingerprint: record for record in snapshot.state.matrices}
    copies = []
    for number, builder in enumerate(builders):
        record = records[builder.record.fingerprint]
        if rows[0] < record.rows:
            vectors = builder.finish([one.prepared[number] for one in remade])
            copies.append(
                copy_matrix(snapshot, record, np.arange(record.rows), dict(zip(rows, vectors, strict=True)))
            )

    with writer.change() as change:
        for copy in copies:
            copy.commit(change)
            mark_stale(change, snapshot.state, records[copy.record.fingerprint], rows[0])
        change.put_applied_crops({int(layout.serials[row]): crops[row] for row in rows})
        texts = {
            int(layout.pictures[row]): text
            for row, _, text in remade
            if text is not None and layout.leading[row]
        }
        if texts:
            change.put_lettering(texts)
    writer.tidy()
