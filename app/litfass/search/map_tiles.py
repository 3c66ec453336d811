"""The map as a pyramid of tiles, so that a page loads only what is in view."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from litfass.arrays import Floats, Rows
from litfass.errors import NotFoundError
from litfass.recipe import MAP
from litfass.search.holdings import Holdings
from litfass.store import MatrixRecord, Snapshot

DEPTH = 16  # Positions are whole numbers of 16 bits.
MAX_ZOOM = DEPTH - 3
_CELL_BITS = 2  # A tile has 4 × 4 places for a thumbnail.
_MOST_DOTS = 1500
_CROWD = 40


class Poster(TypedDict):
    id: str
    title: str
    at: list[float]
    shape: float


class Tile(TypedDict):
    dots: list[int]  # x and y in turn, from 0 to 1,024 within the tile.
    posters: list[Poster]


def _interleave(x: Rows, y: Rows) -> Rows:
    """Morton order, in which every tile is one run of points."""
    code = np.zeros(np.shape(x), np.intp)
    for bit in range(DEPTH):
        code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1
    return code


def map_record(snapshot: Snapshot) -> MatrixRecord | None:
    """During a long run the map lags behind the items, and still shows those that it has."""
    records = (*snapshot.matrices.values(), *snapshot.unfinished)
    return next((record for record in records if record.name == MAP and record.rows), None)


@dataclass(frozen=True)
class MapTiles:
    positions: Floats  # Of shape (rows, 2), from 0 to 1.
    rows: Rows  # Each visible object's first picture, in Morton order.
    codes: Rows

    @classmethod
    def of(cls, holdings: Holdings) -> "MapTiles":
        def build() -> MapTiles:
            record = map_record(holdings.snapshot)
            if record is None:
                raise NotFoundError("this collection has no map yet: `litfass map` lays it out")
            positions = holdings.snapshot.matrix(record).copy()
            rows = np.flatnonzero(holdings.fronts[: len(positions)])
            codes = _interleave(*(positions[rows].T * 2**DEPTH).astype(np.intp).clip(0, 2**DEPTH - 1))
            order = np.argsort(codes, kind="stable")
            return cls(positions, rows[order], codes[order])

        return holdings.memo.get(MapTiles, build)

    def cells(self, zoom: int, x: int, y: int, bits: int) -> list[Rows]:
        """The rows in each of the tile's 4^bits cells that has any."""
        if not (0 <= zoom <= MAX_ZOOM and 0 <= x < 2**zoom and 0 <= y < 2**zoom):
            raise NotFoundError("the map has no such tile")
        first = int(_interleave(np.array(x), np.array(y))) << 2 * bits
        edges = np.searchsorted(self.codes, (first + np.arange(4**bits + 1)) << 2 * (DEPTH - zoom - bits))
        return [cell for cell in np.split(self.rows, edges)[1:-1] if len(cell)]

    @staticmethod
    def typical(cell: Rows) -> int:
        return int(cell[len(cell) // 2])

    def tile(self, holdings: Holdings, zoom: int, x: int, y: int) -> Tile:
        """Dots for an even sample of the points, and a poster for each cell. Crowded cells mostly stay dots."""
        cells = self.cells(zoom, x, y, _CELL_BITS)
        step = 1 + sum(map(len, cells)) // _MOST_DOTS
        dots = np.concatenate([self.rows[:0], *(cell[::step] for cell in cells)])
        within = np.rint((self.positions[dots] * 2**zoom - (x, y)) * 1024).astype(int)
        pictured = [cell for number, cell in enumerate(cells) if len(cell) <= _CROWD or number % 4 == 0]
        posters = [
            Poster(
                id=item.id,
                title=item.title,
                at=self.positions[item.row].tolist(),
                shape=item.sheet_size[0] / item.sheet_size[1],
            )
            for item in holdings.items_at(map(self.typical, pictured))
        ]
        return Tile(dots=within.ravel().tolist(), posters=posters)
