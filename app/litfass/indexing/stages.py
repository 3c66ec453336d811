"""The stages of a full run. Each resumes, and one that can't get its model leaves the others to go on.

The map is imported on use: it needs the search, which would add a third to a run in which nothing has changed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from litfass.derivations.copies import CopyGuard, Duplicates
from litfass.derivations.crops import Crops, examine
from litfass.derivations.lettering import Lettering
from litfass.derivations.matrices import fill_matrices
from litfass.derivations.search_indexes import SearchIndexes
from litfass.descriptors import parse_spec
from litfass.errors import DescriptorError, QueryError, check_installed
from litfass.indexing.descriptors import MatrixPlan, add_descriptor
from litfass.indexing.options import IndexOptions
from litfass.ocr import LetteringReader
from litfass.progress import log
from litfass.recipe import KEYPOINTS
from litfass.stages import CROP, DUPLICATES, MAP, OCR, SIGLIP, STAGES, Stages
from litfass.store import Snapshot, queries
from litfass.store.activity import working_on
from litfass.store.unfinished import unfinished_stages
from litfass.store.writer import StoreWriter


def chosen_stages(snapshot: Snapshot, options: IndexOptions, *, identifies: bool) -> Stages:
    """The stages as these options leave them. A full run plans those that the store doesn't keep up already."""
    state = snapshot.state
    stages = state.configuration.stages
    for stage, is_on in options.switches.items():
        stages = stages.switched(stage, on=is_on)
    lacking = (stage for stage in options.asked_stages if _is_lacking(stage, snapshot, options))
    return stages.planning(
        stage for stage in lacking if identifies or stage != DUPLICATES or options.duplicates
    )


def _is_lacking(stage: str, snapshot: Snapshot, options: IndexOptions) -> bool:
    state = snapshot.state
    if stage in state.configuration.stages.planned:
        return True
    if stage == CROP:
        return state.progress.get(CROP, 0) < state.rows
    if stage == MAP:
        from litfass.projection.layout import needs_layout

        return needs_layout(snapshot)
    if stage == SIGLIP:
        methods = [record.recipe.method for record in snapshot.matrices.values()]
        return SIGLIP not in (*methods, *(spec.method.name for spec in options.specs))
    return not (state.configuration.ocr if stage == OCR else state.configuration.duplicates)


def run_stages(writer: StoreWriter, device: str, only: Sequence[str] = STAGES) -> dict[str, str]:
    """Finish the planned stages. Returns those that couldn't start, with the cause."""
    problems = {}
    planned = [stage for stage in writer.state.configuration.stages.planned if stage in only]
    for number, stage in enumerate(planned if writer.snapshot().layout.leading.any() else (), 1):
        log.info("Stage %d of %d: %s.", number, len(planned), stage)
        done = {one.stage: one.done for one in unfinished_stages(writer.snapshot())}
        _put_stages(writer, writer.state.configuration.stages.with_problem(stage, ""))
        try:
            with working_on(writer.path, stage, done.get(stage, 0)):
                _WORK[stage](writer, device)
        except (DescriptorError, QueryError) as error:
            problems[stage] = str(error)
            log.warning("The stage %s was left out: %s", stage, error)
            _put_stages(writer, writer.state.configuration.stages.with_problem(stage, str(error)))
        else:
            _put_stages(writer, writer.state.configuration.stages.switched(stage, on=True))
    follow_crops(writer, device)  # The staff may have corrected some meanwhile.
    return problems


def follow_crops(writer: StoreWriter, device: str) -> None:
    Crops(device).update(writer)
    SearchIndexes().update(writer)


def _put_stages(writer: StoreWriter, stages: Stages) -> None:
    with writer.change() as change:
        change.put_stages(stages)


def _crop(writer: StoreWriter, device: str) -> None:
    examine(writer)
    Crops(device).apply(writer, queries.crops_due(writer.snapshot()))
    SearchIndexes().update(writer)


def compare_all(writer: StoreWriter, _device: str = "") -> None:
    if writer.state.newest(KEYPOINTS) is None:
        raise DescriptorError("finding duplicates needs keypoints: run `litfass index --identify`")
    with writer.change() as change:
        change.configure(replace(writer.state.configuration, duplicates=True))
    for derivation in (SearchIndexes(), Duplicates(), CopyGuard()):
        derivation.update(writer)


def _map(writer: StoreWriter, _device: str) -> None:
    from litfass.projection.layout import make_map, needs_layout

    if needs_layout(writer.snapshot()):
        make_map(writer)


def _siglip(writer: StoreWriter, device: str) -> None:
    if writer.state.newest(SIGLIP) is None:
        check_installed("transformers", "transformers")
        plan = MatrixPlan()
        add_descriptor(plan, writer.state.matrices, parse_spec(SIGLIP))
        (record,) = plan.added
        writer.put_model(record, plan.models[record.fingerprint])
        with writer.change() as change:
            change.add_matrix(record)
    fill_matrices(
        writer, [one for one in writer.state.matrices if one.name == SIGLIP], device, from_previews=True
    )
    SearchIndexes().update(writer)


def _ocr(writer: StoreWriter, _device: str) -> None:
    LetteringReader()  # Only a store that can read is set to.
    with writer.change() as change:
        change.configure(replace(writer.state.configuration, ocr=True))
    Lettering().update(writer)


_WORK: dict[str, Callable[[StoreWriter, str], None]] = {
    CROP: _crop,
    DUPLICATES: compare_all,
    MAP: _map,
    SIGLIP: _siglip,
    OCR: _ocr,
}
