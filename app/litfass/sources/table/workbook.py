"""Read an xlsx workbook's visible sheets as a spreadsheet program shows them.

openpyxl's streaming interface drops merged ranges, hyperlinks and formulas, and its other one needs
gigabytes for a large table. So this drives the parser that lies under both.
"""

import datetime
import io
import re
import unicodedata
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from litfass.errors import SourceError
from litfass.sources.table.model import Sheet, trimmed

_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def read_workbook(content: bytes) -> list[Sheet]:
    """Read each visible worksheet, with its hidden rows and columns."""
    with warnings.catch_warnings(action="ignore"):  # They are about what saving the workbook would lose.
        try:
            workbook: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        except Exception as error:
            raise SourceError("it is not an .xlsx workbook: save it as .xlsx or .csv") from error
        sheets = []
        for worksheet in workbook.worksheets:
            try:
                if worksheet.sheet_state == "visible":
                    sheets.append(_SheetReader(worksheet).read())
            except Exception as error:
                raise SourceError(f"the sheet {worksheet.title} is damaged ({error})") from error
    return sheets


class _SheetReader(WorkSheetParser):
    """Reads one worksheet of a workbook that was opened read-only."""

    def __init__(self, worksheet: Any) -> None:
        workbook = worksheet.parent
        super().__init__(
            worksheet._get_source(),
            worksheet._shared_strings,
            data_only=True,
            epoch=workbook.epoch,
            date_formats=workbook._date_formats,
            timedelta_formats=workbook._timedelta_formats,
        )
        self._worksheet = worksheet
        self._archive = workbook._archive
        self._sheet = Sheet(title=worksheet.title)
        self._number_format = cache(
            lambda style: ReadOnlyCell(worksheet, 1, 1, None, "n", style).number_format
        )
        # Programs that can't calculate save 0 for every formula, and ask the next one to do it.
        self._is_uncalculated = any(
            b'fullCalcOnLoad="1"' in self._archive.read(name)
            for name in self._archive.namelist()
            if name.endswith("/workbook.xml")
        )

    def read(self) -> Sheet:
        for number, row in self.parse():
            texts = {cell["column"] - 1: text for cell in row if (text := self._text(cell))}
            if texts or number in self._sheet.unreadable:
                cells = tuple([texts.get(position, "") for position in range(max(texts, default=0) + 1)])
                self._sheet.lines.append((number, cells))
        self._sheet.lines.sort()
        self._read_hyperlinks()
        self._fill_merged_cells()
        return self._sheet

    def parse_cell(self, element: Element) -> Any:
        cell: Any = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        reason = f"the error {cell['value']}" if cell["data_type"] == "e" else ""
        if formula is not None:
            is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            if (cell["value"] is None and not is_empty_text) or (
                cell["value"] == 0 and self._is_uncalculated
            ):
                reason = "a formula with no saved value (save the workbook in a spreadsheet program)"
            if link := _HYPERLINK_FORMULA.match(formula.text or ""):
                self._add_link(cell["row"], cell["column"] - 1, link[1])
        if reason:
            self._sheet.unreadable.setdefault(cell["row"], {})[cell["column"] - 1] = reason
            cell["value"] = None
        return cell

    def _text(self, cell: Any) -> str:
        """As the spreadsheet shows it, but with dates in full. Leading zeros may be only a number format."""
        value = cell["value"]
        if value is None:
            return ""
        if isinstance(value, str):
            if "_x" in value or "\r" in value:
                value = re.sub(r"\r+\n?", "\n", unescape(value)).encode(errors="replace").decode()
            return trimmed(unicodedata.normalize("NFC", value))
        number_format = self._number_format(cell["style_id"])
        if isinstance(value, datetime.datetime):
            return value.strftime("%d.%m.%Y") if "." in number_format else value.date().isoformat()
        if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
            return str(int(value)).zfill(len(number_format) if set(number_format) == {"0"} else 0)
        return str(value)

    def _add_link(self, number: int, position: int, address: str) -> None:
        if _WEB_ADDRESS.match(address):  # A link to a file share is not for the public.
            self._sheet.links.setdefault(number, {})[position] = address

    def _indices(self, area: CellRange) -> Iterator[int]:
        """Of the lines that a range of cells touches."""
        lines = self._sheet.lines
        first = bisect_left(lines, area.min_row, key=lambda line: line[0])
        yield from range(first, bisect_right(lines, area.max_row, key=lambda line: line[0]))

    def _read_hyperlinks(self) -> None:
        links = [link for link in self.hyperlinks.hyperlink if link.id]
        if not links:
            return
        path = get_rels_path(self._worksheet._worksheet_path)  # type: ignore[no-untyped-call]
        relations = get_dependents(self._archive, path)
        targets = {relation.id: relation.target for relation in relations}
        for link in links:
            area = CellRange(link.ref)
            address = targets.get(link.id, "") + (f"#{link.location}" if link.location else "")
            for index in self._indices(area):
                self._add_link(self._sheet.lines[index][0], area.min_col - 1, address)

    def _fill_merged_cells(self) -> None:
        """Only a merged range's first cell holds the value that a reader sees in all of it."""
        lines = self._sheet.lines
        width = max((len(cells) for _, cells in lines), default=0)
        for area in self.merged_cells.mergeCell if self.merged_cells else ():
            left = area.min_col - 1
            right = min(area.max_col, width)
            value = ""
            for index in self._indices(area):
                number, cells = lines[index]
                if number == area.min_row and left < len(cells):
                    value = cells[left]
                if value:
                    padded = cells + ("",) * (right - len(cells))
                    lines[index] = number, padded[:left] + (value,) * (right - left) + padded[right:]
                for notes in (self._sheet.unreadable, self._sheet.links):
                    if note := notes.get(area.min_row, {}).get(left):
                        notes.setdefault(number, {}).update(
                            dict.fromkeys(range(left, max(right, left + 1)), note)
                        )
