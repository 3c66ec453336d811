"""Walk a folder of pictures, and say exactly which parts of it could not be seen."""

import os
import stat
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

from litfass.errors import ImageError
from litfass.images import Picture, read_picture

PICTURE_EXTENSIONS = frozenset(
    b"jpg jpeg jpe jfif mpo png apng tif tiff ptif ptiff btf tf8 svs jp2 j2k j2c jpc jpf jpx "
    b"webp avif heic heif hif gif bmp".split()
)
# Recycle bins, snapshots and thumbnail caches of macOS, Windows and NAS boxes hold stale copies.
_LITTER_FOLDERS = frozenset(
    [
        b"__MACOSX",
        b"@eaDir",
        b"@Recycle",
        b"#recycle",
        b"#snapshot",
        b"$RECYCLE.BIN",
        b"lost+found",
        b"System Volume Information",
    ]
)
_LITTER_FILES = frozenset([b"thumbs.db", b"desktop.ini", b".ds_store"])


@dataclass
class Listing:
    """Paths are relative bytes, since a file name need not be valid text."""

    files: dict[bytes, tuple[int, int]] = field(default_factory=dict)  # path -> (size, mtime_ns)
    failures: dict[bytes, str] = field(default_factory=dict)
    unseen: set[bytes] = field(default_factory=set)  # What lay here before may well still exist.
    descriptions: dict[bytes, dict[str, str]] = field(default_factory=dict)
    other_files: int = 0

    def hides(self, path: bytes) -> bool:
        while path not in self.unseen:
            if not path:
                return False
            path = path.rpartition(b"/")[0]
        return True

    def fail(self, path: bytes, reason: str) -> None:
        self.failures[path] = reason
        self.unseen.add(path)


def list_folder(folder: str) -> Listing:
    """Links are followed, but a folder is listed once, under its real name if it has one in here."""
    root, listing = os.fsencode(folder), Listing()
    seen = set()
    pending = deque([b""])
    while pending:
        relative = pending.pop()
        try:
            identity = _identity(root + b"/" + relative)
            if identity in seen:
                continue
            seen.add(identity)
            with os.scandir(root + b"/" + relative) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            listing.fail(relative, f"the folder can't be read: {error.strerror}")
            continue
        prefix = relative + b"/" if relative else b""
        for entry in entries:
            if _note_entry(listing, entry, prefix + entry.name):
                (pending.appendleft if entry.is_symlink() else pending.append)(prefix + entry.name)
    return listing


def _note_entry(listing: Listing, entry: os.DirEntry[bytes], path: bytes) -> bool:
    """Record a file. For a folder to descend into, return True."""
    name = entry.name.lower()
    if name.startswith(b"._") or name in _LITTER_FILES:
        return False
    is_picture = name.rpartition(b".")[2] in PICTURE_EXTENSIONS
    try:
        status = entry.stat()
    except OSError as error:
        listing.unseen.add(path)  # A dangling link may be a folder on a share that isn't mounted.
        if is_picture:
            what = "the link leads nowhere" if entry.is_symlink() else "the file can't be read"
            listing.fail(path, f"{what}: {error.strerror}")
        return False
    if stat.S_ISDIR(status.st_mode):
        return not name.startswith(b".") and entry.name not in _LITTER_FOLDERS
    if is_picture and stat.S_ISREG(status.st_mode):
        listing.files[path] = (status.st_size, status.st_mtime_ns)
    else:
        listing.other_files += 1
    return False


def _identity(path: bytes) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116
    return status.st_dev, status.st_ino


def join(folder: str, path: bytes) -> Path:
    return Path(folder, os.fsdecode(path))


def _file_digest(path: Path) -> bytes:
    digest = xxhash.xxh3_128()
    try:
        with path.open("rb", buffering=0) as file:
            while chunk := file.read(2**18):
                digest.update(chunk)
    except OSError as error:
        raise ImageError(f"the file can't be read: {error.strerror}") from error
    return digest.digest()


@dataclass
class FolderSource:
    location: str

    def walk(self) -> Listing:
        return list_folder(self.location)

    def digest(self, path: bytes) -> bytes | None:
        try:
            return _file_digest(join(self.location, path))
        except ImageError:
            return None  # Reading it will report the cause.

    def read(self, path: bytes) -> tuple[bytes, Picture]:
        file = join(self.location, path)
        return _file_digest(file), read_picture(file)

    def finish(self) -> None:
        """A walk leaves nothing behind."""
