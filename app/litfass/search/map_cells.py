"""Which picture each of a tile's cells shows."""

from typing import NamedTuple

import numpy as np

from litfass.arrays import Rows
from litfass.search.holdings import Holdings
from litfass.search.map_tiles import CELL_BITS, CELLS, MAX_ZOOM, MapTiles, Picture, TileAddress

_ROOMIER_LEVELS = 2  # A lone picture may take up to 4 × 4 cells.

Cell = tuple[int, int]  # Column and row, within the tile.


class CellPicture(Picture):
    level: int
    cell: list[int]  # Its room: a column and row in a grid of 2^level × 2^level over the whole map.
    count: int  # The objects that it stands for.


class _Shown(NamedTuple):
    point: int
    objects: int


def cell_pictures(holdings: Holdings, tile: TileAddress) -> list[CellPicture]:
    """A picture for every cell that has objects, and for the empty cells beside crowded ones."""
    tiles = MapTiles.of(holdings)
    shown = dict(_by_cell(tiles, tile, CELL_BITS))
    if 0 < len(shown) < CELLS**2 and tile.zoom < MAX_ZOOM:
        _spill(shown, _by_cell(tiles, tile, CELL_BITS + 1))
    taken = np.zeros((CELLS, CELLS), np.intp)
    for cell, one in shown.items():
        taken[cell] = one.objects
    items = holdings.items_at(tiles.rows[one.point] for one in shown.values())
    pictures = []
    for item, ((column, row), one) in zip(items, shown.items(), strict=True):
        up = _levels_alone(taken, column, row) if one.objects == 1 else 0
        room = [(tile.x * CELLS + column) >> up, (tile.y * CELLS + row) >> up]
        level = tile.zoom + CELL_BITS - up
        pictures.append(CellPicture(**tiles.picture(item), level=level, cell=room, count=one.objects))
    return pictures


def _by_cell(tiles: MapTiles, tile: TileAddress, bits: int) -> list[tuple[Cell, _Shown]]:
    points, counts = tiles.shown_points(tile, bits)
    cells = (tiles.positions[tiles.rows[points]] * 2 ** (tile.zoom + bits)).astype(np.intp) % 2**bits
    return [
        ((column, row), _Shown(point, count))
        for (column, row), point, count in zip(cells.tolist(), points.tolist(), counts.tolist(), strict=True)
    ]


def _spill(shown: dict[Cell, _Shown], quarters: list[tuple[Cell, _Shown]]) -> None:
    """Show a cell's other quarters in the empty cells that they touch. Two small clusters may share a cell."""
    for (x, y), quarter in sorted(quarters, key=lambda pair: -pair[1].objects):
        column, row = home = x // 2, y // 2
        if shown[home].point == quarter.point:
            continue
        beside = column + (1 if x % 2 else -1)
        across = row + (1 if y % 2 else -1)
        for cell in ((beside, row), (column, across), (beside, across)):
            if cell not in shown and min(cell) >= 0 and max(cell) < CELLS:
                shown[cell] = quarter
                shown[home] = _Shown(shown[home].point, shown[home].objects - quarter.objects)
                break


def _levels_alone(taken: Rows, column: int, row: int) -> int:
    """How many levels up the cell still holds nothing else."""
    for up in range(_ROOMIER_LEVELS, 0, -1):
        left = column >> up << up
        top = row >> up << up
        if taken[left : left + 2**up, top : top + 2**up].sum() == 1:
            return up
    return 0
