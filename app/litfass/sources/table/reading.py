"""Read a table of any format: its bytes, then its sheets, then their rows."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from litfass.catalogue.fields import is_withholding
from litfass.errors import OptionError, SourceError
from litfass.machine import collector_paused
from litfass.sources.columns import FIELDS, column_key, field_of
from litfass.sources.table.decoding import check_encoding, decode
from litfass.sources.table.delimited import read_delimited
from litfass.sources.table.header import HEADER_WITHIN, find_header
from litfass.sources.table.json_lines import read_json_lines
from litfass.sources.table.layout import lay_out
from litfass.sources.table.model import Cells, Line, Sheet, Table
from litfass.sources.table.rows import RowReader
from litfass.sources.table.shape import shape_of

MAX_TABLE_BYTES = 2 * 10**9


class _Head(NamedTuple):
    """A sheet's header, its line number, and the lines above it."""

    header: Cells
    line: int
    above: list[Line]


@collector_paused()
def read_table(
    path: Path,
    mapping: Mapping[str, str] | None = None,
    encoding: str | None = None,
    *,
    known: Mapping[str, str] | None = None,
    names_picture: Callable[[str], bool] | None = None,
    apart: Collection[str] = (),
) -> Table:
    """Read a CSV, TSV, xlsx or JSON Lines file.

    Args:
        path: The file. Its content, not its name, tells its format.
        mapping: Field -> header, for columns that aren't recognised, such as {"file": "Scan-Nr."}.
        encoding: The text's encoding, if it isn't UTF-8, UTF-16 with a byte order mark, or Windows-1252.
        known: The previous import's `Table.headers`. A header that is still there keeps its key, and a mapped
            one that has gone is no error, unless it is the file's.
        names_picture: Says whether a name is an indexed picture's. With it, columns are tried against the
            pictures if the recognised one is missing or finds little.
        apart: Keys of columns that never continue a public field, as "Creator 2" would.

    Raises:
        SourceError: The file can't be read as a table, or an argument names something that isn't there.
    """
    mapping = _checked(mapping or {})
    known = known or {}
    if encoding:
        check_encoding(encoding)
    try:
        expected = {column_key(header) for header in (*mapping.values(), *known.values())}
        sheets, encoding = _read_sheets(path, encoding, expected)
        headed = [(sheet, head) for sheet in sheets if (head := _take_head(sheet, expected))]
        _check_headers(mapping, known, [name for _, head in headed for name in head.header])
        table = Table(encoding=encoding)
        for sheet, head in headed:
            _add_sheet(table, sheet, head, mapping, known, names_picture, apart)
        if not table.headers:
            raise SourceError(
                "no header names the picture's file (file, Dateiname, ...): say which with --column file=HEADER"
            )
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror or error}") from error
    except SourceError as error:
        raise type(error)(f"{path}: {error}") from error
    if len(headed) > 1:
        _fill_missing_columns(table)
    return table


def _checked(mapping: Mapping[str, str]) -> dict[str, str]:
    """The mapping with each field under its own name."""
    for name in mapping:
        if field_of(name) not in FIELDS:
            raise OptionError.unknown("field", name, FIELDS)
    fields = {field_of(name): header for name, header in mapping.items()}
    headers = [column_key(header) for field, header in fields.items() if field != "file"]
    for header in headers:
        if headers.count(header) > 1:
            raise OptionError(f"the column {header!r} is named for two fields")
    return fields


def _check_headers(mapping: Mapping[str, str], known: Mapping[str, str], headers: Collection[str]) -> None:
    present = [column_key(header) for header in headers if header]
    for field, header in mapping.items():
        has_vanished = field != "file" and column_key(header) in map(column_key, known.values())
        if column_key(header) not in present and not has_vanished:
            raise OptionError.unknown("column", header, present)


def _read_sheets(path: Path, encoding: str | None, expected: Collection[str]) -> tuple[list[Sheet], str]:
    """The file's sheets, and its encoding."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise SourceError(f"it is larger than {MAX_TABLE_BYTES // 10**9} GB")
    content = path.read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise SourceError("it is an old or encrypted Excel file: save it as .xlsx or .csv")
    if content.startswith(b"PK\x03\x04"):
        from litfass.sources.table.workbook import read_workbook  # Importing openpyxl takes a while.

        return read_workbook(content), ""
    text, encoding = decode(content, encoding)
    del content
    if not text or text.isspace():
        raise SourceError("it is empty")
    if re.match(r"\s*\[\s*\{", text):
        raise SourceError("it is a JSON array: save it as JSON Lines, with one object a line")
    return [read_json_lines(text) if re.match(r"\s*\{", text) else read_delimited(text, expected)], encoding


def _take_head(sheet: Sheet, expected: Collection[str]) -> _Head | None:
    """Remove the header from a sheet's lines, with what precedes it and its repetitions. None if it has none."""
    if sheet.header is not None:
        return _Head(sheet.header, 1, [])
    if not sheet.lines:
        return None
    position, likeness = find_header([cells for _, cells in sheet.lines[:HEADER_WITHIN]], expected)
    if likeness.score < 0:
        return None
    number, header = sheet.lines[position]
    above = sheet.lines[:position]
    sheet.lines = [line for line in sheet.lines[position + 1 :] if line[1] != header]
    return _Head(header, number, above)


def _add_sheet(
    table: Table,
    sheet: Sheet,
    head: _Head,
    mapping: Mapping[str, str],
    known: Mapping[str, str],
    names_picture: Callable[[str], bool] | None,
    apart: Collection[str],
) -> None:
    """Add a sheet's columns and rows, unless none of its columns names files."""
    shape = shape_of(sheet, head.header, sheet.lines)
    header = (head.header + ("",) * shape.columns)[: shape.columns]
    layout = lay_out(header, sheet.lines, mapping, known, names_picture, apart)
    if not layout.names_files:
        if any(map(is_withholding, layout.keys)):
            table.problems.append(
                (head.line, f"the sheet {sheet.title} is left out: no header names the file")
            )
        return
    for key, name in layout.headers().items():
        table.headers.setdefault(key, name)
    last_number, last_cells = sheet.lines[-1] if sheet.lines else (0, ())
    reader = RowReader(sheet, layout, shape)
    table.rows += reader.rows_above(head.above)
    reader.read(sheet.lines, table)
    if sheet.is_unterminated and table.rows and table.rows[-1].line == last_number:
        table.open_end = layout.keys[len(last_cells) - 1] if len(last_cells) <= shape.columns else ""


def _fill_missing_columns(table: Table) -> None:
    """Give the rows of each sheet the columns that only other sheets have."""
    keys = [key for key in table.headers if key != "file"]
    for row in table.rows:
        for key in keys:
            if key not in row.unknown:
                row.fields.setdefault(key, "")
