"""The descriptors' vectors and the keypoints: the matrices that are filled from pictures."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import pairwise

from litfass.derivations.builders import MatrixBuilder, Prepared, finish_rows, unload_models
from litfass.derivations.originals import Originals
from litfass.derivations.protocol import AHEAD, Derivation, Fault, batches
from litfass.descriptors import prepare_descriptor, spec_of, uses_cuda
from litfass.descriptors.derived import lacks_derived, write_derived
from litfass.descriptors.model_folder import DERIVED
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


def kept_matrices(state: State) -> list[MatrixRecord]:
    """Those of them that a plain run fills: all but one that a full run has begun and not finished."""
    is_deferred = state.configuration.stages.is_deferred
    return [one for one in picture_matrices(state) if one.rows == state.rows or not is_deferred(one.name)]


class Matrices(Derivation):
    def __init__(self, device: str) -> None:
        self._device = device

    def update(self, writer: StoreWriter) -> None:
        """Fill new matrices for the items that the store already holds, and nothing else."""
        for record in picture_matrices(writer.state):
            folder = writer.path / record.model_folder
            if lacks_derived(record.recipe, folder) and is_intact(folder):
                writer.add_to_model(record, DERIVED, partial(write_derived, record.recipe, folder))
        fill_matrices(writer, kept_matrices(writer.state), self._device)
        drop_superseded(writer)

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        records = picture_matrices(snapshot.state)
        for record in records:
            if record.recipe.network and not is_intact(snapshot.path / record.model_folder):
                yield Fault(f"the model of {record.name}", partial(_restore_model, record))
        for record in records:
            if faults := list(damaged_rows(self, snapshot, record)):
                yield from faults
            elif record in kept_matrices(snapshot.state):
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


def fill_matrices(
    writer: StoreWriter, records: Sequence[MatrixRecord], device: str, *, from_previews: bool = False
) -> None:
    """`from_previews` spares reading large originals again, for a network that sees far less than a preview has."""
    builders = [
        MatrixBuilder(writer.path, one, uses_cuda(device)) for one in records if one.rows < writer.state.rows
    ]
    stops = sorted({builder.record.rows for builder in builders} | {writer.state.rows})
    for start, stop in pairwise(stops):
        behind = [builder for builder in builders if builder.record.rows <= start]
        _fill(writer, behind, range(start, stop), from_previews)
    unload_models()


def _fill(writer: StoreWriter, builders: Sequence[MatrixBuilder], rows: range, from_previews: bool) -> None:
    snapshot = writer.snapshot()
    originals = Originals(snapshot, rows)

    def prepare(pages: list[int]) -> list[Sequence[Prepared | None]]:
        """The original gives what a fresh build would. If that has changed or gone, the preview must do."""
        current = [row for row in pages if snapshot.layout.current[row]]
        crops = dict(zip(current, snapshot.crops(current), strict=True))

        def prepare_picture(row: int, picture: Picture) -> list[Prepared]:
            return [builder.prepare(picture, crops[row].applied) for builder in builders]

        wants_original = current and not (from_previews and originals.is_costly(current[0]))
        values = originals.apply(prepare_picture, current) if wants_original else {}
        for row in set(current) - values.keys():
            values[row] = prepare_picture(row, read_picture(snapshot.preview(row, "preview")))
        return [values.get(row, [None] * len(builders)) for row in pages]

    results = in_parallel(prepare, originals.by_file(), ahead=AHEAD)
    with progress_bar("Describing", len(rows)) as bar, closing(results):
        for batch in batches(results):
            prepared = [page for file in batch for page in file]
            writer.append([], finish_rows(builders, prepared))
            bar.update(len(prepared))
