"""Work out all that a run will do, and check it, before anything is changed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from litfass.catalogue.decisions import Decision
from litfass.catalogue.fields import Fields
from litfass.catalogue.names import NO_GROUPING, group_name, printable
from litfass.catalogue.records import Kind, Origin
from litfass.errors import ImageError, OptionError
from litfass.images import count_pages
from litfass.indexing import decisions
from litfass.indexing.awaiting import awaited_tables, is_awaited_rule
from litfass.indexing.changes import Changes, Pending, find_changes
from litfass.indexing.descriptors import MatrixPlan, chosen_default, plan_matrices
from litfass.indexing.imports import Import, harvest_import, harvested_columns, unanswered
from litfass.indexing.options import IndexOptions, is_same_location
from litfass.indexing.rules import Columns, chosen_group, plan_rules
from litfass.indexing.stages import chosen_stages
from litfass.indexing.tables import ReadTable, out_of_reach, read_tables, table_import
from litfass.indexing.walk import Walk, walk_sources
from litfass.machine import collector_paused, in_parallel
from litfass.recipe import KEYPOINTS
from litfass.store import Configuration, FileState, queries
from litfass.store.files import UNCOUNTED
from litfass.store.names import ComingFiles
from litfass.store.writer import StoreWriter


@dataclass
class Plan:
    configuration: Configuration
    matrices: MatrixPlan
    walk: Walk
    known: dict[int, FileState]
    changes: Changes
    coming: ComingFiles
    imports: list[Import]
    forgotten_origins: list[int]
    withholdings: list[Decision]
    releases: list[Decision]
    questions: list[str]  # While there are any, no file is added.


@collector_paused()
def make_plan(writer: StoreWriter, options: IndexOptions, awaited: str) -> Plan:
    """Raises a `LitfassError` for any option that names nothing."""
    configuration = _configured(writer.state.configuration, options)
    forgotten = _forgotten_origins(writer.origins(), options, awaited_tables(awaited))
    origins = [origin for origin in writer.origins() if origin.number not in forgotten]
    walk = walk_sources(writer, options, configuration)
    group = chosen_group(configuration.policy, options)
    if group != configuration.policy.group:
        _check_group(group, walk, options)
    known = writer.files(walk.listings)
    changes = _changes(known, walk)
    coming = ComingFiles((file[:2] for file in changes.pending if file.replaces is None), group)

    arriving = ComingFiles([*coming.files, *(file[:2] for file in changes.moved.values())], group)
    tables = read_tables(origins, options, writer.name_test(arriving if changes.moved else coming))
    columns = _columns(writer, origins, tables, walk, options)
    snapshot = writer.snapshot()
    # A rule that is only awaited isn't in the policy, so there is nothing to remove.
    releases = [text for text in options.release if not is_awaited_rule(awaited, text)]
    rules = plan_rules(
        configuration.policy,
        replace(options, release=releases),
        columns,
        lambda one: bool(queries.pictures_with_id(snapshot, one)),
    )
    policy = rules.policy
    accepted = _accepted_missing(options, columns)
    imports = [table_import(table, writer, policy, accepted) for table in tables]
    for number, listing in walk.listings.items():
        if listing.records:
            location = walk.records[number].location
            imports.append(harvest_import(location, listing, origins, writer, policy, accepted))
    imports += _accepting(origins, imports, accepted)

    read = {one.origin.number for one in imports}
    latest = [*(origin for origin in origins if origin.number not in read), *(one.origin for one in imports)]
    in_use = [origin for origin in latest if not _is_forgotten_harvest(origin, walk)]
    questions = [question for origin in in_use for question in unanswered(origin, policy)]
    if coming.files and not options.metadata:
        questions += out_of_reach(origins, policy)
    matrices = plan_matrices(writer.state, options, configuration.identify)
    stages = chosen_stages(snapshot, options, identifies=configuration.identify)
    default = chosen_default(writer.state, matrices, options, stages)
    return Plan(
        configuration=replace(configuration, policy=policy, stages=stages, default_descriptor=default),
        withholdings=decisions.withholdings_by_id(snapshot, rules.withheld_ids),
        releases=decisions.releases_by_id(snapshot, rules.released_ids),
        matrices=matrices,
        walk=walk,
        known=known,
        changes=changes,
        coming=coming,
        imports=imports,
        forgotten_origins=forgotten,
        questions=questions,
    )


def _configured(old: Configuration, options: IndexOptions) -> Configuration:
    identify = False if KEYPOINTS in options.drop else options.identify
    return replace(
        old,
        identify=old.identify if identify is None else identify,
        ocr=old.ocr if options.ocr is None else options.ocr,
        duplicates=old.duplicates and options.duplicates is not False,
        rate=options.rate or old.rate,
        language=options.language or old.language,
    )


def _forgotten_origins(origins: list[Origin], options: IndexOptions, awaited: list[str]) -> list[int]:
    tables = [origin for origin in origins if origin.kind == Kind.TABLE]
    forgotten = []
    for location in options.forget_tables:
        named = [origin.number for origin in tables if is_same_location(origin.location, location)]
        if not named and not any(is_same_location(table, location) for table in awaited):
            raise OptionError.unknown("table", str(location), [origin.location for origin in tables])
        forgotten += named
    # What format 1 had merged from the tables goes with the last of them.
    if forgotten and {origin.number for origin in tables} <= set(forgotten) and not options.metadata:
        forgotten += [origin.number for origin in origins if origin.kind == Kind.MERGED]
    return forgotten


def _is_forgotten_harvest(origin: Origin, walk: Walk) -> bool:
    return origin.kind == Kind.HARVEST and all(
        origin.location != record.location for record in walk.records.values()
    )


def _check_group(group: str, walk: Walk, options: IndexOptions) -> None:
    paths = (printable(path) for listing in walk.listings.values() for path in listing.files)
    if (
        group not in ("", NO_GROUPING)
        and not options.allow_unmatched
        and not any(group_name(path, group) for path in paths)
    ):
        raise OptionError(
            f"no picture's path fits --group {group!r}. If one will later, add --allow-unmatched"
        )


def _changes(known: Mapping[int, FileState], walk: Walk) -> Changes:
    is_remote = any(source.version_identifies_content for source in walk.sources.values())
    digests = {file.version: file.digest for file in known.values() if not file.size} if is_remote else {}

    def digest_of(file: Pending) -> bytes | None:
        source = walk.sources[file.source]
        return digests.get(file.version) if source.version_identifies_content else source.digest(file.path)

    changes = find_changes(known, walk.listings, digest_of)
    _count_pages(changes, known, walk)
    return changes


def _count_pages(changes: Changes, known: Mapping[int, FileState], walk: Walk) -> None:
    """Format 1 read only a TIFF's first page. One that has more is read again, and keeps its id."""
    in_place = {number: known[number] for number in changes.unchanged if known[number].pages == UNCOUNTED}
    in_place |= {number: file for number, file in changes.touched.items() if file.pages == UNCOUNTED}

    def count(file: FileState) -> int:
        with suppress(ImageError):
            return count_pages(walk.sources[file.source].open(file.path).content)
        return UNCOUNTED

    for (number, file), pages in zip(in_place.items(), in_parallel(count, in_place.values()), strict=True):
        if pages > 1:
            changes.touched.pop(number, None)
            changes.pending.append(Pending(*file[:4], number))
        else:
            changes.touched[number] = file._replace(pages=pages)
    if in_place:
        changes.unchanged = [number for number in changes.unchanged if number not in in_place]


def _columns(
    writer: StoreWriter, origins: list[Origin], tables: list[ReadTable], walk: Walk, options: IndexOptions
) -> Columns:
    headers = [pair for origin in origins for pair in origin.headers.items()]
    headers += [pair for read in tables for pair in read.table.headers.items()]
    headers += [pair for listing in walk.listings.values() for pair in harvested_columns(listing).items()]

    def rows() -> Iterator[Fields]:
        yield from (row.fields for read in tables for row in read.table.rows)
        yield from (
            record.fields for listing in walk.listings.values() for record in listing.records.values()
        )
        yield from (statement.fields for origin in origins for statement in writer.statements(origin))

    return Columns(headers, rows, options.allow_unmatched)


def _accepted_missing(options: IndexOptions, columns: Columns) -> set[str]:
    return {
        key
        for name in options.accept_missing
        for key in replace(columns, allow_unmatched=False).require(name)
    }


def _accepting(origins: list[Origin], imports: list[Import], accepted: set[str]) -> list[Import]:
    """The keeper's answer also counts for an origin that is out of reach."""
    read = {one.origin.number for one in imports}
    answered = []
    for origin in origins:
        if origin.number not in read and (gone := accepted.intersection(origin.missing)):
            headers = {key: header for key, header in origin.headers.items() if key not in gone}
            mapping = {key: header for key, header in origin.mapping.items() if key not in gone}
            missing = [key for key in origin.missing if key not in gone]
            settled = replace(origin, headers=headers, mapping=mapping, missing=missing)
            answered.append(Import(replace(settled, gone=sorted({*origin.gone, *gone})), [], is_whole=False))
    return answered
