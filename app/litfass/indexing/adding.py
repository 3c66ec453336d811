"""Decode each new file once, on every core, and commit the results about once a second."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from litfass.derivations import Derivation
from litfass.derivations.builders import MatrixBuilder, finish_rows, unload_models
from litfass.derivations.matrices import kept_matrices
from litfass.derivations.protocol import batches
from litfass.descriptors import uses_cuda
from litfass.indexing.changes import Pending
from litfass.indexing.options import IndexOptions
from litfass.indexing.plan import Plan
from litfass.indexing.report import IndexReport
from litfass.indexing.workers import Work, decode_all
from litfass.progress import progress_bar
from litfass.recipe import KEYPOINTS
from litfass.stages import PICTURES
from litfass.store import FileState, NewFile
from litfass.store.activity import working_on
from litfass.store.state import Backlog
from litfass.store.writer import StoreWriter

_FIRST_UPDATE_SECONDS = 3
_UPDATE_SECONDS = 10
_UPDATE_SHARE = 0.03


def add_files(
    writer: StoreWriter,
    plan: Plan,
    options: IndexOptions,
    derivations: Sequence[Derivation],
    report: IndexReport,
) -> list[int]:
    """Returns the known files that have been replaced."""
    if not plan.changes.pending:
        return []
    files = _restricted_first(writer, plan.changes.pending)
    writer.outdated.update(file.replaces for file in files if file.replaces is not None)
    on_gpu = not options.ray and uses_cuda(options.device)
    builders = [MatrixBuilder(writer.path, record, on_gpu) for record in kept_matrices(writer.state)]
    can_compare = writer.state.newest(KEYPOINTS) is not None
    pace = _Pace(writer, derivations)
    replaced = []
    found = Counter(file.source for file in files)
    left = found.copy()
    results = decode_all(
        plan.walk.sources, Work(builders, writer.state.configuration.crop), files, options.ray
    )
    with (
        working_on(writer.path, PICTURES, 0),
        progress_bar("Indexing", len(files), "files") as bar,
        closing(results),
    ):
        for batch in batches(zip(files, results, strict=True)):
            new, prepared = [], []
            for file, decoded in batch:
                if isinstance(decoded, str):
                    report.fail(plan.walk.records[file.source], file.path, decoded)
                else:
                    new.append(NewFile(FileState(*file[:4], decoded.digest), decoded.pages, file.replaces))
                    prepared += decoded.prepared
            left.subtract(file.source for file, _ in batch)
            if new:
                backlogs = {source: Backlog(found[source], left[source]) for source in found}
                writer.append(new, finish_rows(builders, prepared), unchecked=can_compare, backlogs=backlogs)
                replaced += [file.replaces for file in new if file.replaces is not None]
            bar.update(len(batch))
            pace.keep()
    unload_models()
    return replaced


def _restricted_first(writer: StoreWriter, files: Sequence[Pending]) -> list[Pending]:
    """A copy can only be known as one once its restricted original is in the store."""
    restricted = writer.sought_by_restrictions([file.path for file in files])
    return sorted(files, key=lambda file: file.path not in restricted)


class _Pace:
    """During a long run, updates the quick derivations as often as a small share of the time allows."""

    def __init__(self, writer: StoreWriter, derivations: Sequence[Derivation]) -> None:
        self._writer = writer
        self._derivations = [derivation for derivation in derivations if derivation.keeps_pace]
        self._due = time.monotonic() + _FIRST_UPDATE_SECONDS

    def keep(self) -> None:
        started = time.monotonic()
        if started >= self._due:
            for derivation in self._derivations:
                derivation.update(self._writer)
            taken = time.monotonic() - started
            self._due = time.monotonic() + max(_UPDATE_SECONDS, taken / _UPDATE_SHARE)
