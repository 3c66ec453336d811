"""Decide which sources a run walks, and walk them."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from litfass.errors import SourceError
from litfass.indexing.report import IndexReport
from litfass.sources import Source, is_address
from litfass.sources.folder import FolderSource, Listing
from litfass.store import StoreWriter

Location = str | os.PathLike[str]
Place = tuple[int, bytes]  # A source and a path.


@dataclass
class Walk:
    sources: dict[int, Source] = field(default_factory=dict)
    listings: dict[int, Listing] = field(default_factory=dict)  # Also of sources that files may have left.

    def descriptions(self) -> dict[Place, dict[str, str]]:
        return {
            (source, path): fields
            for source, listing in self.listings.items()
            for path, fields in listing.descriptions.items()
        }


def check_location(location: Location) -> None:
    if is_address(location):
        if not str(location).lower().startswith(("http://", "https://")):
            raise SourceError(f"{location}: only http and https addresses are fetched")
    elif not Path(location).is_dir():
        raise SourceError(
            f"{location} is not a folder" + ("" if Path(location).exists() else ": it doesn't exist")
        )


def known_source(writer: StoreWriter, location: Location) -> int:
    for source, known in writer.sources().items():
        if known in (os.fspath(location), _absolute(location), os.path.realpath(location)):
            return source
    raise SourceError(f"{location} is not a source of this store: `litfass status` lists them")


def _absolute(location: Location) -> str:
    """Links stay as they are, so that one can be pointed at a moved share."""
    return str(location) if is_address(location) else os.path.abspath(location)  # noqa: PTH100


def _contains(outer: str, inner: str) -> bool:
    if is_address(outer) or is_address(inner):
        return outer == inner
    return Path(inner).resolve().is_relative_to(Path(outer).resolve())


def _open(writer: StoreWriter, location: str) -> Source:
    if not is_address(location):
        return FolderSource(location)
    from litfass.sources.iiif import IiifSource

    return IiifSource(
        location, writer.path, writer.state.get("rate", 5.0), writer.state.get("language", "en")
    )


def walk_sources(writer: StoreWriter, named: Location | None, report: IndexReport) -> Walk:
    """Walk the named source, or all."""
    known, walk = writer.sources(), Walk()
    chosen = list(known)
    if named is not None:
        # A folder inside a known source is part of that source: no file is indexed twice.
        around = [number for number, location in known.items() if _contains(location, _absolute(named))]
        chosen = sorted(around, key=lambda number: len(known[number]))[:1]
        if not chosen:
            source = _open(writer, _absolute(named))
            listing = source.walk()
            if not listing.files:
                source.finish()
                raise SourceError(
                    f"{named}: {next(iter(listing.failures.values()), 'there are no pictures in it')}"
                )
            number = writer.add_source(source.location)
            walk.sources[number], walk.listings[number] = source, listing
    for number in chosen:
        walk.sources[number] = _open(writer, known[number])
        walk.listings[number] = walk.sources[number].walk()

    for listing in walk.listings.values():
        report.ignored += listing.other_files
        for path, reason in listing.failures.items():
            report.fail(path, reason)
    for number, location in known.items():
        absorbed = any(
            _contains(source.location, location) for other, source in walk.sources.items() if other != number
        )
        if absorbed or not (
            walk.listings[number].files if number in walk.listings else _holds_anything(location)
        ):
            walk.listings[number] = Listing(
                unseen={b""}
            )  # Its files may move elsewhere, but none is removed.
    return walk


def _holds_anything(location: str) -> bool:
    try:
        with os.scandir(location) as entries:
            return any(entries)
    except OSError:
        return is_address(location)
