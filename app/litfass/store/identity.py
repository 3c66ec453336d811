"""An item's id is a permalink. It comes from the content, so even a rebuilt store keeps it."""

import base64
from itertools import count
from typing import NamedTuple

import xxhash

from litfass.catalogue.names import FileName, Fit, printable
from litfass.store.database import Database
from litfass.store.files import FileState

_IS_FREE = "NOT EXISTS (SELECT 1 FROM items AS holder WHERE holder.id = items.id AND NOT holder.retired)"


class Identity(NamedTuple):
    id: str
    picture: int  # The serial of the picture's first item, whose id is the one that is shown.


def choose_identity(db: Database, file: FileState, page: int, serial: int, replaces: int | None) -> Identity:
    """A changed file keeps its id, and so does one that returns, or that is rescanned under its name."""
    found = []
    if replaces is not None:
        found = db.execute("SELECT id, picture FROM items WHERE serial = ?", (replaces,)).fetchall()
    found = (
        found
        or db.execute(
            f"SELECT id, picture FROM items WHERE digest = ? AND max(page, 1) = ? AND retired AND {_IS_FREE} "
            "ORDER BY path = ? DESC, serial DESC LIMIT 1",
            (file.digest, max(page, 1), file.path),
        ).fetchall()
    )
    found = (
        found
        or db.execute(
            "SELECT id, picture FROM names JOIN items USING (serial) WHERE key = ? AND fit = ? AND source = ? "
            f"AND max(page, 1) = ? AND {_IS_FREE} ORDER BY path = ? DESC, serial DESC LIMIT 1",
            (
                f"/{FileName.of(printable(file.path)).place}",
                int(Fit.GONE),
                file.source,
                max(page, 1),
                file.path,
            ),
        ).fetchall()
    )
    return Identity(*found[0]) if found else Identity(fresh_id(db, file, page), serial)


def fresh_id(db: Database, file: FileState, page: int) -> str:
    """An identical file is told apart by its path."""
    content = file.digest + (b"#%d" % page if page > 1 else b"")
    salts = (b"%d/%b" % (attempt, file.path) if attempt else b"" for attempt in count())
    ids = (base64.b32encode(xxhash.xxh3_64_digest(content + salt))[:12].decode().lower() for salt in salts)
    return next(one for one in ids if not db.execute("SELECT 1 FROM items WHERE id = ?", (one,)).fetchall())


def first_twin(db: Database, digest: bytes, page: int) -> int | None:
    """The first item that ever had these very bytes."""
    found = db.execute(
        "SELECT serial FROM items WHERE digest = ? AND max(page, 1) = ? ORDER BY serial LIMIT 1",
        (digest, max(page, 1)),
    ).fetchall()
    return found[0][0] if found else None
