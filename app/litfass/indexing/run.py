"""One indexing run, from the walk to the removals."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from litfass.descriptors import DEFAULT_DESCRIPTOR, parse_spec, uses_cuda
from litfass.errors import DescriptorError, ImageError, SourceError
from litfass.indexing.changes import Changes, Pending, find_changes
from litfass.indexing.columns import Column, add_descriptors, add_keypoints, drop_descriptors, drop_superseded
from litfass.indexing.copies import link_copies
from litfass.indexing.derived import keep_pace, update_indexes
from litfass.indexing.pipeline import add_files, catch_up
from litfass.indexing.report import IndexReport
from litfass.sources.folder import Listing, file_digest, join, list_folder
from litfass.store import KEYPOINTS, FileState, StoreWriter, locate_store
from litfass.store.catalogue import open_catalogue

Location = str | os.PathLike[str]

# Removing more than this share of a source (and more than a handful), or this many, needs consent.
_MASS_SHARE, _HANDFUL, _MASS_COUNT = 0.25, 5, 1000


def index(
    source: Location | None = None,
    *,
    store: Location | None = None,
    descriptors: Sequence[str] = (),
    identify: bool | None = None,
    device: str = "auto",
    allow_mass_removal: bool = False,
    forget_sources: Sequence[Location] = (),
    drop: Sequence[str] = (),
) -> IndexReport:
    """Index a folder, or with no `source`, bring every source that the store knows up to date.

    The store remembers `descriptors` and `identify`, which is on unless it was turned off.
    """
    store_path, report = locate_store(store), IndexReport()
    specs = [parse_spec(text) for text in ([descriptors] if isinstance(descriptors, str) else descriptors)]
    if device != "auto":
        uses_cuda(device)
    if source is None:
        open_catalogue(store_path).close()
    elif not Path(source).is_dir():
        raise SourceError(
            f"{source} is not a folder" + ("" if Path(source).exists() else ": it doesn't exist")
        )

    with StoreWriter.open(store_path) as writer:
        for location in forget_sources:
            report.removed += writer.forget_source(_known_source(writer, location))
        listings = _list_sources(writer, source, report)
        add_descriptors(writer, specs or ([] if writer.matrices() else [parse_spec(DEFAULT_DESCRIPTOR)]))
        drop_descriptors(writer, drop)
        _choose_identification(writer, False if KEYPOINTS in drop else identify)

        known = {row: file for row, file in writer.files().items() if file.source in listings}
        changes = _record_moves(writer, known, listings, report)
        catch_up(writer, [Column(store_path, record, device) for record in writer.matrices()])
        drop_superseded(writer)
        if changes.pending:
            columns = [Column(store_path, record, device) for record in writer.matrices()]
            keep_pace(writer, add_files(writer, columns, changes.pending, report))
        _remove(writer, known, changes, report, allow_mass_removal)
        update_indexes(writer)
        if "copies_checked" in writer.state:
            link_copies(writer)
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


def _known_source(writer: StoreWriter, location: Location) -> int:
    for source, known in writer.sources().items():
        if known in (os.fspath(location), os.path.abspath(location), os.path.realpath(location)):  # noqa: PTH100
            return source
    raise SourceError(f"{location} is not a source of this store: `litfass status` lists them")


def _list_sources(writer: StoreWriter, named: Location | None, report: IndexReport) -> dict[int, Listing]:
    """Walk the named source, or all. The sources that files may have moved from are listed too."""
    sources = writer.sources()
    listings: dict[int, Listing] = {}
    if named is None:
        listings = {source: list_folder(location) for source, location in sources.items()}
    else:
        folder = Path(named).resolve()
        # A folder inside a known source is part of that source: no file is indexed twice.
        around = [source for source, known in sources.items() if folder.is_relative_to(Path(known).resolve())]
        around.sort(key=lambda source: len(sources[source]))
        listing = list_folder(sources[around[0]] if around else str(folder))
        if not listing.files and not around:
            raise SourceError(f"{named}: {listing.failures.get(b'', 'there are no pictures in this folder')}")
        listings[around[0] if around else writer.add_source(os.path.abspath(named))] = listing  # noqa: PTH100

    walked, sources = set(listings), writer.sources()
    folders = {source: Path(location).resolve() for source, location in sources.items()}
    for source, folder in folders.items():
        absorbed = any(folder.is_relative_to(folders[other]) for other in walked - {source})
        if absorbed or not (listings[source].files if source in walked else _holds_anything(folder)):
            listings[source] = Listing(unseen={b""})  # Its files may move elsewhere, but none is removed.
    for source in walked:
        report.ignored += listings[source].other_files
        for path, reason in listings[source].failures.items():
            report.fail(path, reason)
    return listings


def _holds_anything(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


def _record_moves(
    writer: StoreWriter, known: Mapping[int, FileState], listings: Mapping[int, Listing], report: IndexReport
) -> Changes:
    sources = writer.sources()

    def digest_of(file: Pending) -> bytes | None:
        try:
            return file_digest(join(sources[file.source], file.path))
        except ImageError:
            return None  # Decoding it will report the cause.

    changes = find_changes(known, listings, digest_of)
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
                f"{sources[source]} is missing, unreadable or without pictures, so its {staying[source]} "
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
