"""Read a catalogue export (CSV, TSV, xlsx or JSON Lines) as people really save it."""

import csv
import datetime
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from litfass.errors import SourceError
from litfass.sources.columns import FIELDS, assign_keys, column_key

MAX_TABLE_BYTES = 2 * 10**9
_HEADER_WITHIN = 50
_BLANKS = " \t\r\n\xa0\u202f\u200b\ufeff\x1a\0"
_Line = tuple[int, Sequence[str]]


class Entry(NamedTuple):
    line: int
    file: str
    fields: dict[str, str]


@dataclass
class Table:
    entries: list[Entry] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    columns: dict[str, None] = field(default_factory=dict)


def read_table(path: Path, mapping: Mapping[str, str] | None = None, encoding: str | None = None) -> Table:
    """`mapping` names the header of a field that isn't recognised, such as {"file": "Scan-Nr."}."""
    mapping, table = mapping or {}, Table()
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise SourceError(f"it is larger than {MAX_TABLE_BYTES // 10**9} GB")
        content = path.read_bytes()
        if not content.strip():
            raise SourceError("it is empty")
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise SourceError("it is an old or encrypted Excel file: save it as .xlsx or .csv")
        if content.startswith(b"PK\x03\x04"):
            sheets = _workbook_sheets(content)
        else:
            text = _decode(content, encoding)
            sheets = [_json_lines(text) if text.lstrip().startswith("{") else _delimited_lines(text, mapping)]
        if not [lines for lines in sheets if _read_sheet(lines, mapping, table)]:
            wanted = ", ".join(map(repr, mapping.values()))
            raise SourceError(
                f"no header row has {wanted}" if mapping else
                "no header names the picture's file (file, Dateiname, ...): say which with --column file=HEADER"
            )  # fmt: skip
    except (OSError, SourceError) as error:
        raise SourceError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    return table


def _decode(content: bytes, encoding: str | None) -> str:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"])
    return unicodedata.normalize("NFC", decoded.unicode_markup or "")


def _header_score(cells: Sequence[str], mapping: Mapping[str, str]) -> int:
    """How much a row looks like the header. Without a file column, the identifier names the file."""
    if not {column_key(header) for header in mapping.values()} <= {column_key(cell) for cell in cells}:
        return 0
    known = set(assign_keys(cells, mapping)).intersection(FIELDS)
    return len(known) + (sum(map(bool, cells)) > 1) if known & {"file", "identifier"} else 0


def _delimited_lines(text: str, mapping: Mapping[str, str]) -> Iterator[_Line]:
    """The delimiter is the one under which the header makes most sense."""
    csv.field_size_limit(max(csv.field_size_limit(), 10**7))
    head = list(islice(io.StringIO(text[: 10**6], newline=""), _HEADER_WITHIN))

    def best_score(delimiter: str) -> int:
        rows = (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in head)
        return max((_header_score(cells, mapping) for cells in rows), default=0)

    delimiter = max(",;\t|", key=best_score)
    lines = io.StringIO(text, newline="").readlines()
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for cells in reader:
        record = lines[start : reader.line_num]
        if (len(record) > 1 or '" ' in record[0]) and not _is_well_quoted("".join(record), delimiter):
            if len(record) > 1:
                raise SourceError(
                    f"a quotation mark in line {start + 1} is never closed, and swallows the next lines"
                )
            if (
                delimiter == "\t"
            ):  # Tab-separated exports often don't quote, so these marks are the text's own.
                cells = record[0].split(delimiter)
        yield start + 1, cells
        start = reader.line_num


def _is_well_quoted(record: str, delimiter: str) -> bool:
    cell = rf'(?: *"(?:[^"]|"")*+" *|(?! *")[^{delimiter}\r\n]*)'
    return bool(re.fullmatch(rf"{cell}(?:[{delimiter}]{cell})*+[\r\n]*", record))


def _json_lines(text: str) -> Iterator[_Line]:
    records = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            try:
                records[number] = dict(json.loads(line, parse_float=str).items())
            except (ValueError, AttributeError, RecursionError):
                raise SourceError(f"line {number} is not one whole JSON object") from None
    headers = list(dict.fromkeys(key for record in records.values() for key in record))
    yield 0, headers
    for number, record in records.items():
        yield number, [_text(record.get(header)) for header in headers]


def _workbook_sheets(content: bytes) -> list[Iterator[_Line]]:
    import openpyxl

    def lines(sheet: Any) -> Iterator[_Line]:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
        try:
            for number, row in enumerate(sheet.iter_rows(), 1):
                yield number, [_cell_text(cell) for cell in row]
        except Exception as error:
            raise SourceError(f"the sheet {sheet.title} is damaged ({error})") from error

    try:
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except Exception as error:
        raise SourceError("it is not an .xlsx workbook: save it as .xlsx or .csv") from error
    return [lines(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _cell_text(cell: Any) -> str:
    """As the spreadsheet shows it: a shelf mark's leading zeros may be only a number format."""
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.strftime("%d.%m.%Y") if "." in cell.number_format else value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return _text(value)


def _text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else unicodedata.normalize("NFC", str(value)).encode(errors="replace").decode()


def _read_sheet(lines: Iterable[_Line], mapping: Mapping[str, str], table: Table) -> bool:
    """Add a sheet's rows to the table, if it has a header."""
    filled = ((number, cells) for number, raw in lines if any(cells := [cell.strip(_BLANKS) for cell in raw]))
    head = list(islice(filled, _HEADER_WITHIN))
    scores = [_header_score(cells, mapping) for _, cells in head]
    if not any(scores):
        return False
    position = scores.index(max(scores))
    headers = head[position][1]
    keys = assign_keys(headers, mapping)
    table.columns |= dict.fromkeys(
        key for key, header in zip(keys, headers, strict=True) if header and key != "file"
    )
    for number, cells in chain(head[position + 1 :], filled):
        if any(cells[len(keys) :]):
            table.problems.append(
                (number, "it has more cells than the header: is a separator in a text not quoted?")
            )
        elif cells != headers:
            fields = dict(zip(keys, cells + [""] * (len(keys) - len(cells)), strict=False))
            file = fields.pop("file") if "file" in fields else fields["identifier"]
            if file:
                table.entries.append(Entry(number, file, fields))
            else:
                table.problems.append((number, "it names no file"))
    return True
