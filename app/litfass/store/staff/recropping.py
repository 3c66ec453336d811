"""A note that the staff have changed crops, which the vectors have yet to follow."""

from pathlib import Path

from litfass.store.staff.folder import FOLDER, writing_staff_files

_FILE = f"{FOLDER}/crops-changed"


def note_changed_crops(store: Path) -> None:
    with writing_staff_files(store):
        (store / _FILE).touch()


def have_crops_changed(store: Path) -> bool:
    return (store / _FILE).exists()


def forget_changed_crops(store: Path) -> None:
    with writing_staff_files(store):
        (store / _FILE).unlink(missing_ok=True)
