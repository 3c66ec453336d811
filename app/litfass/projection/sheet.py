"""The map as one picture of thumbnails."""

import os

import numpy as np

from litfass.images import Pixels, fit, read_picture
from litfass.search.atlas import Atlas
from litfass.store import Snapshot, StoreReader, locate_store

_SIDE, _PAPER = 4096, (250, 248, 244)


def contact_sheet(store: str | os.PathLike[str] | None = None) -> Pixels:
    """A grid, finer for a larger collection, with one typical item in each cell that has any."""

    def draw(snapshot: Snapshot) -> Pixels:
        atlas = Atlas.of(snapshot)
        bits = int(np.clip(np.ceil(np.log2(1 + len(atlas.rows)) / 2), 4, 6))
        size, sheet = _SIDE >> bits, np.full((_SIDE, _SIDE, 3), _PAPER, np.uint8)
        for row in map(atlas.typical, atlas.cells(0, 0, 0, bits)):
            thumbnail = fit(read_picture(snapshot.preview(row, "thumbnail")).pixels, size - 4)
            height, width = thumbnail.shape[:2]
            left, top = (atlas.positions[row] * 2**bits).astype(int) * size + (
                (size - width) // 2,
                (size - height) // 2,
            )
            sheet[top : top + height, left : left + width] = thumbnail
        return sheet

    return StoreReader(locate_store(store)).read(draw)
