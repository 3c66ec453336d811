"""The visible pictures, grouped into objects."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.store.layout import Layout


@dataclass(frozen=True)
class Objects:
    """An object is named by the row of its oldest visible picture."""

    of_row: Rows  # Of shape (rows,).
    in_order: Rows  # The rows that aren't a whole object: object after object, each in reading order.
    sorted_objects: Rows  # `of_row[in_order]`, which ascends.

    @classmethod
    def of(cls, layout: Layout, visible: Mask) -> Self:
        of_row = np.arange(len(visible))
        pictures, labels, positions = layout.members
        rows = layout.row_of_picture[pictures] if len(pictures) else pictures
        seen = np.flatnonzero((rows >= 0) & visible[rows])
        rows = rows[seen]
        # The members come sorted by picture, so each label's first is its oldest.
        _, oldest, label_numbers = np.unique(labels[seen], return_index=True, return_inverse=True)
        of_row[rows] = rows[oldest][label_numbers]
        in_order = rows[np.lexsort((pictures[seen], positions[seen], of_row[rows]))]
        return cls(of_row, in_order, of_row[in_order])

    @property
    def are_single(self) -> bool:
        """Whether every picture is an object by itself."""
        return not len(self.in_order)

    def rows_with(self, row: int) -> Rows:
        """The rows of this row's object, in reading order."""
        start, stop = self.sorted_objects.searchsorted([self.of_row[row], self.of_row[row] + 1])
        return self.in_order[start:stop] if stop > start else np.array([row])

    def sizes(self, rows: list[int]) -> list[int]:
        """The number of pictures in each row's object."""
        objects = self.of_row[rows]
        sizes = self.sorted_objects.searchsorted(objects, "right") - self.sorted_objects.searchsorted(objects)
        return list(np.maximum(sizes, 1).tolist())

    def firsts(self, allowed: Mask) -> Mask:
        """Of each object, its first picture among the allowed."""
        if self.are_single:
            return allowed
        kept = allowed.take(self.in_order)
        objects = self.sorted_objects[kept]
        firsts = allowed.copy()
        firsts[self.in_order[kept][1:][objects[1:] == objects[:-1]]] = False
        return firsts

    def firsts_of(self, rows: list[int]) -> list[int]:
        """Of each object, its first picture among these rows."""
        if len(rows) <= 1:
            return rows
        allowed = np.zeros(len(self.of_row), bool)
        allowed[rows] = True
        return list(np.flatnonzero(self.firsts(allowed)).tolist())
