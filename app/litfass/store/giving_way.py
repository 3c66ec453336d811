"""Work in the background gives way to every other writer. They agree through two file locks."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_AT_WORK = "background.lock"
_WANTED = "waiting.lock"


def is_locked(file: Path) -> bool:
    """Whether a process holds this file's lock exclusively."""
    try:
        with file.open() as opened:
            fcntl.flock(opened, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def _holding(file: Path) -> Iterator[None]:
    file.touch()
    with file.open() as opened:
        fcntl.flock(opened, fcntl.LOCK_EX)
        yield


@contextmanager
def in_background(store: Path) -> Iterator[None]:
    """Promise to stop writing as soon as the store `is_wanted`."""
    with _holding(store / _AT_WORK):
        yield


def is_wanted(store: Path) -> bool:
    return is_locked(store / _WANTED)


def will_give_way(store: Path) -> bool:
    return is_locked(store / _AT_WORK)


@contextmanager
def wanting(store: Path) -> Iterator[None]:
    with _holding(store / _WANTED):
        yield
