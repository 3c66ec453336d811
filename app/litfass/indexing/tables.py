"""Read the tables that are new or have changed, and find out what in them can't be trusted."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from litfass.catalogue.dates import year_range
from litfass.catalogue.fields import ALWAYS_PUBLIC, comparable, displayed, is_withholding
from litfass.catalogue.policy import Policy
from litfass.catalogue.records import Kind, Origin, Statement
from litfass.indexing.imports import Import
from litfass.indexing.options import IndexOptions, is_same_location
from litfass.indexing.report import TableReport
from litfass.sources.columns import FIELDS, column_key, field_of, recognised_field
from litfass.sources.table import Row, Table, read_table
from litfass.sources.table.stand_ins import DATE_END, stand_in_key
from litfass.store.records import Entry
from litfass.store.writer import StoreWriter

_AGREEING_SHARE = 0.8


@dataclass(frozen=True)
class ReadTable:
    origin: Origin  # As the store has it, but with this run's mapping and encoding.
    stamp: list[int]
    table: Table


def _stamp(location: str) -> list[int]:
    try:
        status = Path(location).stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def read_tables(
    origins: Sequence[Origin], options: IndexOptions, names_picture: Callable[[str], bool]
) -> list[ReadTable]:
    """The named table, and each known one that has changed. One that is out of reach stays as it was."""
    known = [origin for origin in origins if origin.kind == Kind.TABLE]
    named = None
    if options.metadata:
        same = (origin for origin in known if is_same_location(origin.location, options.metadata))
        named = next(same, Origin(0, Kind.TABLE, options.table))
    due = [
        origin
        for origin in known
        if origin is not named
        and (stamp := _stamp(origin.location))
        and (stamp != origin.stamp or origin.unread or (origin.missing and options.accept_missing))
    ]
    if named:
        given = {field_of(name): header for name, header in (options.columns or {}).items()}
        taken = set(map(column_key, given.values()))
        kept = {key: header for key, header in named.mapping.items() if column_key(header) not in taken}
        due.append(
            replace(
                named, mapping=_with_known_fields(kept) | given, encoding=options.encoding or named.encoding
            )
        )
    private = _kept_private(origins, options)
    apart = _columns_of_format_1(origins)
    return [
        _read(origin, private, apart, names_picture, is_named=origin.location == (named and named.location))
        for origin in due
    ]


def _columns_of_format_1(origins: Sequence[Origin]) -> list[str]:
    """It didn't keep which table had which."""
    return [key for origin in origins if origin.kind == Kind.MERGED for key in origin.headers]


def out_of_reach(origins: Sequence[Origin], policy: Policy) -> list[str]:
    """A question for each table that can't be read now, and whose latest rows might restrict a new file."""
    merged = _columns_of_format_1(origins)
    return [
        f"{origin.location} is out of reach, and that table can restrict pictures, so no new file was added. "
        "Put it back, or import a new export with --metadata. If it is gone for good, --forget-table removes it "
        "with all that it said, its restrictions too."
        for origin in origins
        if origin.kind == Kind.TABLE
        and any(map(policy.decides_access, [*origin.headers, *(merged if origin.unread else ())]))
        and not _stamp(origin.location)
    ]


def _kept_private(origins: Sequence[Origin], options: IndexOptions) -> dict[str, str]:
    """Key -> header, of the columns that keep their own key although their header names a public field.

    They are those that --private names or has named, and those that format 1 didn't recognise.
    """
    kept = {column_key(name): name for name in options.private}
    for origin in origins:
        if origin.kind == Kind.MERGED:
            kept |= {key: key for key in origin.headers}
        elif origin.kind == Kind.TABLE:
            kept |= origin.mapping  # Format 1 accepted any name as a field.
            kept |= {
                key: header
                for key, header in origin.headers.items()
                if recognised_field(header) not in origin.headers
            }
    return {
        key: header
        for key, header in kept.items()
        if key not in FIELDS and recognised_field(header) in ALWAYS_PUBLIC
    }


def _with_known_fields(mapping: Mapping[str, str]) -> dict[str, str]:
    """Format 1 accepted any name as a field."""
    return {key: header for key, header in mapping.items() if key in FIELDS}


def _read(
    origin: Origin,
    private: Mapping[str, str],
    apart: Collection[str],
    names_picture: Callable[[str], bool],
    *,
    is_named: bool,
) -> ReadTable:
    stamp = _stamp(origin.location)
    mapping = origin.mapping if is_named else _with_known_fields(origin.mapping)
    known = {key: header for key, header in origin.headers.items() if header}
    known |= {key: header for key, header in private.items() if key not in known}
    table = read_table(
        Path(origin.location), mapping, origin.encoding, known=known, names_picture=names_picture, apart=apart
    )
    return ReadTable(replace(origin, mapping=mapping), stamp, table)


def table_import(read: ReadTable, writer: StoreWriter, policy: Policy, accepted: Collection[str]) -> Import:
    table = read.table
    expected = read.origin.headers if read.origin.number else _renamed_since(writer, table, policy)
    vanished = [
        key for key in _vanished(read, expected) if policy.decides_access(key) and key not in accepted
    ]
    # A withholding column that --column has given another withholding key says all that it said before.
    withholding = {column_key(header) for key, header in table.headers.items() if is_withholding(key)}
    moved = [key for key in vanished if is_withholding(key) and column_key(expected[key]) in withholding]
    missing = [key for key in vanished if key not in moved]
    for row in table.rows if moved else ():
        row.fields.update({key: "" for key in moved if key not in table.headers})
    rows = _without_successors(table, expected, missing, policy) if missing else table.rows
    is_cut = bool(rows) and _ends_in_a_cut_cell(read, rows[-1], writer, policy)
    if is_cut:
        rows[-1] = rows[-1]._replace(flaw="the file ends in the middle of this row")
    entries = [Entry(row.name, row.line, _statement(row, table)) for row in rows]

    mapping = {
        key: header
        for key, header in read.origin.mapping.items()
        if key in table.headers or key not in accepted
    }
    origin = replace(
        read.origin,
        mapping=mapping,
        stamp=read.stamp,
        headers=mapping | table.headers | {key: expected[key] for key in missing},
        missing=missing,
        ended_with_line_break=read.origin.ended_with_line_break if is_cut else not table.open_end,
        unread=False,
    )
    can_restrict = any(map(policy.decides_access, origin.headers))
    consequence = " Its pictures are withheld." if can_restrict and table.encoding else ""
    return Import(
        origin,
        entries,
        is_whole=not (rows and rows[-1].flaw and table.encoding),
        is_news=not (read.origin.unread and read.stamp == read.origin.stamp),
        problems=table.problems
        + [
            (row.line, (row.flaw if row.flaw.endswith("?") else f"{row.flaw}.") + consequence)
            for row in rows
            if row.flaw
        ],
        report=_report(read, policy),
    )


def _statement(row: Row, table: Table) -> Statement:
    """In a text file, one flaw puts all of a row's cells in doubt. A workbook's cells keep their places."""
    if row.flaw and table.encoding:
        return Statement(list(row.names), {}, [key for key in table.headers if key != "file"])
    return Statement(list(row.names), row.fields, list(row.unknown))


def _vanished(read: ReadTable, expected: Mapping[str, str]) -> Iterator[str]:
    """The keys whose columns are gone, even if another header is now recognised as the same field."""
    headers = read.table.headers
    for key, header in expected.items():
        if not header:  # Format 1 kept no headers, and had an embargo under `withheld`.
            is_there = key in headers or (key == "withheld" and "embargo" in headers)
        else:
            is_there = key in headers and (
                key in read.origin.mapping or column_key(headers[key]) == column_key(header)
            )
        if not is_there:
            yield key


def _without_successors(
    table: Table, expected: Mapping[str, str], missing: list[str], policy: Policy
) -> list[Row]:
    """A column that may be a vanished one's successor can restrict in its place, but lifts nothing."""
    keys = list(table.headers)
    new = [key for key in keys if key not in expected and key not in FIELDS]
    successors = {}
    for key in missing:
        in_its_place = [other for other in keys[list(expected).index(key) :][:1] if other in new]
        if key in table.headers or in_its_place or len(new) == 1:
            successors[key] = key if key in table.headers else (in_its_place or new)[0]
    rows = []
    for row in table.rows:
        cells = {key: row.fields.get(successor, "") for key, successor in successors.items()}
        restricted = [
            key for key, cell in cells.items() if cell and any(policy.restrictions_of_cell(key, cell))
        ]
        fields = {key: cell for key, cell in row.fields.items() if key not in missing}
        rows.append(row._replace(fields=fields, unknown=(*row.unknown, *restricted)))
    return rows


def _renamed_since(writer: StoreWriter, table: Table, policy: Policy) -> dict[str, str]:
    """The headers of an earlier export, if this new file has one of its restricting columns under another name."""
    for origin in writer.origins():
        lacking = [key for key in origin.headers if policy.decides_access(key) and key not in table.headers]
        new = [key for key in table.headers if key not in origin.headers and not policy.decides_access(key)]
        if origin.kind != Kind.TABLE or not (lacking and new):
            continue
        rows = {row.names: row.fields for row in table.rows}
        common = [
            (old.fields, rows[tuple(old.names)])
            for old in writer.statements(origin)
            if tuple(old.names) in rows
        ]
        for key, successor in ((key, successor) for key in lacking for successor in new):
            cells = [(old.get(key, ""), now.get(successor, "")) for old, now in common]
            agreeing = [old for old, now in cells if old == now]
            if any(agreeing) and len(agreeing) >= _AGREEING_SHARE * len(cells):
                return origin.headers
    return {}


def _ends_in_a_cut_cell(read: ReadTable, row: Row, writer: StoreWriter, policy: Policy) -> bool:
    """Many files end without a line break. It counts as cut off only if the last cell starts a restricting value."""
    key = read.table.open_end
    if not (key in row.fields and policy.decides_access(key)) or any(
        policy.restrictions_of_cell(key, row.fields[key])
    ):
        return False
    cell = comparable(row.fields[key])
    restricting = [rule.value for rule in policy.rules if rule.column == key and rule.level and cell]
    earlier = writer.statement_named(read.origin, row.name) if read.origin.ended_with_line_break else None
    if earlier and earlier.fields.get(key) and any(policy.restrictions_of_cell(key, earlier.fields[key])):
        restricting.append(comparable(earlier.fields[key]))
    return any(value.startswith(cell) for value in restricting)


def _headers_of(field: str, headers: Mapping[str, str]) -> list[str]:
    """The field's own column, and those that stand in for it."""
    roles = [field, DATE_END] if field == "date" else [field]
    further = [
        header for key, header in headers.items() if key in (stand_in_key(header, role) for role in roles)
    ]
    return [headers[field], *further]


def _report(read: ReadTable, policy: Policy) -> TableReport:
    headers = read.table.headers
    dates = (row.fields.get("date", "") for row in read.table.rows)
    return TableReport(
        table=Path(read.origin.location).name,
        encoding=read.table.encoding,
        named_by=headers.get("file") or headers.get("identifier", ""),
        public={key: " or ".join(_headers_of(key, headers)) for key in policy.shown if key in headers},
        restricting=[header for key, header in headers.items() if policy.decides_access(key)],
        dates_not_understood=sum(bool(date) and year_range(displayed(date)) is None for date in dates),
    )
