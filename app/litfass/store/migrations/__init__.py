"""Bring a store to the current format. Each step is one transaction, so a kill leaves it before or after."""

from contextlib import closing
from pathlib import Path

from litfass.progress import log
from litfass.store.database import Database, connect, transaction
from litfass.store.migrations.from_format_1 import migrate_format_1
from litfass.store.schema import CATALOGUE_FILE, CROPS_TABLES, FORMAT_VERSION


def _migrate_format_2(_store: Path, db: Database) -> None:
    for statement in CROPS_TABLES.split(";"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 3")


# A format -> the step from it to the current one.
_STEPS = {1: migrate_format_1, 2: _migrate_format_2}


def migrate(store: Path, version: int) -> None:
    """The caller holds the store's lock."""
    file = store / CATALOGUE_FILE
    log.info("Migrating the store at %s from format %d to %d.", store, version, FORMAT_VERSION)
    with closing(connect(file, "write")) as db, transaction(db, file, "BEGIN IMMEDIATE"):
        _STEPS[version](store, db)
