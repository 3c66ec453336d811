"""Find the column that names the pictures by trying its cells against them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from litfass.sources.table.model import Line, sample
from litfass.sources.table.names import has_picture_extension, names_in

# A small sample settles it unless few of the rows have a picture.
_SAMPLE_SIZES = (100, 1500)
_LONGEST_NAME = 2000
_FEWEST_HITS = 3
# Another column replaces the recognised one only if it finds this many times as much.
_CLEAR_LEAD = 4


class _Result(NamedTuple):
    """Of trying one column. The greater is the better."""

    is_more_than_a_count: bool
    evidence: float
    has_file_names: bool


def find_file_column(
    lines: Sequence[Line],
    recognised: Sequence[int],
    candidates: Sequence[int],
    names_picture: Callable[[str], bool],
) -> int | None:
    """The position of a column that names the pictures clearly better than the recognised ones do.

    Args:
        lines: The sheet's data.
        recognised: The columns that name a row's file so far. The first that isn't empty counts.
        candidates: The columns to try. The first of equals wins.
        names_picture: Whether a name is a picture's.
    """
    for size in _SAMPLE_SIZES:
        rows = [cells for _, cells in sample(lines, size)]
        current = _hits([_first_filled(cells, recognised) for cells in rows], names_picture)
        if current * _CLEAR_LEAD >= len(rows):
            return None
        results = {}
        for position in candidates:
            column = [_first_filled(cells, [position]) for cells in rows]
            if result := _try(column, current if recognised else None, names_picture):
                results[position] = result
        if results:
            best = max(results, key=results.__getitem__)
            if results[best].evidence >= _FEWEST_HITS or size == _SAMPLE_SIZES[-1] or len(rows) == len(lines):
                return best
        if current >= _FEWEST_HITS or len(rows) == len(lines):
            break
    return None


def _first_filled(cells: Sequence[str], positions: Sequence[int]) -> str:
    return next((cells[position] for position in positions if position < len(cells) and cells[position]), "")


def _hits(column: Sequence[str], names_picture: Callable[[str], bool]) -> int:
    """How many different cells name a picture: a value that repeats is one coincidence."""
    cells = {cell for cell in column if 0 < len(cell) <= _LONGEST_NAME}
    return sum(any(map(names_picture, names_in(cell)[:3])) for cell in cells)


def _try(column: Sequence[str], to_beat: int | None, names_picture: Callable[[str], bool]) -> _Result | None:
    """None if what the column finds may be chance. `to_beat` is None if no column is recognised."""
    filled = [cell for cell in column if cell]
    hits = _hits(filled, names_picture)
    if hits <= _CLEAR_LEAD * (to_beat or 0):
        return None
    with_extension = list(filter(has_picture_extension, filled))
    if to_beat is not None and not with_extension and hits < min(_FEWEST_HITS, len(column) / 2):
        return None
    if not all(cell.isdecimal() and len(cell) < 10 for cell in filled):
        return _Result(True, hits, any("://" not in cell for cell in with_extension))
    # Pictures are often numbered, so years, sizes and running numbers all find some.
    numbers = list(map(int, filled))
    starts_at_one = numbers[0] <= 1
    is_count = starts_at_one or len({later - number for number, later in pairwise(numbers)}) == 1
    if len(set(numbers)) < 0.9 * len(numbers) or (is_count and (to_beat or 2 * hits < len(numbers))):
        return None
    return _Result(not is_count, hits / (4 if starts_at_one else 2), False)
