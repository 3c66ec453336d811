"""Place new items on the map, beside the landmarks that they resemble."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from litfass.derivations.matrices import damaged_rows
from litfass.derivations.protocol import Derivation, Fault, batches
from litfass.errors import StoreError
from litfass.machine import in_parallel
from litfass.nearest.landmarks import Landmarks
from litfass.store import MatrixRecord, Snapshot
from litfass.store.checksums import is_intact
from litfass.store.compaction import Compaction
from litfass.store.state import State
from litfass.store.writer import StoreWriter

_PLACED_AT_ONCE = 2048


def _maps(state: State) -> list[tuple[MatrixRecord, MatrixRecord | None]]:
    """Each map, with the matrix that it was laid out from, if the store still has that."""
    by_fingerprint = {record.fingerprint: record for record in state.matrices}
    return [
        (record, by_fingerprint.get(basis.fingerprint))
        for record in state.matrices
        if (basis := record.recipe.basis)
    ]


class MapPlaces(Derivation):
    keeps_pace = True

    def update(self, writer: StoreWriter) -> None:
        for record, basis in _maps(writer.state):
            if basis is None:
                writer.drop_matrices([record])
            elif record.rows < basis.rows:
                _place(writer, record, basis)

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        for record, basis in _maps(snapshot.state):
            if not is_intact(snapshot.path / record.model_folder):
                yield Fault(f"the model of {record.name}", partial(_remove, record))
            elif faults := list(damaged_rows(self, snapshot, record)):
                yield from faults
            elif basis:
                yield from self.unfinished("the map", record.rows, basis.rows)

    def compact(self, compaction: Compaction) -> None:
        for record, _ in _maps(compaction.writer.state):
            compaction.copy_matrix(record)


def _remove(record: MatrixRecord, writer: StoreWriter) -> None:
    writer.drop_matrices([record])
    raise StoreError("it was removed. `litfass map` lays it out again")


def _place(writer: StoreWriter, record: MatrixRecord, basis: MatrixRecord) -> None:
    snapshot = writer.snapshot()
    vectors = snapshot.matrix(basis)
    stored = Landmarks.load(writer.path / record.model_folder)
    # The stored landmarks name their items by serial, which no compaction changes.
    rows = snapshot.layout.rows_of_serials(stored.rows)
    order = np.argsort(rows, kind="stable")
    landmarks = replace(stored, points=stored.points[order], places=stored.places[order], rows=rows[order])
    starts = range(record.rows, len(vectors), _PLACED_AT_ONCE)
    placed = in_parallel(
        lambda start: landmarks.place(vectors[start : start + _PLACED_AT_ONCE], start), starts
    )
    for batch in batches(placed):
        writer.append([], {record.fingerprint: np.concatenate(batch)})
