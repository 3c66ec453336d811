"""Read the words printed on each item, once, from its preview."""

import threading
from contextlib import closing
from typing import Any

import numpy as np

from litfass.errors import require
from litfass.images import fit, read_picture
from litfass.indexing.pipeline import batches
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.store import StoreWriter
from litfass.store.cards import LETTERING

_SIDE = 960
_LONGEST_SHAPE = 20  # A ruler-shaped picture would be blown up to a huge input.


def read_lettering(writer: StoreWriter) -> None:
    rows = range(writer.state.get("lettering_read", 0), writer.rows)
    if not rows:
        return
    rapidocr, engines, current = require("rapidocr", "ocr"), threading.local(), writer.current_rows()
    settings: dict[str, Any] = {
        "Global.log_level": "critical",
        "Global.use_cls": False,  # The pictures are upright, and the check turns display lettering over.
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    }

    def read(row: int) -> tuple[int, str]:
        if not current[row]:
            return row, ""
        pixels = fit(read_picture(writer.preview(row, "preview")).pixels, _SIDE)
        if max(pixels.shape[:2]) > _LONGEST_SHAPE * min(pixels.shape[:2]):
            return row, ""
        if not hasattr(engines, "own"):
            engines.own = rapidocr.RapidOCR(params=settings)
        return row, "\n".join(engines.own(np.ascontiguousarray(pixels[..., ::-1])).txts or ())

    with progress_bar("Reading lettering", len(rows)) as bar, closing(in_parallel(read, rows)) as results:
        for batch in batches(results):
            texts = {row: {LETTERING: text} for row, text in batch if current[row]}
            writer.describe(texts, lettering_read=batch[-1][0] + 1)
            bar.update(len(batch))
