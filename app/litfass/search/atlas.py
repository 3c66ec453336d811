"""The map as a pyramid of tiles, so that a page loads only what is in view."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.errors import NotFoundError
from litfass.store import MAP, MatrixRecord, Snapshot

DEPTH = 16  # Positions are whole numbers of 16 bits.
MAX_ZOOM = DEPTH - 3
_CELL_BITS = 2  # A tile has 4 × 4 places for a thumbnail.
_MOST_DOTS, _CROWD = 1500, 40


def _interleave(x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """Morton order, in which every tile is one run of points."""
    code = np.zeros(np.shape(x), np.int64)
    for bit in range(DEPTH):
        code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1
    return code


@dataclass(frozen=True)
class Atlas:
    positions: NDArray[Any]  # By row, from 0 to 1.
    rows: NDArray[np.intp]  # The visible rows, in Morton order.
    codes: NDArray[Any]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Atlas":
        def build() -> Atlas:
            if not has_map(snapshot):
                raise NotFoundError("this collection has no map yet: `litfass map` lays it out")
            positions = snapshot.matrix(_record(snapshot)[0])
            rows = np.flatnonzero(snapshot.visible[: len(positions)])
            codes = _interleave(*(positions[rows].T * 2**DEPTH).astype(np.int64).clip(0, 2**DEPTH - 1))
            order = np.argsort(codes, kind="stable")
            return cls(positions, rows[order], codes[order])

        return snapshot.derive("atlas", build)

    def cells(self, zoom: int, x: int, y: int, bits: int) -> list[NDArray[np.intp]]:
        """The rows in each of the tile's 4^bits cells that has any."""
        if not (0 <= zoom <= MAX_ZOOM and 0 <= x < 2**zoom and 0 <= y < 2**zoom):
            raise NotFoundError("the map has no such tile")
        first = int(_interleave(np.array(x), np.array(y))) << 2 * bits
        edges = np.searchsorted(self.codes, (first + np.arange(4**bits + 1)) << 2 * (DEPTH - zoom - bits))
        return [cell for cell in np.split(self.rows, edges)[1:-1] if len(cell)]

    def typical(self, cell: NDArray[np.intp]) -> int:
        return int(cell[len(cell) // 2])

    def tile(self, snapshot: Snapshot, zoom: int, x: int, y: int) -> dict[str, Any]:
        """Dots for an even sample of the points, and a poster for each cell. Crowded cells mostly stay dots."""
        cells = self.cells(zoom, x, y, _CELL_BITS)
        step = 1 + sum(map(len, cells)) // _MOST_DOTS
        dots = np.concatenate([self.rows[:0], *(cell[::step] for cell in cells)])
        shown = snapshot.items(
            self.typical(cell) for number, cell in enumerate(cells) if len(cell) <= _CROWD or number % 4 == 0
        )
        within = np.rint((self.positions[dots] * 2**zoom - (x, y)) * 1024).astype(int)
        posters = [
            {
                "id": item.id,
                "title": item.title,
                "at": self.positions[item.row].tolist(),
                "shape": item.width / item.height,
            }
            for item in shown
        ]
        return {"dots": within.ravel().tolist(), "posters": posters}


def _record(snapshot: Snapshot) -> list[MatrixRecord]:
    """During a long run the map lags behind the items, and still shows those that it has."""
    return [
        record
        for record in (*snapshot.matrices.values(), *snapshot.unfinished)
        if record.name == MAP and record.rows
    ]


def has_map(snapshot: Snapshot) -> bool:
    return bool(_record(snapshot))
