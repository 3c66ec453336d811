"""The files behind the items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from litfass.images.crop import Crop
from litfass.store.database import Database, listed

UNCOUNTED = 0  # The `pages` of a TIFF of which format 1 read only the first.


class FileState(NamedTuple):
    """Where a file was, and what it held, when it was last read."""

    source: int
    path: bytes
    size: int
    version: int
    digest: bytes
    pages: int = 1


class Page(NamedTuple):
    width: int
    height: int
    previews: tuple[bytes, bytes]
    crop: Crop | None = None


@dataclass(frozen=True)
class NewFile:
    state: FileState
    pages: Sequence[Page]
    replaces: int | None = None  # The file's earlier content, whose ids these pages inherit.


def read_files(db: Database, sources: Iterable[int]) -> dict[int, FileState]:
    """The current files of these sources, each under its first page's serial."""
    found = db.execute(
        "SELECT serial, source, items.path, size, version, digest, pages FROM json_each(?) "
        "JOIN items ON source = value WHERE NOT retired AND page <= 1",
        listed(sources),
    )
    return {values[0]: FileState._make(values[1:]) for values in found}
