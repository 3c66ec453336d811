"""Let only as many searches run as there are cores for, hold only so much of uploads, and turn the excess away."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

LARGE_UPLOAD_BYTES = 12_000_000

_WAITING_PER_SLOT = 12
_WAITING_FOR_SLOW_LANE = 4
_WAITING_TILES = 40
_LONGEST_WAIT_SECONDS = 10
_LARGEST_UPLOADS_AT_ONCE = 6


def _busy() -> ServiceUnavailable:
    return ServiceUnavailable("the server is busy: try again in a moment", retry_after=2)


class Lane:
    """A number of slots with a short queue. It is first come, first served, which a semaphore doesn't promise."""

    def __init__(self, slots: int, queue_length: int) -> None:
        self._free = slots
        self._queue_length = queue_length
        self._queue: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Hold a slot. Raises `ServiceUnavailable` if the queue is full, or the wait too long."""
        self._acquire()
        try:
            yield
        finally:
            self._release()

    def _acquire(self) -> None:
        called = threading.Event()
        with self._lock:
            if self._free:
                self._free -= 1
                return
            if len(self._queue) >= self._queue_length:
                raise _busy()
            self._queue.append(called)
        called.wait(_LONGEST_WAIT_SECONDS)
        with self._lock:
            if not called.is_set():
                self._queue.remove(called)
                raise _busy()

    def _release(self) -> None:
        with self._lock:
            if self._queue:
                self._queue.popleft().set()
            else:
                self._free += 1


class MemoryBudget:
    """A number of bytes that requests share."""

    def __init__(self, size: int) -> None:
        self._free = size
        self._lock = threading.Lock()

    def reserve(self, size: int) -> None:
        """Take bytes from the budget. Raises `ServiceUnavailable` if too few are left."""
        with self._lock:
            if size > self._free:
                raise _busy()
            self._free -= size

    def release(self, size: int) -> None:
        """Give reserved bytes back."""
        with self._lock:
            self._free += size


class Admission:
    """One worker's limits."""

    def __init__(self, threads: int, max_upload_bytes: int) -> None:
        self.search = Lane(threads, _WAITING_PER_SLOT * max(2, threads))
        # Work that takes seconds has a lane of its own, so that it can't hold up ordinary searches.
        self.slow = Lane(1, _WAITING_FOR_SLOW_LANE)
        # Nor can tiles hold them up, and a whole scan can't hold up a viewer's tiles.
        self.tiles = Lane(max(1, threads // 2), _WAITING_TILES)
        self.large_tiles = Lane(1, _WAITING_FOR_SLOW_LANE)
        self.passwords = Lane(1, _WAITING_PER_SLOT)
        # For what a body has beyond LARGE_UPLOAD_BYTES, so that a smaller one is never turned away.
        self.upload_memory = MemoryBudget(_LARGEST_UPLOADS_AT_ONCE * max_upload_bytes)
