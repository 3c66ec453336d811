"""Bring a store to the current format. Each step is one transaction, so a kill leaves it before or after."""

from contextlib import closing
from pathlib import Path

from litfass.progress import log
from litfass.store.database import connect, transaction
from litfass.store.migrations.from_format_1 import migrate_format_1
from litfass.store.schema import CATALOGUE_FILE, FORMAT_VERSION

# A format -> the step from it to the next.
_STEPS = {1: migrate_format_1}


def migrate(store: Path, version: int) -> None:
    """The caller holds the store's lock."""
    file = store / CATALOGUE_FILE
    for step in range(version, FORMAT_VERSION):
        log.info("Migrating the store at %s from format %d to %d.", store, step, step + 1)
        with closing(connect(file, "write")) as db, transaction(db, file, "BEGIN IMMEDIATE"):
            _STEPS[step](store, db)
