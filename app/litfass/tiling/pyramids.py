"""Get a scan's pyramid: from the cache, or by having it built in the background."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import xxhash

from litfass.images import Size
from litfass.machine import ONE_THREAD_EACH, cores
from litfass.progress import log
from litfass.tiling.cache import PyramidCache, Workspace
from litfass.tiling.job import Job

_BUILDER = [sys.executable, "-P", "-m", "litfass.tiling.builder"]
_FORMAT = 1  # A new number leaves the old pyramids to be evicted.
_MOST_BUILDER_THREADS = 4
_MOST_QUEUED_BUILDS = 8
_MOST_WAITING_REQUESTS = 24  # Each holds one of the server's threads, which searches need too.
_LONGEST_WAIT_SECONDS = 30
_SECONDS_BETWEEN_REPORTS = 600


@dataclass(frozen=True)
class Scan:
    """A page (from 1) of a file, in the size that an audience may see.

    `locate` gives the file's path, or None if it is out of reach or has changed since it was indexed.
    """

    digest: bytes
    page: int
    size: Size
    preview: bytes
    locate: Callable[[], Path | None]

    @cached_property
    def key(self) -> str:
        """Each size has a pyramid of its own, which holds no more detail. The preview stands for the sidecar."""
        return xxhash.xxh3_128_hexdigest(
            repr((_FORMAT, self.digest, self.page, *self.size)).encode() + self.preview
        )


class Pyramids:
    """One for each worker. It starts no thread until it is asked, so it is safe to fork."""

    def __init__(self, cache: PyramidCache) -> None:
        self.cache = cache
        self._builds: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()
        self._waiting = threading.Semaphore(_MOST_WAITING_REQUESTS)
        self._next_report = 0.0

    def get(self, scan: Scan) -> Path | None:
        """The pyramid's file. None if there can't be one, or if it takes too long, while the build goes on."""
        if file := self.cache.find(scan.key):
            return file
        if self.cache.has_failed(scan.key) or not self._waiting.acquire(blocking=False):
            return None
        try:
            if not scan.locate():
                self._report_missing()
            elif build := self._start(scan):
                build.join(_LONGEST_WAIT_SECONDS)
        finally:
            self._waiting.release()
        return self.cache.find(scan.key)

    def _report_missing(self) -> None:
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            log.warning(
                "Previews serve for originals that are out of reach or have changed. "
                "If they were moved or changed, run `litfass index`."
            )

    def _start(self, scan: Scan) -> threading.Thread | None:
        with self._lock:
            if scan.key not in self._builds and len(self._builds) < _MOST_QUEUED_BUILDS:
                build = threading.Thread(target=self._take_turn, args=(scan,), name="pyramid", daemon=True)
                build.start()
                self._builds[scan.key] = build
            return self._builds.get(scan.key)

    def _take_turn(self, scan: Scan) -> None:
        try:
            with self.cache.workspace() as workspace:
                # Another worker may have been at it meanwhile.
                if not self.cache.find(scan.key) and not self.cache.has_failed(scan.key):
                    self._build(scan, workspace)
        except OSError as error:
            log.error("The tile cache can't be written, so previews serve: %s", error)
        finally:
            with self._lock:
                del self._builds[scan.key]

    def _build(self, scan: Scan, workspace: Workspace) -> None:
        original = scan.locate()
        if original is None:
            return
        target = workspace.folder / "pyramid.tif"
        job = Job(original, scan.page, scan.size, scan.preview, target, self.cache.max_bytes)
        if failure := _run_builder(job, workspace):
            log.warning("%s can't be tiled, so its preview serves: %s", original, failure)
            self.cache.note_failure(scan.key)
        elif scan.locate():  # Or it has changed while it was read.
            self.cache.add(scan.key, target)


def _run_builder(job: Job, workspace: Workspace) -> str | None:
    """Return why it failed. It inherits the lock, so no second one starts if this worker is killed."""
    environment = os.environ | ONE_THREAD_EACH
    environment["TMPDIR"] = str(workspace.folder)  # libvips writes each level to a file of its own first.
    environment["VIPS_CONCURRENCY"] = str(min(cores(), _MOST_BUILDER_THREADS))
    done = subprocess.run(
        _BUILDER, input=pickle.dumps(job), capture_output=True, env=environment, pass_fds=[workspace.lock]
    )
    if done.returncode < 0:
        return f"the decoder was ended by signal {-done.returncode}"
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return (last_line or "the decoder failed") if done.returncode else None
