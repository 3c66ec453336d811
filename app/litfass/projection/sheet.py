"""The map as one picture of thumbnails."""

import os

import numpy as np

from litfass.images import Pixels, fit, read_picture
from litfass.search import Collection, View
from litfass.search.map_tiles import MapTiles, TileAddress

_SIDE = 4096
_PAPER = (250, 248, 244)


def contact_sheet(store: str | os.PathLike[str] | None = None) -> Pixels:
    """A grid, finer for a larger collection, with one public item in each cell that has any."""
    return Collection(store).read(_draw)


def _draw(view: View) -> Pixels:
    tiles = MapTiles.of(view)
    bits = int(np.clip(np.ceil(np.log2(1 + len(tiles.rows)) / 2), 4, 6))
    size = _SIDE >> bits
    sheet = np.full((_SIDE, _SIDE, 3), _PAPER, np.uint8)
    points, _ = tiles.shown_points(TileAddress(0, 0, 0), bits)
    for row in tiles.rows[points].tolist():
        thumbnail = fit(read_picture(view.preview_at(row, "thumbnail")).pixels, size - 4)
        height, width = thumbnail.shape[:2]
        cell_left, cell_top = (tiles.positions[row] * 2**bits).astype(int) * size
        left = cell_left + (size - width) // 2
        top = cell_top + (size - height) // 2
        sheet[top : top + height, left : left + width] = thumbnail
    return sheet
