"""A note that the staff have changed crops, which the vectors have yet to follow."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from litfass.store.staff.folder import FOLDER, writing_staff_files

_FILE = f"{FOLDER}/crops-changed"


def note_changed_crops(store: Path) -> None:
    with writing_staff_files(store):
        (store / _FILE).write_text(secrets.token_hex(8))


def have_crops_changed(store: Path) -> bool:
    return (store / _FILE).exists()


@contextmanager
def following_crops(store: Path) -> Iterator[None]:
    """The note goes when the block has ended, unless it has been written again meanwhile."""
    with writing_staff_files(store):
        written = (store / _FILE).read_text()
        yield
        if (store / _FILE).read_text() == written:
            (store / _FILE).unlink()
