"""Read text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Collection, Sequence

from litfass.errors import SourceError
from litfass.sources.table.header import HEADER_WITHIN, find_header
from litfass.sources.table.model import INVISIBLE, Sheet, trimmed
from litfass.sources.table.names import has_picture_extension

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 10**7
_LONGEST_TRIED_LINE = 20_000


def read_delimited(text: str, expected: Collection[str]) -> Sheet:
    """Read a CSV or TSV file. `expected` has the keys of headers that it should have."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    trim = trimmed if any(character in text for character in INVISIBLE) else str.strip
    # StringIO would take four bytes a character, and `splitlines` knows line breaks that CSV doesn't.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8").readlines()
    delimiter = max(_DELIMITERS, key=lambda one: _fit(one, lines[:HEADER_WITHIN], expected))
    sheet = Sheet(delimiter=delimiter)
    last = len(lines)
    is_unterminated = not lines[-1].rstrip(INVISIBLE).endswith("\n")
    lines.append("\n")  # A quotation mark left open in the last line swallows this, and so shows.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for raw in reader:
            end = reader.line_num
            if end > start + 1:
                _check_quotes(lines[start:end], delimiter, start + 1)
            elif delimiter == "\t" and '"' in lines[start] and not _is_well_quoted(lines[start], delimiter):
                # Tab-separated exports often don't quote, so these marks are the text's own.
                raw = lines[start].split(delimiter)
            cells = tuple(map(trim, raw))
            if any(cells):
                sheet.lines.append((start + 1, cells))
                sheet.is_unterminated = is_unterminated and end == last
            start = end
    except csv.Error as error:
        raise SourceError(
            f"line {start + 1} can't be read ({error}): is a quotation mark not closed?"
        ) from None
    return sheet


def _fit(delimiter: str, lines: Sequence[str], expected: Collection[str]) -> tuple[int, bool, int]:
    """How well a delimiter fits: how likely a header it gives, and then how many lines agree with that."""
    readers = (
        csv.reader([line[:_LONGEST_TRIED_LINE]], delimiter=delimiter, skipinitialspace=True) for line in lines
    )
    head = [tuple(map(trimmed, next(reader, []))) for reader in readers]
    position, likeness = find_header(head, expected)
    width = len(head[position])
    agreeing = sum(len(cells) == width for cells in head) if width > 1 else 0
    return likeness.score, likeness.names_files, agreeing


def _is_well_quoted(record: str, delimiter: str) -> bool:
    cell = rf'(?: *+"(?:[^"]|"")*+" *|(?! *")[^{delimiter}\n]*+)'
    return bool(re.fullmatch(rf"{cell}(?:[{delimiter}]{cell})*+\n*", record))


def _check_quotes(record: Sequence[str], delimiter: str, number: int) -> None:
    """Refuse a record of several lines if stray quotation marks have made it so."""
    if not _is_well_quoted("".join(record), delimiter) or _are_rows(record, delimiter):
        raise SourceError(f"a quotation mark in line {number} is never closed, and swallows what follows")


def _are_rows(record: Sequence[str], delimiter: str) -> bool:
    """Whether each line is a row of its own, as when two ditto marks happen to pair up."""
    rows = [line.split(delimiter) for line in record]
    if len({len(cells) for cells in rows}) > 1 or len(rows[0]) == 1:
        return False
    return any(
        all(cell.strip() == '"' for cell in (column[0], column[-1]))
        or all(has_picture_extension(cell.strip()) and '"' not in cell for cell in column)
        for column in zip(*rows, strict=True)
    )
