"""The previews are made as a file is added. Here they are checked, and made again."""

from collections.abc import Iterator

import numpy as np

from litfass.derivations.originals import Originals
from litfass.derivations.protocol import Derivation, Fault, batches
from litfass.errors import StoreError
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.store import Snapshot, render_previews
from litfass.store.compaction import Compaction
from litfass.store.previews import Previews, Rendered
from litfass.store.writer import StoreWriter

_PROGRESS = "previews"  # Only there while some are lost: the first such row.


class PreviewPictures(Derivation):
    def update(self, writer: StoreWriter) -> None:
        if _PROGRESS in writer.state.progress:
            _render_lost(writer, writer.state.progress[_PROGRESS])

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        previews = Previews(snapshot.path)
        try:
            if not previews.is_sound():
                yield Fault("the previews' file", lambda writer: _repair(writer, salvage=True))
            elif damaged := _damaged_rows(snapshot, previews, 0):
                yield Fault(
                    f"the previews of {len(damaged):,} items", lambda writer: _repair(writer, salvage=False)
                )
        finally:
            previews.close()

    def compact(self, compaction: Compaction) -> None:
        if compaction.writer.previews.wastes_space():
            compaction.writer.previews.rewrite(_current_serials(compaction.writer), keep_old=False)


def _current_serials(writer: StoreWriter) -> list[int]:
    layout = writer.snapshot().layout
    return list(layout.serials[layout.current].tolist())


def _damaged_rows(snapshot: Snapshot, previews: Previews, start: int) -> list[int]:
    rows = start + np.flatnonzero(snapshot.layout.current[start:])
    serials = snapshot.layout.serials[rows].tolist()
    return [row for row, serial in zip(rows.tolist(), serials, strict=True) if not previews.intact(serial)]


def _repair(writer: StoreWriter, *, salvage: bool) -> None:
    with writer.change() as change:
        change.put_progress(_PROGRESS, 0)
    if salvage:
        writer.previews.rewrite(_current_serials(writer), keep_old=True)
    if lost := _render_lost(writer, 0):
        raise StoreError(
            f"{lost:,} originals are out of reach. The next `litfass index` that finds them mends it"
        )


def _render_lost(writer: StoreWriter, start: int) -> int:
    """Returns how many are still lost."""
    snapshot = writer.snapshot()
    lost = set(_damaged_rows(snapshot, writer.previews, start))
    originals = Originals(snapshot, sorted(lost))

    def render(rows: list[int]) -> dict[int, Rendered]:
        rendered = originals.apply(lambda _, picture: render_previews(picture), rows)
        return {row: (int(snapshot.layout.serials[row]), *previews) for row, previews in rendered.items()}

    with progress_bar("Previews", len(lost)) as bar:
        for batch in batches(in_parallel(render, originals.by_file())):
            rendered = {row: previews for file in batch for row, previews in file.items()}
            writer.previews.write(rendered.values())
            lost -= rendered.keys()
            bar.update(len(rendered))
    # What a source can only give by a download is fetched again as if it had changed.
    with writer.change() as change:
        change.put_progress(_PROGRESS, min(lost, default=None))
        change.items.mark_canvases_changed(snapshot.layout.serials[sorted(lost)].tolist())
    return len(lost)
