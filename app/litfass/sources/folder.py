"""Walk a folder of pictures, and say exactly which parts of it could not be seen."""

import os
import re
import stat
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from litfass.catalogue.names import PICTURE_EXTENSIONS
from litfass.errors import ImageError
from litfass.sources.source import Listing, Original, Stamp

_EXTENSIONS = frozenset(extension.encode() for extension in PICTURE_EXTENSIONS)
# Recycle bins, snapshots and the caches of NAS boxes and photo programs hold stale copies.
_LITTER_FOLDER = re.compile(
    rb"\..*|[@#~$](eadir|recycle(\.bin)?|(recently-)?snapshots?|sharesnap|syno\w+|__thumb|transcode|gmt-.+)"
    rb"|__macosx|recycler|lost\+found|system volume information|network trash folder|temporary items|dfsrprivate"
    rb"|captureone|.+\.(lrdata|cocatalog)",
    re.DOTALL,
)
_LITTER_FILES = frozenset([b"thumbs.db", b"desktop.ini", b".ds_store"])


def list_folder(folder: str) -> Listing:
    """Links are followed, but a folder is listed once, under its real name if it has one in here."""
    root = os.fsencode(folder)
    listing = Listing()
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
    is_picture = name.rpartition(b".")[2] in _EXTENSIONS
    try:
        status = entry.stat()
    except OSError as error:
        listing.unseen.add(path)  # A dangling link may be a folder on a share that isn't mounted.
        if is_picture:
            what = "the link leads nowhere" if entry.is_symlink() else "the file can't be read"
            listing.fail(path, f"{what}: {error.strerror}")
        return False
    if stat.S_ISDIR(status.st_mode):
        return not _LITTER_FOLDER.fullmatch(name)
    if is_picture and stat.S_ISREG(status.st_mode):
        listing.files[path] = Stamp(status.st_size, status.st_mtime_ns)
    else:
        listing.other_files += 1
    return False


def _identity(path: bytes) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116
    return status.st_dev, status.st_ino


def join(folder: str, path: bytes) -> Path:
    return Path(folder, os.fsdecode(path))


@dataclass
class FolderSource:
    location: str
    version_identifies_content = False

    def walk(self) -> Listing:
        return list_folder(self.location)

    def digest(self, path: bytes) -> bytes | None:
        try:
            return self.open(path).digest()
        except ImageError:
            return None  # Reading it will report the cause.

    def open(self, path: bytes) -> Original:
        return Original(join(self.location, path))

    def reopen(self, path: bytes, stamp: Stamp) -> Original | None:
        try:
            status = join(self.location, path).stat()
        except OSError:
            return None
        return self.open(path) if (status.st_size, status.st_mtime_ns) == stamp else None

    def finish(self) -> None:
        """A walk leaves nothing behind."""
