"""Which item, picture and object each row of the matrices belongs to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.store.database import Database, number_columns
from litfass.store.schema import UNUSUAL_ITEM


@dataclass(frozen=True)
class Layout:
    """The arrays are of shape (rows,), except `members`."""

    serials: Rows
    pictures: Rows
    current: Mask  # Its file is still there, with this content.
    leading: Mask  # It is current, and stands for its picture: it is no derivative.
    unchecked: Mask  # It hasn't been compared with the restricted pictures yet.
    members: Rows  # Of shape (3, pictures that aren't a whole object): picture, object, position.
    picture_count: int  # Every picture's number is below this.

    @cached_property
    def row_of_picture(self) -> Rows:
        """Of shape (picture_count,): the leading row, or -1."""
        rows = np.full(self.picture_count, -1)
        rows[self.pictures[self.leading]] = np.flatnonzero(self.leading)
        return rows

    @cached_property
    def rows_are_pictures(self) -> bool:
        """As they are in a store in which no file has changed or has a derivative."""
        return len(self.pictures) == self.picture_count and np.array_equal(self.pictures, self.serials)

    def rows_of_serials(self, serials: Rows) -> Rows:
        """The rows of current items, and -1 for any other."""
        rows = np.full(self.picture_count, -1)
        rows[self.serials[self.current]] = np.flatnonzero(self.current)
        return rows[serials]


def read_layout(db: Database) -> Layout:
    """Only the items that differ from the usual are read."""
    (count,) = db.execute("SELECT coalesce(max(serial) + 1, 0) FROM items").fetchone()
    columns = ["serial", "picture", "row IS NULL", "retired", "derivative", "unchecked"]
    source = f"items INDEXED BY unusual_items WHERE {UNUSUAL_ITEM}"
    unusual, their_pictures, *their_flags = number_columns(db, columns, source)
    serials = np.arange(count)
    pictures = serials.copy() if len(unusual) else serials
    pictures[unusual] = their_pictures
    flags = np.zeros((len(their_flags), count), bool)
    flags[:, unusual] = their_flags
    if (compacted := flags[0]).any():
        serials, pictures, flags = serials[~compacted], pictures[~compacted], flags[:, ~compacted]
    _, retired, derivative, unchecked = flags
    members = number_columns(db, ["picture", "object", "position"], "members")
    return Layout(serials, pictures, ~retired, ~retired & ~derivative, unchecked, members, count)
