"""Decide which sources a run walks, and walk them. Nothing is written to the catalogue."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from litfass.errors import OptionError, SourceError
from litfass.indexing.options import IndexOptions, Location, absolute, is_same_location
from litfass.sources import Listing, Source, is_address, open_source
from litfass.sources.selection import bare_glob, glob_test, select
from litfass.store import Configuration, SourceRecord
from litfass.store.writer import StoreWriter


@dataclass
class Walk:
    records: dict[int, SourceRecord]  # All sources, as they will be.
    forgotten: list[int]
    sources: dict[int, Source] = field(default_factory=dict)  # Those that were walked.
    listings: dict[int, Listing] = field(default_factory=dict)  # Also of sources that files may have left.
    deselected: set[int] = field(default_factory=set)  # Sources whose globs leave out all their pictures.


def walk_sources(writer: StoreWriter, options: IndexOptions, configuration: Configuration) -> Walk:
    """Walk the named source, or all."""
    known = writer.state.sources
    forgotten = [_known_source(known.values(), location) for location in options.forget_sources]
    walk = Walk({number: record for number, record in known.items() if number not in forgotten}, forgotten)
    chosen = list(walk.records)
    if options.source is not None:
        chosen = [_source_holding(walk.records, absolute(options.source), writer.next_source_number())]
    for number in chosen:
        location = walk.records[number].location
        apart = tuple(
            key for origin in writer.origins() if origin.location == location for key in origin.apart
        )
        source = open_source(location, writer.path, configuration.rate, configuration.language, apart)
        walk.sources[number] = source
        walk.listings[number] = source.walk()
    _check_globs(options, walk)
    for number, listing in walk.listings.items():
        record = walk.records[number] = _with_globs(walk.records[number], options)
        had_files = bool(listing.files)
        select(listing, record.includes, record.excludes)
        if had_files and not listing.files:
            walk.deselected.add(number)
        if number not in known and not listing.files:
            walk.sources[number].finish()
            if had_files:
                raise SourceError(nothing_selected(record))
            raise SourceError(
                f"{options.source}: {next(iter(listing.failures.values()), 'there are no pictures in it')}"
            )
    _add_vacated(walk)
    return walk


def nothing_selected(record: SourceRecord) -> str:
    globs = [f"--include {glob!r}" for glob in record.includes]
    globs += [f"--exclude {glob!r}" for glob in record.excludes]
    return f"{record.location} has pictures, but none is left by {' '.join(globs)}"


def _known_source(known: Iterable[SourceRecord], location: Location) -> int:
    for record in known:
        if is_same_location(record.location, location):
            return record.number
    raise OptionError(f"{location} is not a source of this store: `litfass status` lists them")


def _source_holding(records: dict[int, SourceRecord], location: str, new_number: int) -> int:
    """A folder inside a known source is part of that source: no file is indexed twice."""
    around = [record for record in records.values() if _contains(record.location, location)]
    if around:
        return min(around, key=lambda record: len(record.location)).number
    # What was excluded from a folder stays so when a folder above it becomes the source.
    inner = [record for record in records.values() if _contains(location, record.location)]
    excludes = tuple(dict.fromkeys(glob for record in inner for glob in record.excludes))
    records[new_number] = SourceRecord(new_number, location, excludes=excludes)
    return new_number


def _contains(outer: str, inner: str) -> bool:
    if is_address(outer) or is_address(inner):
        return outer == inner
    return Path(inner).resolve().is_relative_to(Path(outer).resolve())


def _with_globs(record: SourceRecord, options: IndexOptions) -> SourceRecord:
    """Globs add up from run to run. One that is given to the opposite option is taken back."""

    def changed(
        own: tuple[str, ...], added: Iterable[str], opposite: tuple[str, ...], undone: Sequence[str]
    ) -> tuple[str, ...]:
        kept = [glob for glob in own if bare_glob(glob) not in map(bare_glob, undone)]
        new = [glob for glob in added if bare_glob(glob) not in map(bare_glob, (*opposite, *kept))]
        return tuple(dict.fromkeys([*kept, *new]))

    return replace(
        record,
        includes=changed(record.includes, options.include, record.excludes, options.exclude),
        excludes=changed(record.excludes, options.exclude, record.includes, options.include),
    )


def _check_globs(options: IndexOptions, walk: Walk) -> None:
    known = {
        bare_glob(glob) for record in walk.records.values() for glob in (*record.includes, *record.excludes)
    }
    for glob in () if options.allow_unmatched else (*options.include, *options.exclude):
        fits = glob_test([glob])
        if bare_glob(glob) not in known and not any(
            any(map(fits, listing.files)) for listing in walk.listings.values()
        ):
            raise OptionError(f"no picture's path fits {glob!r}. If one will later, add --allow-unmatched")


def _add_vacated(walk: Walk) -> None:
    """The files of a source that is empty, missing or inside another may move, but none is removed."""
    walked: Mapping[int, Listing] = dict(walk.listings)
    for number, record in walk.records.items():
        others = (source.location for other, source in walk.sources.items() if other != number)
        is_absorbed = any(_contains(location, record.location) for location in others)
        has_files = bool(walked[number].files) if number in walked else _holds_anything(record.location)
        if is_absorbed or not has_files:
            failures = walked[number].failures if number in walked else {}
            walk.listings[number] = Listing(failures=failures, unseen={b""})
    # So a source that is forgotten in the very run that indexes its new place keeps its ids and vectors.
    walk.listings |= {number: Listing(unseen={b""}) for number in walk.forgotten}


def _holds_anything(location: str) -> bool:
    try:
        with os.scandir(location) as entries:
            return any(entries)
    except OSError:
        return is_address(location)
