"""A table as it is read, and the sheets of text cells that it is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from litfass.catalogue.fields import Fields

Cells: TypeAlias = tuple[str, ...]
# A line's number, and its cells.
Line: TypeAlias = tuple[int, Cells]

# Stands for a nested object that is private or has no name. An empty cell would read as no restriction.
UNNAMED = "[…]"

# What programs leave around a cell's text, beside the white space that `str.strip` knows.
INVISIBLE = "\u200b\ufeff\x1a\0"
_BLANKS = " \t\r\n\xa0\u202f" + INVISIBLE


def trimmed(cell: str) -> str:
    """A cell without the white space and invisible characters at its ends."""
    return cell.strip().strip(_BLANKS)


def sample(lines: Sequence[Line], size: int) -> Sequence[Line]:
    """About `size` lines from all over a sheet. The step is odd, in case rectos and versos alternate."""
    return lines[:: len(lines) // size | 1]


class Row(NamedTuple):
    """One row of a table.

    Attributes:
        line: Where it starts, from 1.
        name: The cell that names its files, as typed, or else its identifier. It identifies the row across imports.
        names: Each file that it names, with "#N" for a page. If its cells have shifted, each that it may name.
        fields: Every column by its key, without "file" and the `unknown` ones.
        flaw: Why it can't be wholly trusted, as a sentence for the report.
        unknown: The keys whose value can't be known.
    """

    line: int
    name: str
    names: tuple[str, ...]
    fields: Fields
    flaw: str = ""
    unknown: tuple[str, ...] = ()


@dataclass
class Table:
    """A catalogue export.

    Attributes:
        rows: In the file's order.
        problems: The lines that give no row, each with the reason.
        headers: Key -> header as typed, with "file" if a column names the files. That column can have a
            second key, such as "identifier".
        encoding: The text's encoding, or "" for a workbook.
        open_end: If the last line has no line break, the key of the cell that it ends in, which may be cut off.
    """

    rows: list[Row] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    open_end: str = ""


@dataclass
class Sheet:
    """The lines of a worksheet or text file that aren't empty, with trimmed cells.

    Attributes:
        lines: In the file's order.
        title: A worksheet's name.
        header: The columns' names, if the format tells them from the data.
        delimiter: What separates cells, or "" if the format gives each cell its place.
        is_unterminated: Whether the last of the lines has no line break.
        unreadable: Line number -> position -> why that cell has no value.
        links: Line number -> position -> the address of that cell's hyperlink.
        private_identifiers: Line number -> an identifier that may find the row's pictures, but not be shown.
        has_unnamed: Whether a cell may hold `UNNAMED`.
    """

    lines: list[Line] = field(default_factory=list)
    title: str = ""
    header: Cells | None = None
    delimiter: str = ""
    is_unterminated: bool = False
    unreadable: dict[int, dict[int, str]] = field(default_factory=dict)
    links: dict[int, dict[int, str]] = field(default_factory=dict)
    private_identifiers: dict[int, str] = field(default_factory=dict)
    has_unnamed: bool = False
