"""An item's id is a permalink. It comes from the content, so even a rebuilt store keeps it."""

import base64
import sqlite3
from itertools import count

import xxhash


def choose_id(db: sqlite3.Connection, digest: bytes, path: bytes, replaces: int | None) -> str:
    """A changed file keeps its id, one that returns gets its old one back, and a twin is told apart by its path."""
    if replaces is not None:
        return str(db.execute("SELECT id FROM items WHERE row = ?", (replaces,)).fetchone()[0])
    formers = db.execute(
        "SELECT id FROM items WHERE retired AND digest = ? ORDER BY path = ? DESC, row DESC", (digest, path)
    )
    for (former,) in formers.fetchall():
        if not db.execute("SELECT 1 FROM items WHERE id = ? AND NOT retired", (former,)).fetchall():
            return str(former)
    salts = (b"%d/%b" % (attempt, path) if attempt else b"" for attempt in count())
    fresh = (base64.b32encode(xxhash.xxh3_64_digest(digest + salt))[:12].decode().lower() for salt in salts)
    return next(one for one in fresh if not db.execute("SELECT 1 FROM items WHERE id = ?", (one,)).fetchall())
