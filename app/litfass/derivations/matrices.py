"""The descriptors' vectors and the keypoints: the matrices that are filled from pictures."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import pairwise

from litfass.derivations.builders import MatrixBuilder, Prepared, finish_rows, unload_models
from litfass.derivations.originals import Originals
from litfass.derivations.protocol import AHEAD, Derivation, Fault, batches
from litfass.descriptors import prepare_descriptor, spec_of, uses_cuda
from litfass.errors import DescriptorError
from litfass.images import Picture, read_picture
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.store import MatrixRecord, Snapshot, queries
from litfass.store.checksums import intact_rows, is_intact
from litfass.store.compaction import Compaction
from litfass.store.state import State
from litfass.store.writer import StoreWriter


def picture_matrices(state: State) -> list[MatrixRecord]:
    """All but those that are filled from another matrix."""
    return [record for record in state.matrices if record.recipe.basis is None]


class Matrices(Derivation):
    def __init__(self, device: str) -> None:
        self._device = device

    def update(self, writer: StoreWriter) -> None:
        """Fill new matrices for the items that the store already holds, and nothing else."""
        behind = [record for record in picture_matrices(writer.state) if record.rows < writer.state.rows]
        if behind:
            builders = [MatrixBuilder(writer.path, record, uses_cuda(self._device)) for record in behind]
            stops = sorted({record.rows for record in behind} | {writer.state.rows})
            for start, stop in pairwise(stops):
                _fill(
                    writer,
                    [builder for builder in builders if builder.record.rows <= start],
                    range(start, stop),
                )
            unload_models()
        drop_superseded(writer)

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        records = picture_matrices(snapshot.state)
        for record in records:
            if record.recipe.network and not is_intact(snapshot.path / record.model_folder):
                yield Fault(f"the model of {record.name}", partial(_restore_model, record))
        for record in records:
            if faults := list(damaged_rows(self, snapshot, record)):
                yield from faults
            else:
                yield from self.unfinished(f"the matrix of {record.name}", record.rows, snapshot.rows)

    def compact(self, compaction: Compaction) -> None:
        for record in picture_matrices(compaction.writer.state):
            compaction.copy_matrix(record)


def damaged_rows(derivation: Derivation, snapshot: Snapshot, record: MatrixRecord) -> Iterator[Fault]:
    """The fault of a matrix whose rows aren't as they were written, which the derivation then fills again."""
    rows = intact_rows(snapshot.path, record, queries.read_checksums(snapshot, record))

    def repair(writer: StoreWriter) -> None:
        writer.shorten(record, rows)
        derivation.update(writer)

    if rows < record.rows:
        yield Fault(f"the matrix of {record.name}, from row {rows:,} on", repair)


def drop_superseded(writer: StoreWriter) -> None:
    """A matrix serves until its successor of the same name is complete."""
    state = writer.state
    complete = {record.name: record for record in state.matrices if record.rows == state.rows}
    successors = {name: record for name, record in complete.items() if record == state.newest(name)}
    if old := [record for record in state.matrices if successors.get(record.name, record) != record]:
        writer.drop_matrices(old)


def _restore_model(record: MatrixRecord, writer: StoreWriter) -> None:
    prepared = prepare_descriptor(spec_of(record.recipe))
    if prepared.recipe.fingerprint != record.fingerprint or prepared.model_folder is None:
        raise DescriptorError(f"its weights have changed. Use --drop {record.name}, then add it again")
    writer.put_model(record, prepared.model_folder)


def _fill(writer: StoreWriter, builders: Sequence[MatrixBuilder], rows: range) -> None:
    snapshot = writer.snapshot()
    originals = Originals(snapshot, rows)

    def prepare_picture(picture: Picture) -> list[Prepared]:
        return [builder.prepare(picture) for builder in builders]

    def prepare(pages: list[int]) -> list[Sequence[Prepared | None]]:
        """The original gives what a fresh build would. If that has changed or gone, the preview must do."""
        current = [row for row in pages if snapshot.layout.current[row]]
        values = originals.apply(prepare_picture, current) if current else {}
        for row in set(current) - values.keys():
            values[row] = prepare_picture(read_picture(snapshot.preview(row, "preview")))
        return [values.get(row, [None] * len(builders)) for row in pages]

    results = in_parallel(prepare, originals.by_file(), ahead=AHEAD)
    with progress_bar("Describing", len(rows)) as bar, closing(results):
        for batch in batches(results):
            prepared = [page for file in batch for page in file]
            writer.append([], finish_rows(builders, prepared))
            bar.update(len(prepared))
