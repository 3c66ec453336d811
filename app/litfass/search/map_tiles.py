"""The map as a pyramid of tiles, so that a page loads only what is in view."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Floats, Rows
from litfass.errors import NotFoundError
from litfass.recipe import MAP
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.store import MatrixRecord, Snapshot

DEPTH = 16  # Positions are whole numbers of 16 bits.
CELL_BITS = 3
CELLS = 2**CELL_BITS  # Along a tile's side. Each cell that has objects shows one of them.
MAX_ZOOM = DEPTH - CELL_BITS
_MOST_DOTS = 1500
_DOT_UNITS = 1024
_GOLDEN_RATIO = np.uint32(2654435769)  # Of 2^32. Its multiples scatter consecutive numbers.


class Picture(TypedDict):
    id: str
    title: str
    at: list[float]  # x and y, from 0 to 1.
    shape: float  # Width over height.


def _spread_bits() -> Rows:
    numbers = np.arange(2**DEPTH)
    spread = np.zeros_like(numbers)
    for bit in range(DEPTH):
        spread |= (numbers >> bit & 1) << 2 * bit
    return spread


_SPREAD = _spread_bits()


def _interleave(x: Rows, y: Rows) -> Rows:
    """Morton order, in which every cell of every level is one run of points."""
    return _SPREAD[x] | _SPREAD[y] << 1


def map_record(snapshot: Snapshot) -> MatrixRecord | None:
    """During a long run the map lags behind the items, and still shows those that it has."""
    records = (*snapshot.matrices.values(), *snapshot.unfinished)
    return next((record for record in records if record.name == MAP and record.rows), None)


@dataclass(frozen=True)
class TileAddress:
    zoom: int
    x: int
    y: int

    def __post_init__(self) -> None:
        if not (0 <= self.zoom <= MAX_ZOOM and 0 <= self.x < 2**self.zoom and 0 <= self.y < 2**self.zoom):
            raise NotFoundError("the map has no such tile")


@dataclass(frozen=True)
class MapTiles:
    """One audience's objects on the map. A point is an index into `rows`, `codes` and `ranks`."""

    positions: Floats  # Of shape (rows, 2), from 0 to 1.
    rows: Rows  # Each visible object's first picture, in Morton order.
    codes: Rows
    # A cell shows its point of the lowest rank, so a picture stays when the visitor zooms in.
    ranks: NDArray[np.uint32]

    @classmethod
    def of(cls, holdings: Holdings) -> "MapTiles":
        """Raises `NotFoundError` if the store has no map."""

        def build() -> MapTiles:
            snapshot = holdings.snapshot
            record = map_record(snapshot)
            if record is None:
                raise NotFoundError("this collection has no map yet: `litfass map` lays it out")
            positions = snapshot.matrix(record).copy()
            rows = np.flatnonzero(holdings.fronts[: len(positions)])
            codes = _interleave(*(positions[rows].T * 2**DEPTH).astype(np.intp).clip(0, 2**DEPTH - 1))
            order = np.argsort(codes, kind="stable")
            ranks = (snapshot.layout.pictures[rows[order]] + 1).astype(np.uint32) * _GOLDEN_RATIO
            return cls(positions, rows[order], codes[order], ranks)

        return holdings.memo.get(MapTiles, build)

    def runs(self, level: int, x: Rows, y: Rows) -> tuple[Rows, Rows]:
        """The first point and the number of points in each of these cells. One beyond the map has none."""
        last = 2**level - 1
        is_inside = (x >= 0) & (x <= last) & (y >= 0) & (y <= last)
        cells = _interleave(x.clip(0, last), y.clip(0, last))
        starts, counts = self._runs_of(level, cells)
        return starts, counts * is_inside

    def _runs_of(self, level: int, cells: Rows) -> tuple[Rows, Rows]:
        shift = 2 * (DEPTH - level)
        starts = np.searchsorted(self.codes, cells << shift)
        stops = np.searchsorted(self.codes, (cells + 1) << shift)
        return starts, stops - starts

    def shown_points(self, tile: TileAddress, bits: int = CELL_BITS) -> tuple[Rows, Rows]:
        """For each of the tile's 4^bits cells that has points: the one to show, and their number."""
        first = _interleave(np.array(tile.x), np.array(tile.y)) << 2 * bits
        starts, counts = self._runs_of(tile.zoom + bits, first + np.arange(4**bits))
        points = [
            start + self.ranks[start : start + count].argmin()
            for start, count in zip(starts.tolist(), counts.tolist(), strict=True)
            if count
        ]
        return np.array(points, np.intp), counts[counts > 0]

    def dots(self, tile: TileAddress) -> list[int]:
        """An even sample of the tile's points: x and y in turn, from 0 to 1,024 within the tile."""
        (start,), (count,) = self.runs(tile.zoom, np.array([tile.x]), np.array([tile.y]))
        rows = self.rows[start : start + count : 1 + count // _MOST_DOTS]
        within = self.positions[rows] * 2**tile.zoom - (tile.x, tile.y)
        dots: list[int] = np.rint(within * _DOT_UNITS).astype(int).ravel().tolist()
        return dots

    def picture(self, item: Item) -> Picture:
        """What the page needs to draw an item, which must be on the map."""
        width, height = item.sheet_size
        return Picture(
            id=item.id, title=item.title, at=self.positions[item.row].tolist(), shape=round(width / height, 3)
        )
