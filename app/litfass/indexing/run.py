"""One indexing run, from the walk to the removals."""

from collections import Counter
from collections.abc import Mapping, Sequence

from litfass.descriptors import DEFAULT_DESCRIPTOR, PALETTE, parse_spec, uses_cuda
from litfass.errors import DescriptorError, require
from litfass.indexing.changes import Changes, find_changes
from litfass.indexing.columns import (
    add_descriptors,
    add_keypoints,
    columns_of,
    drop_descriptors,
    drop_superseded,
)
from litfass.indexing.copies import link_copies
from litfass.indexing.derived import keep_pace, update_indexes
from litfass.indexing.descriptions import TableFile, changed_tables, describe, publish
from litfass.indexing.lettering import read_lettering
from litfass.indexing.pipeline import add_files, catch_up
from litfass.indexing.report import IndexReport
from litfass.indexing.sources import Location, Walk, check_location, known_source, walk_sources
from litfass.indexing.workers import decode_all
from litfass.store import KEYPOINTS, FileState, StoreWriter, locate_store
from litfass.store.catalogue import open_catalogue

# Removing more than this share of a source (and more than a handful), or this many, needs consent.
_MASS_SHARE, _HANDFUL, _MASS_COUNT = 0.25, 5, 1000


def index(
    source: Location | None = None,
    *,
    store: Location | None = None,
    descriptors: Sequence[str] = (),
    identify: bool | None = None,
    ocr: bool | None = None,
    metadata: Location | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    public: Sequence[str] = (),
    private: Sequence[str] = (),
    facets: Sequence[str] = (),
    withhold: Sequence[str] = (),
    release: Sequence[str] = (),
    rate: float | None = None,
    language: str | None = None,
    device: str = "auto",
    ray: str | None = None,
    allow_mass_removal: bool = False,
    forget_sources: Sequence[Location] = (),
    drop: Sequence[str] = (),
) -> IndexReport:
    """Index a folder or a IIIF address. With no `source`, bring all known sources up to date.

    The keywords are the options of `litfass index`. The store remembers all up to `language`.
    """
    store_path, report = locate_store(store), IndexReport()
    specs = [parse_spec(text) for text in ([descriptors] if isinstance(descriptors, str) else descriptors)]
    if device != "auto":
        uses_cuda(device)
    if ocr:
        require("rapidocr", "ocr")
    if source is None:
        open_catalogue(store_path).close()
    else:
        check_location(source)
    table = TableFile.read(metadata, columns or {}, encoding) if metadata else None

    with StoreWriter.open(store_path) as writer:
        choices = {"ocr": ocr, "rate": rate, "language": language}
        writer.remember(**{name: value for name, value in choices.items() if value is not None})
        for location in forget_sources:
            report.removed += writer.forget_source(known_source(writer, location))
        tables, walk = changed_tables(writer, table), walk_sources(writer, source, report)
        if "defaults_added" not in writer.state:
            specs = [
                *(specs or ([] if writer.matrices() else [parse_spec(DEFAULT_DESCRIPTOR)])),
                parse_spec(PALETTE),
            ]
        add_descriptors(writer, specs)
        writer.remember(defaults_added=True)
        drop_descriptors(writer, drop)
        _choose_identification(writer, False if KEYPOINTS in drop else identify)
        known_columns = set().union(*(one.table.columns for one in tables), *walk.descriptions().values())
        publish(
            writer,
            known_columns,
            public=public,
            private=private,
            facets=facets,
            withhold=withhold,
            release=release,
        )

        known = {row: file for row, file in writer.files().items() if file.source in walk.listings}
        changes = _record_moves(writer, known, walk, report)
        descriptions = describe(writer, walk, tables, changes.pending, report)
        catch_up(writer, columns_of(writer, device))
        drop_superseded(writer)
        if files := changes.pending:
            filled = columns_of(writer, "cpu" if ray else device)
            outcomes = decode_all(walk.sources, filled, files, ray)
            keep_pace(writer, add_files(writer, filled, files, outcomes, descriptions, report))
            writer.release_entries()
        _remove(writer, known, changes, report, allow_mass_removal)
        for finished in walk.sources.values():
            finished.finish()
        update_indexes(writer)
        if "copies_checked" in writer.state:
            link_copies(writer)
        if writer.state.get("ocr"):
            read_lettering(writer)
        report.withheld = writer.count_withheld()
    return report


def _choose_identification(writer: StoreWriter, wanted: bool | None) -> None:
    if wanted is False and any(record.name == KEYPOINTS for record in writer.matrices()):
        raise DescriptorError(
            f"this store has keypoints, and needs them for every item. To discard them, use --drop {KEYPOINTS}"
        )
    if wanted is not None:
        writer.remember(identify=wanted)
    if writer.state.get("identify", True):
        add_keypoints(writer)


def _record_moves(
    writer: StoreWriter, known: Mapping[int, FileState], walk: Walk, report: IndexReport
) -> Changes:
    sources, listings = writer.sources(), walk.listings
    changes = find_changes(known, listings, lambda file: walk.sources[file.source].digest(file.path))
    writer.relocate(changes.touched | changes.moved, changes.displaced)
    report.unchanged += changes.unchanged + len(changes.touched)
    report.updated += len(changes.moved)
    report.removed += len(changes.displaced)

    staying = Counter(file.source for row, file in known.items() if row not in changes.moved)
    for source, listing in listings.items():
        if not listing.files and not staying[source]:
            writer.forget_source(source)  # Everything in it has moved to another source.
        elif listing.hides(b""):
            report.refused.append(
                f"{sources[source]} is missing, without pictures or partly unreadable, so its {staying[source]} "
                "items were kept. If it is gone for good, use --forget-source."
            )
    return changes


def _remove(
    writer: StoreWriter, known: Mapping[int, FileState], changes: Changes, report: IndexReport, allowed: bool
) -> None:
    sizes = Counter(file.source for file in known.values())
    for source, rows in changes.gone.items():
        if not allowed and len(rows) > min(_MASS_COUNT, max(_HANDFUL, _MASS_SHARE * sizes[source])):
            report.refused.append(
                f"{len(rows)} of the {sizes[source]} pictures in {writer.sources()[source]} are gone, and "
                "their items were kept. If that is intended, run again with --allow-mass-removal."
            )
        else:
            writer.retire(rows)
            report.removed += len(rows)
