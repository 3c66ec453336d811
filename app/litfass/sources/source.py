"""What every source offers: it lists its pictures, and opens them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import xxhash

from litfass.catalogue.fields import Fields
from litfass.errors import ImageError
from litfass.images import Picture, iter_pages, read_picture


class Stamp(NamedTuple):
    """What is known of a file without opening it. Another stamp means that it may have changed."""

    size: int  # In bytes, or 0 where the source can't know.
    version: int  # A file's modification time, or a hash of a canvas's image addresses.


class Harvested(NamedTuple):
    """What a source itself says about one picture."""

    fields: Fields
    part_of: str  # Pictures that share this are one object. Empty: it is an object by itself.
    position: int  # Within that object, from 1.


@dataclass(frozen=True)
class Original:
    """A picture file, ready to be decoded in another process."""

    content: Path | bytes
    adjust: Callable[[Picture], Picture] | None = None  # Applied after decoding. It must be picklable.

    def digest(self) -> bytes:
        """Hash the content. Raises `ImageError`."""
        if isinstance(self.content, bytes):
            return xxhash.xxh3_128_digest(self.content)
        digest = xxhash.xxh3_128()
        try:
            with self.content.open("rb", buffering=0) as file:
                while chunk := file.read(2**18):
                    digest.update(chunk)
        except OSError as error:
            raise ImageError(f"the file can't be read: {error.strerror}") from error
        return digest.digest()

    def pages(self) -> Iterator[Picture]:
        """Decode it, a page at a time. Raises `ImageError`."""
        if self.adjust:
            yield self.adjust(read_picture(self.content))
        else:
            yield from iter_pages(self.content)


@dataclass
class Listing:
    """Paths are relative bytes, since a file name need not be valid text."""

    files: dict[bytes, Stamp] = field(default_factory=dict)
    failures: dict[bytes, str] = field(default_factory=dict)
    unseen: set[bytes] = field(default_factory=set)  # What lay here before may well still exist.
    records: dict[bytes, Harvested] = field(default_factory=dict)
    other_files: int = 0

    def hides(self, path: bytes) -> bool:
        """Whether the path lies in a part of the source that couldn't be seen."""
        while path not in self.unseen:
            if not path:
                return False
            path = path.rpartition(b"/")[0]
        return True

    def fail(self, path: bytes, reason: str) -> None:
        self.failures[path] = reason
        self.unseen.add(path)


class Source(Protocol):
    location: str
    # If so, moves are found by the stamps alone, and `digest` is never asked.
    version_identifies_content: bool

    def walk(self) -> Listing: ...

    def digest(self, path: bytes) -> bytes | None:
        """Hash the content. None if it can't be read."""

    def open(self, path: bytes) -> Original:
        """Get a listed picture's file. It may run on several threads, and raises `ImageError`."""

    def reopen(self, path: bytes, stamp: Stamp) -> Original | None:
        """Get a file again without a walk, if it is unchanged and that costs no download."""

    def finish(self) -> None:
        """Clear up, once everything that was listed has been indexed."""
