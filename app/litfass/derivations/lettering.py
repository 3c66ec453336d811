"""Read the words printed on each picture, once, from its preview."""

from collections.abc import Iterator
from contextlib import closing

from litfass.derivations.protocol import Derivation, Fault, batches
from litfass.images import Picture, read_picture
from litfass.images.crop import Crop, cropped
from litfass.machine import in_parallel
from litfass.ocr import LetteringReader
from litfass.progress import progress_bar
from litfass.stages import LETTERING_PROGRESS, OCR
from litfass.store import Snapshot
from litfass.store.writer import StoreWriter


def lettering_of(reader: LetteringReader, preview: Picture, crop: Crop | None) -> str:
    return reader.read(cropped(preview.pixels, crop))


class Lettering(Derivation):
    stage = OCR

    def update(self, writer: StoreWriter) -> None:
        rows = range(writer.state.progress.get(LETTERING_PROGRESS, 0), writer.state.rows)
        if not (writer.state.configuration.ocr and rows):
            return
        reader = LetteringReader()
        snapshot = writer.snapshot()
        layout = snapshot.layout

        def read(row: int) -> tuple[int, str]:
            if not layout.leading[row]:
                return row, ""
            (crops,) = snapshot.crops([row])
            return row, lettering_of(reader, read_picture(snapshot.preview(row, "preview")), crops.applied)

        with progress_bar("Reading lettering", len(rows)) as bar, closing(in_parallel(read, rows)) as results:
            for batch in batches(results):
                with writer.change() as change:
                    change.put_lettering(
                        {int(layout.pictures[row]): text for row, text in batch if layout.leading[row]}
                    )
                    change.put_progress(LETTERING_PROGRESS, batch[-1][0] + 1)
                bar.update(len(batch))

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        if snapshot.state.configuration.ocr:
            done = snapshot.state.progress.get(LETTERING_PROGRESS, 0)
            yield from self.unfinished("the lettering", done, snapshot.rows)
