"""Give a read from a client a deadline.

A socket's own timeout starts anew with every byte, so it would let a trickling client stay for hours.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

_CHECK_EVERY_SECONDS = 0.25


class _Watchdog:
    """A thread that ends the reading side of each overdue connection, which wakes whoever waits on it."""

    def __init__(self) -> None:
        self.deadlines: dict[socket.socket, float] = {}
        self.lock = threading.Lock()
        threading.Thread(target=self._run, name="upload watchdog", daemon=True).start()

    def _run(self) -> None:
        while True:
            time.sleep(_CHECK_EVERY_SECONDS)
            with self.lock:
                overdue = [one for one, deadline in self.deadlines.items() if deadline < time.monotonic()]
                for connection in overdue:
                    del self.deadlines[connection]
                    with suppress(OSError):  # The client has gone already.
                        connection.shutdown(socket.SHUT_RD)


@cache
def _watchdog_of(_process: int) -> _Watchdog:
    """Each process needs its own, since a thread doesn't survive a fork."""
    return _Watchdog()


@contextmanager
def read_deadline(connection: socket.socket, seconds: float) -> Iterator[None]:
    """Interrupt the block's reading from `connection` after `seconds`, and then raise `TimeoutError`."""
    watchdog = _watchdog_of(os.getpid())
    with watchdog.lock:
        watchdog.deadlines[connection] = time.monotonic() + seconds
    try:
        yield
    finally:
        with watchdog.lock:
            if watchdog.deadlines.pop(connection, None) is None:
                raise TimeoutError
