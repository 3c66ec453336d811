"""Let only as many searches run as there are cores for, and turn the excess away at once."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.exceptions import ServiceUnavailable

_WAITING_PER_SLOT = 12
_LONGEST_WAIT_SECONDS = 10


class _Lane:
    """First come, first served, which a semaphore doesn't promise."""

    def __init__(self, slots: int, waiting: int) -> None:
        self._free, self._most_waiting = slots, waiting
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._enter()
        try:
            yield
        finally:
            with self._lock:
                if self._waiting:
                    self._waiting.popleft().set()
                else:
                    self._free += 1

    def _enter(self) -> None:
        called = threading.Event()
        with self._lock:
            if self._free:
                self._free -= 1
                return
            queued = len(self._waiting) < self._most_waiting
            if queued:
                self._waiting.append(called)
        if queued:
            called.wait(_LONGEST_WAIT_SECONDS)
            with self._lock:
                if called.is_set():
                    return
                self._waiting.remove(called)
        raise ServiceUnavailable("the server is busy: try again in a moment", retry_after=2)


class Admission:
    """Work that takes seconds has a lane of its own, so that it can't hold up ordinary searches."""

    def __init__(self, threads: int) -> None:
        self.search = _Lane(threads, _WAITING_PER_SLOT * max(2, threads))
        self.slow = _Lane(1, 4)
        self.large_uploads = _Lane(6, 0)  # From their first byte, since they are held in memory.
