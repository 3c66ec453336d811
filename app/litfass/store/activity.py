"""Which stage an indexer is at. With the progress in the catalogue, that gives the time left."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from litfass.store.giving_way import is_locked
from litfass.store.runs import written_and_locked

_FILE = "activity"


class Activity(NamedTuple):
    stage: str
    started: float  # In seconds since 1970.
    done_before: int


@contextmanager
def working_on(store: Path, stage: str, done: int) -> Iterator[None]:
    with written_and_locked(store / _FILE, Activity(stage, time.time(), done)):
        yield


def current_activity(store: Path) -> Activity | None:
    try:
        return Activity(*json.loads((store / _FILE).read_bytes())) if is_locked(store / _FILE) else None
    except (OSError, ValueError):
        return None
