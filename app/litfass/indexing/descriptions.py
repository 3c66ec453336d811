"""Attach catalogue rows and harvested descriptions to items, before new items become visible."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from litfass.errors import SourceError
from litfass.indexing.changes import Pending
from litfass.indexing.report import IndexReport, RowProblem
from litfass.indexing.sources import Location, Place, Walk
from litfass.sources.columns import field_of
from litfass.sources.file_names import FileNames
from litfass.sources.table import Entry, Table, read_table
from litfass.store import StoreWriter
from litfass.store.cards import ALWAYS_PUBLIC, DOUBTS, Publication, comparable
from litfass.store.catalogue import printable
from litfass.store.descriptions import Fields, Layer

_MOST_DOUBTS = 20  # A row for "1.jpg" in a thousand folders must not cost a thousand times a thousand.


@dataclass(frozen=True)
class TableFile:
    """A catalogue export that has been read. The store remembers it, to read it again when it changes."""

    path: str
    mapping: dict[str, str]
    encoding: str | None
    stamp: list[int]
    table: Table

    @classmethod
    def read(cls, location: Location, mapping: Mapping[str, str], encoding: str | None) -> "TableFile":
        path, fields = (
            Path(location).absolute(),
            {field_of(field): header for field, header in mapping.items()},
        )
        return cls(str(path), fields, encoding, _stamp(path), read_table(path, fields, encoding))


def _stamp(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def changed_tables(writer: StoreWriter, named: TableFile | None) -> list[TableFile]:
    tables = [
        TableFile.read(path, known["mapping"], known["encoding"])
        for path, known in writer.state.get("tables", {}).items()
        if _stamp(Path(path)) not in ([], known["stamp"]) and not (named and named.path == path)
    ]
    return tables + ([named] if named else [])


def publish(
    writer: StoreWriter, columns: set[str], *, public: Sequence[str], private: Sequence[str], facets: Sequence[str],
    withhold: Sequence[str], release: Sequence[str],
) -> None:  # fmt: skip
    """Change what is public. A mistyped column is an error: a rule that never applies would publish."""
    columns = columns | set(writer.state.get("columns", []))

    def column(name: str) -> str:
        for key in (comparable(name), field_of(name)):
            if key in columns:
                return key
        raise SourceError(
            f"the catalogue has no column {name!r}; it has {', '.join(sorted(columns)) or 'none'}"
        )

    def rule(text: str) -> list[str]:
        name, equals, value = text.partition("=")
        if not equals:
            raise SourceError(f"write the rule {text!r} as COLUMN=VALUE or id=ID")
        return ["id" if name == "id" else column(name), comparable(value)]

    def changed(old: list[Any], added: Sequence[Any], removed: Sequence[Any]) -> list[Any]:
        return [value for value in [*old, *(new for new in added if new not in old)] if value not in removed]

    old, hidden = Publication(**writer.state.get("publication", {})), list(map(column, private))
    new = Publication(
        changed(old.public, list(map(column, [*public, *facets])), hidden),
        changed(old.facets, list(map(column, facets)), hidden),
        changed(old.withhold, list(map(rule, withhold)), list(map(rule, release))),
    )
    if fixed := set(hidden) & set(ALWAYS_PUBLIC):
        raise SourceError(f"{min(fixed)} is always public: map another column to it with --column")
    if columns:
        writer.remember(columns=sorted(columns))
    if new != old:
        writer.republish(asdict(new))


def describe(
    writer: StoreWriter,
    walk: Walk,
    tables: Sequence[TableFile],
    pending: Sequence[Pending],
    report: IndexReport,
) -> dict[Place, dict[Layer, Fields]]:
    """Update the stored items' descriptions, and return those of the files about to be added."""
    harvested = walk.descriptions()
    rows = {file[:2]: row for row, file in writer.files().items()} if tables or harvested else {}
    coming: dict[Place, dict[Layer, Fields]] = {file[:2]: {} for file in pending if file.replaces is None}

    def apply(described: Mapping[Place, Fields], layer: Layer, **options: Any) -> None:
        stored = {rows[place]: fields for place, fields in described.items() if place in rows}
        if stored or options:
            writer.describe(stored, layer, **options)
        for place in described.keys() & coming.keys():
            coming[place][layer] = coming[place].get(layer, {}) | described[place]

    def apply_table(table: str, matched: _Matched, promised: Mapping[bytes, Fields], **state: Any) -> None:
        """Rows wait: for any file that fits them, or for the one that they were matched to, in case of a crash."""
        described = {
            place: promised[place[1]] for place in coming if place[1] in promised
        } | matched.described
        promised = {**promised, **{place[1]: described[place] for place in coming if place in described}}
        apply(
            described,
            "own",
            waiting=(table, [*((None, entry) for entry in matched.unmatched), *promised.items()]),
            **state,
        )

    apply(harvested, "harvested")
    for table in writer.state.get("tables", {}) if coming else ():
        if all(source.path != table for source in tables) and (waiting := writer.waiting_entries(table)):
            matched = _match([Entry(*entry) for path, entry in waiting if path is None], coming)
            apply_table(table, matched, {path: fields for path, fields in waiting if path is not None})
    for source in tables:
        matched = _match(source.table.entries, [*rows, *coming])
        known = {"mapping": source.mapping, "encoding": source.encoding, "stamp": source.stamp}
        apply_table(source.path, matched, {}, tables={**writer.state.get("tables", {}), source.path: known})
        report.described += matched.certain
        report.rows_skipped += [
            RowProblem(Path(source.path).name, *problem)
            for problem in sorted(source.table.problems + matched.problems)
        ]
    return coming


@dataclass
class _Matched:
    described: dict[Place, Fields] = field(default_factory=dict)
    certain: int = 0
    unmatched: list[Entry] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)


def _match(entries: Sequence[Entry], places: Iterable[Place]) -> _Matched:
    """Nothing is guessed: a file that a row only may mean gets that row among its doubts."""
    names, matched = FileNames((printable(place[1]), place) for place in places), _Matched()
    claims: dict[Place, list[Entry]] = defaultdict(list)
    doubts: dict[Place, list[Fields]] = defaultdict(list)
    for entry in entries:
        found = names.find(entry.file)
        if len(found) == 1:
            claims[found[0][1]].append(entry)
        elif found:
            matched.problems.append(
                (entry.line, f"{entry.file} could be {' or '.join(name for name, _ in found[:3])}")
            )
            for _, place in found[:_MOST_DOUBTS]:
                doubts[place].append(entry.fields)
        else:
            matched.problems.append((entry.line, f"there is no picture named {entry.file}"))
            matched.unmatched.append(entry)
    for place, rivals in claims.items():
        if all(entry.fields == rivals[0].fields for entry in rivals[1:]):
            matched.described[place] = {DOUBTS: "", **rivals[0].fields}
        else:
            matched.problems += [
                (entry.line, f"{len(rivals)} different rows describe {printable(place[1])}")
                for entry in rivals
            ]
            doubts[place] += [entry.fields for entry in rivals]
    matched.certain = len(matched.described)
    for place, rows in doubts.items():
        matched.described.setdefault(place, {})[DOUBTS] = json.dumps(rows[:_MOST_DOUBTS])
    return matched
