"""A private folder of pyramids, which all workers share. The least recently used ones make room."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_RETRY_AFTER_SECONDS = 600


class Workspace(NamedTuple):
    """An empty folder to build in, and the descriptor of the lock that reserves it."""

    folder: Path
    lock: int


@dataclass(frozen=True)
class PyramidCache:
    """Readers need no lock: a file appears whole, never changes, and stays readable while it is open."""

    folder: Path
    max_bytes: int

    def find(self, key: str) -> Path | None:
        """A pyramid, which now counts as just used."""
        file = self._file(key)
        try:
            os.utime(file)
        except OSError:
            return None
        return file

    def discard(self, key: str) -> None:
        with suppress(OSError):
            self._file(key).unlink()

    def has_failed(self, key: str) -> bool:
        """Whether building this pyramid has failed a short while ago."""
        return _is_recent(self._failure(key))

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        """Wait until no other process is building. `add` and `note_failure` belong in this block."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        scratch = self.folder / "building"
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            shutil.rmtree(scratch, ignore_errors=True)  # What a killed process has left.
            scratch.mkdir()
            try:
                yield Workspace(scratch, lock.fileno())
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def add(self, key: str, built: Path) -> None:
        """Move a pyramid in. It isn't synced: one that a power cut has damaged is built again."""
        self._make_room(built.stat().st_size)
        built.replace(self._file(key))

    def trim(self) -> None:
        """Come under a limit that has been lowered."""
        with suppress(OSError):
            self._make_room(0)

    def note_failure(self, key: str) -> None:
        for failure in self.folder.glob("*.failed"):
            if not _is_recent(failure):
                failure.unlink(missing_ok=True)
        self._failure(key).touch()

    def _make_room(self, needed: int) -> None:
        files = {}
        for file in self.folder.glob("*.tif"):
            with suppress(FileNotFoundError):  # A reader has discarded it.
                files[file] = file.stat()
        excess = needed + sum(status.st_size for status in files.values()) - self.max_bytes
        for file in sorted(files, key=lambda file: files[file].st_mtime_ns):
            if excess <= 0:
                return
            file.unlink(missing_ok=True)
            excess -= files[file].st_size

    def _file(self, key: str) -> Path:
        return self.folder / f"{key}.tif"

    def _failure(self, key: str) -> Path:
        return self.folder / f"{key}-{self.max_bytes}.failed"  # With another limit, it may work.


def _is_recent(file: Path) -> bool:
    try:
        return time.time() - file.stat().st_mtime < _RETRY_AFTER_SECONDS
    except OSError:
        return False
