"""Turn the lines below a header into rows, and mark those that can't be trusted."""

import re
from collections import defaultdict
from collections.abc import Iterator

from litfass.catalogue.dates.serial import serial_day
from litfass.catalogue.fields import ALWAYS_PUBLIC, SEPARATOR, Fields, is_withholding, values_of
from litfass.errors import SourceError
from litfass.sources.columns import REPEATABLE, START_NAMES, bare_name
from litfass.sources.table.layout import NOT_PUBLIC, Layout
from litfass.sources.table.model import UNNAMED, Cells, Line, Row, Sheet, Table
from litfass.sources.table.names import has_picture_extension, names_in
from litfass.sources.table.shape import Shape
from litfass.sources.table.stand_ins import DATE_END, date_range
from litfass.sources.table.visibility import says_no, says_yes

_JOINED = re.compile(r" ?(?:\|\||\^\^) ?")  # As DSpace and Omeka join a field's values.
# Only these are taken from a column that is otherwise private.
_DATE_QUALIFIERS = ("um", "vor", "nach", "ab", "bis", "ca", "c", "circa", "about", "before", "after")
_PAGE_NUMBER = re.compile(r"(?:[^\W\d]+\.? ?)?0*([1-9]\d{0,5})")
_MOST_STRAY_SEPARATORS = 100


class RowReader:
    """Reads the rows of one sheet."""

    def __init__(self, sheet: Sheet, layout: Layout, shape: Shape) -> None:
        self._sheet = sheet
        self._layout = layout
        self._shape = shape
        self._keys = layout.keys
        derived = [NOT_PUBLIC] if layout.public else []
        self._field_keys = tuple(key for key in layout.keys + derived if key != "file")
        self._headers = frozenset(layout.header) - {""}
        self._needs_refining = (
            layout.qualifier is not None
            or layout.has_serial_dates
            or any(
                (layout.continued, layout.stand_ins, layout.joined, derived, sheet.links, sheet.has_unnamed)
            )
        )
        self._starts = {
            key
            for key, name in zip(layout.keys, layout.header, strict=True)
            if bare_name(name) in START_NAMES
        }

    def read(self, lines: list[Line], table: Table) -> None:
        """Add the lines to the table. The list is emptied on the way, so that both needn't fit in memory."""
        first_row = len(table.rows)
        count = len(self._keys)
        longest = self._shape.longest
        unreadable = self._sheet.unreadable
        lines.reverse()
        while lines:
            number, cells = lines.pop()
            if count <= len(cells) <= longest and not any(cells[count:]) and number not in unreadable:
                row = self._row(number, cells)
            else:
                row = self._irregular_row(number, cells)
            if row.name in self._headers:
                self._check_for_another_header(number, cells)
            if row.names:
                table.rows.append(row)
            else:
                table.problems.append((number, "; ".join(filter(None, ["it names no file", row.flaw]))))
        if self._layout.page is not None:
            _add_pages(table.rows, first_row, self._keys[self._layout.page])

    def rows_above(self, lines: list[Line]) -> Iterator[Row]:
        """Of the lines above the header, those that name pictures. Nothing says what their cells mean."""
        for number, cells in lines:
            if files := list(filter(has_picture_extension, cells)):
                names = tuple(name for cell in files for name in names_in(cell))
                yield Row(number, files[0], names, {}, "it stands above the header", self._field_keys)

    def _check_for_another_header(self, number: int, cells: Cells) -> None:
        if self._sheet.delimiter and len(self._headers.intersection(cells)) > 1:
            raise SourceError(f"line {number} starts a table with other columns: give it a file of its own")

    def _row(self, number: int, cells: Cells) -> Row:
        """The row of a line that has a cell for each column."""
        fields = dict(zip(self._keys, cells))  # noqa: B905 (any further cells are empty)
        if self._needs_refining:
            self._refine(number, fields)
        creators = fields.get("creator", "")
        if ";" in creators or "|" in creators or SEPARATOR in creators:
            fields["creator"] = _without_repeats(creators)
        name = fields.pop("file", "") or self._cell(cells, self._layout.file) or fields.get("identifier", "")
        if name in ("", UNNAMED):
            name = self._sheet.private_identifiers.get(number, "")
        return Row(number, name, names_in(name), fields)

    def _irregular_row(self, number: int, cells: Cells) -> Row:
        count = len(self._keys)
        if self._shape.is_long(cells):
            flaw = "it has more cells than the header: is a separator in a text not quoted?"
            return self._shifted(
                number, cells, range(min(len(cells) - count, _MOST_STRAY_SEPARATORS) + 1), flaw
            )
        row = self._row(number, cells + ("",) * (count - len(cells)))
        if self._shape.is_short(number, cells):
            flaw = "it has fewer cells than the header: is it cut off, or is a separator missing?"
            if self._may_have_lost_its_name(cells):
                return self._shifted(number, cells, range(0, len(cells) - count - 1, -1), flaw)
            return self._doubted(
                row, flaw, [*self._keys[len(cells) :], *filter(is_withholding, self._field_keys)]
            )
        if number not in self._sheet.unreadable:
            return row
        linked = [at for at in self._sheet.links.get(number, ()) if self._keys[at : at + 1] == ["link"]]
        reasons = {
            at: reason
            for at, reason in self._sheet.unreadable[number].items()
            if at < count and at not in linked
        }
        flaws = [f"its cell under {self._layout.header[at]!r} is {reason}" for at, reason in reasons.items()]
        unknown = [self._keys[at] for at in reasons]
        if any(position in reasons for position in self._layout.public):
            unknown.append(NOT_PUBLIC)
        return self._doubted(row, "; ".join(flaws), unknown)

    def _doubted(self, row: Row, flaw: str, unknown: list[str]) -> Row:
        fields = {key: value for key, value in row.fields.items() if key not in unknown}
        return row._replace(
            fields=fields, flaw=flaw, unknown=tuple(key for key in row.fields if key in unknown)
        )

    def _refine(self, number: int, fields: Fields) -> None:
        """Fill in the fields that are more than their own cell's text."""
        layout = self._layout
        keys = self._keys
        for position in layout.joined:
            value = fields[keys[position]]
            if "||" in value or "^^" in value:
                fields[keys[position]] = _JOINED.sub(SEPARATOR, value)
        for position, address in self._sheet.links.get(number, {}).items():
            if keys[position : position + 1] == ["link"]:
                fields["link"] = address
        for key, further in layout.continued.items():
            filled = [value for value in (fields[key], *(fields[keys[at]] for at in further)) if value]
            separator = "|" if key == "file" else SEPARATOR
            fields[key] = separator.join(dict.fromkeys(filled if key in REPEATABLE else filled[:1]))
        if self._sheet.has_unnamed:
            for key in ALWAYS_PUBLIC:
                if UNNAMED in fields.get(key, ""):
                    fields[key] = SEPARATOR.join(
                        one for one in fields[key].split(SEPARATOR) if one != UNNAMED
                    )
        if layout.has_serial_dates and (day := serial_day(fields["date"])):
            fields["date"] = day.isoformat()
        if layout.stand_ins:
            self._fill_from_stand_ins(fields)
        if layout.qualifier is not None:
            qualifier = fields.get(keys[layout.qualifier], "")
            if qualifier.lower().rstrip(".") in _DATE_QUALIFIERS and fields["date"][:1].isdigit():
                fields["date"] = f"{qualifier} {fields['date']}"
        if layout.public:
            is_public = all(
                says_yes(fields[keys[at]]) if takes_a_yes else not says_no(fields[keys[at]])
                for at, takes_a_yes in layout.public.items()
            )
            fields[NOT_PUBLIC] = "" if is_public else "yes"

    def _fill_from_stand_ins(self, fields: Fields) -> None:
        date_key = "date"
        end = ""
        for role, positions in self._layout.stand_ins.items():
            if fields.get(role):
                continue
            filled = [key for at in positions if fields[key := self._keys[at]] and UNNAMED not in fields[key]]
            if not filled:
                continue
            if role == DATE_END:
                end = fields[filled[0]]
            elif role in REPEATABLE:
                fields[role] = SEPARATOR.join(fields[key] for key in filled)
            else:
                fields[role] = fields[filled[0]]
                date_key = filled[0] if role == "date" else date_key
        if end and (date_key in self._starts or not fields["date"]):
            fields["date"] = date_range(fields["date"], end)

    @staticmethod
    def _cell(cells: Cells, position: int | None) -> str:
        return cells[position] if position is not None and 0 <= position < len(cells) else ""

    def _may_have_lost_its_name(self, cells: Cells) -> bool:
        """Whether a short line has lost a cell before the one that names its file."""
        layout = self._layout
        column = layout.identifier if layout.file is None else layout.file
        name = self._cell(cells, column)
        if has_picture_extension(name):
            return False
        return any(map(has_picture_extension, cells[:column])) or not (
            name or self._cell(cells, layout.identifier)
        )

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


def _without_repeats(cell: str) -> str:
    values = values_of(cell)
    return cell if len(set(values)) == len(values) else SEPARATOR.join(dict.fromkeys(values))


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
