"""Find the header among a sheet's first lines, which may start with a title."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from litfass.sources.columns import column_key, recognised_field
from litfass.sources.table.model import Cells
from litfass.sources.table.names import has_picture_extension

HEADER_WITHIN = 50
_LONGEST_HEADER = 200
_WORD = re.compile(r"[^\W\d_]{3}")
_DIGIT = re.compile(r"\d")


class Likeness(NamedTuple):
    """How much a line looks like a header. The greater is the better, and data score below 0."""

    score: int
    names_files: bool
    is_wide: bool


def _is_data(cell: str) -> bool:
    is_code = bool(_DIGIT.search(cell)) and not _WORD.search(cell)
    return is_code or "://" in cell or has_picture_extension(cell)


def _likeness(cells: Cells, expected: Collection[str], widest: int) -> Likeness:
    filled = {cell for cell in cells if cell}
    short = [cell for cell in filled if len(cell) <= _LONGEST_HEADER]
    fields = {recognised_field(cell) for cell in short} - {None}
    names_files = bool(fields & {"file", "identifier"})
    score = len(fields - {"withheld"})  # "gesperrt" is a value as often as a header.
    score += 2 * sum(column_key(cell) in expected for cell in short)
    score += len(filled) > 1
    if any(_is_data(cell) and column_key(cell) not in expected for cell in short):
        score -= 2
    return Likeness(score, names_files, 2 * len(filled) > widest)


def find_header(head: Sequence[Cells], expected: Collection[str]) -> tuple[int, Likeness]:
    """The position of the first of the likeliest lines, and its likeness.

    Args:
        head: A sheet's first lines, at least one.
        expected: The keys of headers that the user has named, or that the table had before.
    """
    widest = max(len(set(cells) - {""}) for cells in head)
    likenesses = [_likeness(cells, expected, widest) for cells in head]
    best = max(likenesses)
    return likenesses.index(best), best
