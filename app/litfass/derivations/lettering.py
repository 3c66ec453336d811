"""Read the words printed on each picture, once, from its preview."""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from litfass.derivations.protocol import Derivation, Fault, batches
from litfass.errors import require
from litfass.images import Pixels, fit, read_picture
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.store import Snapshot
from litfass.store.writer import StoreWriter

PROGRESS = "lettering"
_SIDE = 960
_SQUAREST_UNPADDED = 2  # The detector enlarges the short side to 736, which would blow a strip up.
_LONGEST_SHAPE = 20
_SETTINGS: dict[str, Any] = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # The pictures are upright, and the check turns display lettering over.
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}


class Lettering(Derivation):
    def update(self, writer: StoreWriter) -> None:
        rows = range(writer.state.progress.get(PROGRESS, 0), writer.state.rows)
        if not (writer.state.configuration.ocr and rows):
            return
        rapidocr = require("rapidocr", "ocr")
        snapshot = writer.snapshot()
        layout = snapshot.layout
        engines = threading.local()

        def read(row: int) -> tuple[int, str]:
            pixels = _as_input(snapshot.preview(row, "preview")) if layout.leading[row] else None
            if pixels is None:
                return row, ""
            if not hasattr(engines, "own"):
                engines.own = rapidocr.RapidOCR(params=_SETTINGS)
            return row, "\n".join(engines.own(pixels).txts or ())

        with progress_bar("Reading lettering", len(rows)) as bar, closing(in_parallel(read, rows)) as results:
            for batch in batches(results):
                with writer.change() as change:
                    change.put_lettering(
                        {int(layout.pictures[row]): text for row, text in batch if layout.leading[row]}
                    )
                    change.put_progress(PROGRESS, batch[-1][0] + 1)
                bar.update(len(batch))

    def verify(self, snapshot: Snapshot) -> Iterator[Fault]:
        if snapshot.state.configuration.ocr:
            yield from self.unfinished(
                "the lettering", snapshot.state.progress.get(PROGRESS, 0), snapshot.rows
            )


def _as_input(preview: bytes) -> Pixels | None:
    """BGR pixels, with a narrow picture put on white paper. None for a ruler's shape."""
    pixels = fit(read_picture(preview).pixels, _SIDE)
    height, width = pixels.shape[:2]
    if max(height, width) > _LONGEST_SHAPE * min(height, width):
        return None
    shortest = max(height, width) // _SQUAREST_UNPADDED
    padding = [(0, max(0, shortest - height)), (0, max(0, shortest - width)), (0, 0)]
    return np.pad(pixels[..., ::-1], padding, constant_values=255)
