"""Create the staff's folder, and open the files in it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from litfass.errors import StoreError
from litfass.store.database import Database, connect, transaction

FOLDER = "staff"
DATABASE = f"{FOLDER}/staff.sqlite"

_VERSION = 1
_TABLES = f"""
CREATE TABLE users (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, role INTEGER NOT NULL,
    password TEXT, oidc INTEGER NOT NULL, identity TEXT
);
CREATE TABLE credentials (digest BLOB PRIMARY KEY, user TEXT NOT NULL, kind TEXT NOT NULL, expires REAL);
CREATE TABLE attempts (key TEXT PRIMARY KEY, count INTEGER NOT NULL, last REAL NOT NULL);

CREATE TABLE donations (donation INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, who TEXT NOT NULL, made TEXT NOT NULL);
CREATE TABLE photos (
    photo INTEGER PRIMARY KEY AUTOINCREMENT, donation INTEGER NOT NULL, name TEXT NOT NULL, digest TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, verdict TEXT NOT NULL DEFAULT '', item TEXT NOT NULL DEFAULT '',
    differences TEXT NOT NULL DEFAULT '[]', repeats INTEGER,
    error TEXT NOT NULL DEFAULT '', width INTEGER NOT NULL DEFAULT 0, height INTEGER NOT NULL DEFAULT 0,
    choice TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', who TEXT NOT NULL DEFAULT '',
    decided TEXT NOT NULL DEFAULT '', UNIQUE (donation, name, digest)
);
CREATE INDEX waiting_photos ON photos (photo) WHERE verdict = '';
CREATE TABLE uncompared (decision TEXT PRIMARY KEY);
PRAGMA user_version = {_VERSION}
"""


@contextmanager
def writing_staff_files(store: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{store / FOLDER} can't be written: {error.strerror or error}") from error


def create_folder(store: Path) -> None:
    with writing_staff_files(store):
        (store / FOLDER).mkdir(mode=0o700, exist_ok=True)
        os.close(os.open(store / DATABASE, os.O_CREAT | os.O_RDWR, 0o600))
        _give_to_owner(store, store / FOLDER, store / DATABASE)
    with staff_database(store, writable=True) as db:
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            for statement in _TABLES.split(";\n"):
                db.execute(statement)


def _give_to_owner(store: Path, *paths: Path) -> None:
    """What root creates must still be readable by the server, which runs as the store's owner."""
    if os.geteuid() == 0:
        owner = store.stat()
        for path in paths:
            os.chown(path, owner.st_uid, owner.st_gid)


@contextmanager
def staff_database(store: Path, *, writable: bool = False) -> Iterator[Database]:
    """One short transaction."""
    with closing(connect(store / DATABASE, "write" if writable else "read")) as db:
        db.execute("PRAGMA secure_delete = ON")
        with transaction(db, store / DATABASE, "BEGIN IMMEDIATE" if writable else "BEGIN"):
            yield db


def secret(store: Path) -> str:
    """The key that signs cookies. The first caller makes it."""
    file = store / FOLDER / "secret"
    with writing_staff_files(store):
        if not file.exists():
            # A link is atomic and never replaces, so workers that start together agree on one secret.
            with NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.fsync(draft.fileno())
                _give_to_owner(store, Path(draft.name))
                os.link(draft.name, file)
        return file.read_text()
