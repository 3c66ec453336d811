"""The cards' years and facet values as arrays, so that filtering and counting cost milliseconds."""

import sqlite3
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.store.cards import FACET_SEPARATOR


@dataclass(frozen=True)
class CardIndex:
    """Immutable. A facet value is `column=value`, and `rows` and `codes` pair the items with theirs."""

    generation: int = -1
    years: NDArray[Any] = field(
        default_factory=lambda: np.zeros((2, 0), np.int16)
    )  # First, last. 0: undated.
    values: dict[str, int] = field(default_factory=dict)
    rows: NDArray[Any] = field(default_factory=lambda: np.zeros(0, np.int32))
    codes: NDArray[Any] = field(default_factory=lambda: np.zeros(0, np.int32))

    def updated(self, db: sqlite3.Connection, generation: int, row_count: int) -> "CardIndex":
        """Read only the cards that changed, since a long indexing run commits every second."""
        years, values = np.zeros((2, row_count), np.int16), dict(self.values)
        years[:, : self.years.shape[1]] = self.years
        outdated = np.zeros(row_count, bool)
        rows, codes = [], []
        found = db.execute(
            "SELECT row, first_year, last_year, facets FROM cards WHERE generation > ? AND row < ?",
            (self.generation, row_count),
        )
        while batch := found.fetchmany(10_000):
            changed, first, last, facets = zip(*batch, strict=True)
            years[:, changed], outdated[list(changed)] = (first, last), True
            own = [text.split(FACET_SEPARATOR) if text else () for text in facets]
            rows.append(np.repeat(np.array(changed, np.int32), list(map(len, own))))
            codes.append(
                np.array([values.setdefault(value, len(values)) for some in own for value in some], np.int32)
            )
        kept = ~outdated[self.rows]
        return CardIndex(
            generation,
            years,
            values,
            np.concatenate([self.rows[kept], *rows]),
            np.concatenate([self.codes[kept], *codes]),
        )
