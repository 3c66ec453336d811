"""Turn the lines below a header into rows, and mark those that can't be trusted."""

import re
from collections import defaultdict
from collections.abc import Iterator

from litfass.catalogue.fields import SEPARATOR, Fields, is_withholding
from litfass.sources.table.layout import NOT_PUBLIC, Layout
from litfass.sources.table.model import Cells, Line, Row, Sheet, Table
from litfass.sources.table.names import has_picture_extension, names_in
from litfass.sources.table.shape import Shape

_JOINED = re.compile(r" ?(?:\|\||\^\^) ?")  # As DSpace and Omeka join a field's values.
_PUBLIC = ("1", "true", "yes", "public", "wahr", "ja")
_PAGE_NUMBER = re.compile(r"(?:[^\W\d]+\.? ?)?0*([1-9]\d{0,5})")
_MOST_STRAY_SEPARATORS = 100


class RowReader:
    """Reads the rows of one sheet."""

    def __init__(self, sheet: Sheet, layout: Layout, shape: Shape) -> None:
        self._sheet = sheet
        self._layout = layout
        self._shape = shape
        self._keys = layout.keys
        derived = [NOT_PUBLIC] if layout.public is not None else []
        self._field_keys = tuple(key for key in layout.keys + derived if key != "file")

    def read(self, lines: list[Line], table: Table) -> None:
        """Add the lines to the table. The list is emptied on the way, so that both needn't fit in memory."""
        layout = self._layout
        keys = self._keys
        named = layout.file if layout.file is not None else layout.identifier
        assert named is not None
        first_row = len(table.rows)
        # Most lines need none of `_row`'s care, which would double the time that a large table takes.
        is_plain = not (layout.continued or layout.repeatable or layout.public is not None)
        plain_length = len(keys) if is_plain else -1
        noted = self._sheet.unreadable.keys() | self._sheet.links.keys()
        lines.reverse()
        while lines:
            number, cells = lines.pop()
            if len(cells) == plain_length and cells[named] and number not in noted:
                fields = dict(zip(keys, cells))  # noqa: B905 (the lengths are equal, and checking is slow)
                fields.pop("file", None)
                row = Row(number, cells[named], names_in(cells[named]), fields)
            else:
                row = self._row(number, cells)
            if row.names:
                table.rows.append(row)
            else:
                table.problems.append((number, "; ".join(filter(None, ["it names no file", row.flaw]))))
        if layout.page is not None:
            _add_pages(table.rows, first_row, keys[layout.page])

    def _row(self, number: int, cells: Cells) -> Row:
        count = len(self._keys)
        if self._shape.is_long(cells):
            flaw = "it has more cells than the header: is a separator in a text not quoted?"
            return self._shifted(
                number, cells, range(min(len(cells) - count, _MOST_STRAY_SEPARATORS) + 1), flaw
            )
        flaws = []
        unknown = set()
        if self._shape.is_short(number, cells):
            flaws.append("it has fewer cells than the header: is it cut off, or is a separator missing?")
            if self._has_file_too_early(cells):
                return self._shifted(number, cells, range(len(cells) - count, 1), flaws[0])
            unknown.update(self._keys[len(cells) :], filter(is_withholding, self._field_keys))
        for position, reason in self._sheet.unreadable.get(number, {}).items():
            if position < count:
                flaws.append(f"its cell under {self._layout.header[position]!r} is {reason}")
                unknown.add(self._keys[position])
                if position == self._layout.public:
                    unknown.add(NOT_PUBLIC)

        cells = (cells + ("",) * count)[:count]
        fields = self._fields(number, cells)
        name = fields.pop("file", "") or self._cell(cells, self._layout.file) or fields.get("identifier", "")
        names = names_in(name) if name else ()
        if not flaws:
            return Row(number, name, names, fields)
        trusted = {key: value for key, value in fields.items() if key not in unknown}
        return Row(
            number, name, names, trusted, "; ".join(flaws), tuple(filter(unknown.__contains__, fields))
        )

    def _fields(self, number: int, cells: Cells) -> Fields:
        layout = self._layout
        values = list(cells)
        for position in layout.repeatable:
            if "||" in values[position] or "^^" in values[position]:
                values[position] = _JOINED.sub(SEPARATOR, values[position])
        for position, address in self._sheet.links.get(number, {}).items():
            if self._keys[position : position + 1] == ["link"]:
                values[position] = address
        fields = dict(zip(self._keys, values, strict=True))
        for key, further in layout.continued.items():
            filled = [value for value in (fields[key], *(values[position] for position in further)) if value]
            fields[key] = SEPARATOR.join(dict.fromkeys(filled if key in ("creator", "file") else filled[:1]))
        if layout.public is not None:
            fields[NOT_PUBLIC] = "" if cells[layout.public].lower() in _PUBLIC else "yes"
        return fields

    @staticmethod
    def _cell(cells: Cells, position: int | None) -> str:
        return cells[position] if position is not None and 0 <= position < len(cells) else ""

    def _has_file_too_early(self, cells: Cells) -> bool:
        """Whether a short line has lost a cell before the one that names its file."""
        file = self._layout.file
        if file is None or has_picture_extension(self._cell(cells, file)):
            return False
        return any(map(has_picture_extension, cells[:file]))

    def _shifted(self, number: int, cells: Cells, shifts: range, flaw: str) -> Row:
        """A row of which nothing is known but the files that it may name."""
        layout = self._layout
        columns = [] if layout.file is None else [layout.file, *layout.continued.get("file", [])]
        if layout.identifier is not None and not (
            columns and all(self._cell(cells, columns[0] + shift) for shift in shifts)
        ):
            columns.append(layout.identifier)
        candidates = [cell for column in columns for cell in self._readings(cells, column, shifts) if cell]
        name = next(filter(has_picture_extension, candidates), candidates[0] if candidates else "")
        names = tuple(dict.fromkeys(one for cell in candidates for one in names_in(cell)))
        return Row(number, name, names, {}, flaw, self._field_keys)

    def _readings(self, cells: Cells, column: int, shifts: range) -> Iterator[str]:
        """What a column's cell may be: a neighbour, or several that a separator in the name has split."""
        yield from (self._cell(cells, column + shift) for shift in shifts)
        for shift in shifts:
            parts = cells[column : column + shift + 1]
            if self._sheet.delimiter and shift > 0 and all(parts):
                yield self._sheet.delimiter.join(parts)
                yield f"{self._sheet.delimiter} ".join(parts)


def _add_pages(rows: list[Row], start: int, key: str) -> None:
    """Where rows from `start` on describe different pages of one file, add "#N" to their names."""
    pages: dict[str, dict[int, str]] = defaultdict(dict)
    for index in range(start, len(rows)):
        row = rows[index]
        page = _PAGE_NUMBER.fullmatch(row.fields.get(key, ""))
        if len(row.names) == 1:
            pages[row.names[0].casefold()][index] = page[1] if page else ""
    for of_file in pages.values():
        if len(set(of_file.values())) > 1:
            for index, number in of_file.items():
                row = rows[index]
                if number:
                    rows[index] = row._replace(
                        name=f"{row.name}#{number}", names=(f"{row.names[0]}#{number}",)
                    )
