"""Tell from the number of a line's cells whether they are in their columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from litfass.sources.table.model import Cells, Line, Sheet, sample

# So many short lines are a program's habit, and not accidents.
_HABIT = 16


@dataclass(frozen=True)
class Shape:
    """What a sheet's sound lines look like.

    Attributes:
        columns: How many cells hold values. Any beyond these are empty in a sound line.
        longest: How many cells a sound line has at most.
        trims: Whether lines leave out their empty cells at the end.
        cut_off: The number of a line that is suspect if it is short, even so.
    """

    columns: int
    longest: int
    trims: bool
    cut_off: int | None

    def is_long(self, cells: Cells) -> bool:
        return len(cells) > self.longest or any(cells[self.columns :])

    def is_short(self, number: int, cells: Cells) -> bool:
        return len(cells) < self.columns and (not self.trims or number == self.cut_off)


def _filled_length(cells: Cells) -> int:
    return max((position + 1 for position, cell in enumerate(cells) if cell), default=0)


def shape_of(sheet: Sheet, header: Cells, lines: Sequence[Line]) -> Shape:
    """The shape of the lines below a header."""
    lengths = Counter([len(cells) for _, cells in lines])
    columns = _filled_length(header)
    if not sheet.delimiter:
        header += ("",) * (max(lengths, default=0) - len(header))
    # A column may lack a header. But if few lines fill it, it is where a stray separator has pushed their cells.
    if len(lines) > 1:
        filled = median_low(_filled_length(cells) for _, cells in sample(lines, 1000))
        columns = min(max(columns, filled), len(header))
    if not sheet.delimiter:
        return Shape(columns, len(header), trims=True, cut_off=None)

    lengths[len(header)] += 1
    usual = max(lengths, key=lambda length: (lengths[length], length == len(header), -length))
    short = sum(count for length, count in lengths.items() if length < columns)
    trims = short >= _HABIT or (short > 0 and all(cells[-1] for _, cells in lines))
    is_last_suspect = bool(lines) and (sheet.is_unterminated or short == 1)
    return Shape(
        columns,
        longest=usual if usual >= columns else len(header),
        trims=trims,
        cut_off=lines[-1][0] if is_last_suspect else None,
    )
