"""The tables of users, of their logins and tokens, and of failed logins."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from litfass.store.staff.folder import staff_database

CredentialKind: TypeAlias = Literal["login", "token"]

_FORGET_ATTEMPTS_SECONDS = 3600
_COLUMNS = "key, name, role, password, oidc, identity"


class StoredUser(NamedTuple):
    key: str  # The name in comparable form.
    name: str
    role: int
    password: str | None  # Its hash.
    oidc: bool
    identity: str | None  # The provider and its subject, from the first sign-in on.


def _user(found: Any) -> StoredUser | None:
    return StoredUser._make(found) if found else None


def all_users(store: Path) -> list[tuple[StoredUser, int, int]]:
    """Each user, with the number of their live logins and tokens."""
    live = "SELECT count(*) FROM credentials WHERE user = key AND kind = '{}' AND coalesce(expires > ?1, 1)"
    query = f"SELECT {_COLUMNS}, ({live.format('login')}), ({live.format('token')}) FROM users ORDER BY key"
    with staff_database(store) as db:
        found = db.execute(query, (time.time(),)).fetchall()
    return [(StoredUser._make(values), logins, tokens) for *values, logins, tokens in found]


def find_user(store: Path, key: str) -> StoredUser | None:
    with staff_database(store) as db:
        return _user(db.execute(f"SELECT {_COLUMNS} FROM users WHERE key = ?", (key,)).fetchone())


def insert_user(store: Path, user: StoredUser) -> bool:
    """Returns False if the name is taken."""
    with staff_database(store, writable=True) as db:
        return (
            db.execute(f"INSERT OR IGNORE INTO users ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", user).rowcount
            > 0
        )


def update_user(
    store: Path, key: str, column: Literal["role", "password", "identity"], value: object
) -> None:
    with staff_database(store, writable=True) as db:
        db.execute(f"UPDATE users SET {column} = ? WHERE key = ?", (value, key))


def delete_user(store: Path, key: str) -> None:
    with staff_database(store, writable=True) as db:
        db.execute("DELETE FROM users WHERE key = ?", (key,))
        db.execute("DELETE FROM credentials WHERE user = ?", (key,))


def insert_credential(
    store: Path, digest: bytes, key: str, kind: CredentialKind, expires: float | None
) -> None:
    with staff_database(store, writable=True) as db:
        db.execute("DELETE FROM credentials WHERE expires <= ?", (time.time(),))
        db.execute(
            "INSERT INTO credentials (digest, user, kind, expires) SELECT ?, key, ?, ? FROM users WHERE key = ?",
            (digest, kind, expires, key),
        )


def holder_of(store: Path, digest: bytes, kind: CredentialKind) -> StoredUser | None:
    query = (
        f"SELECT {_COLUMNS} FROM credentials JOIN users ON key = user "
        "WHERE digest = ? AND kind = ? AND coalesce(expires > ?, 1)"
    )
    with staff_database(store) as db:
        return _user(db.execute(query, (digest, kind, time.time())).fetchone())


def delete_credential(store: Path, digest: bytes) -> None:
    with staff_database(store, writable=True) as db:
        db.execute("DELETE FROM credentials WHERE digest = ?", (digest,))


def delete_credentials(store: Path, key: str, kinds: Sequence[CredentialKind]) -> None:
    with staff_database(store, writable=True) as db:
        db.executemany("DELETE FROM credentials WHERE user = ? AND kind = ?", [(key, kind) for kind in kinds])


def count_attempt(store: Path, pauses: dict[str, Callable[[int], float]]) -> float:
    """Count an attempt under each key, unless one must still pause. Returns the seconds left of that pause.

    Each key's function gives the pause that follows so many attempts.
    """
    now = time.time()
    with staff_database(store, writable=True) as db:
        db.execute("DELETE FROM attempts WHERE last < ?", (now - _FORGET_ATTEMPTS_SECONDS,))
        left = [
            min(last, now) + pause(count) - now
            for key, pause in pauses.items()
            for count, last in db.execute("SELECT count, last FROM attempts WHERE key = ?", (key,))
        ]
        if (longest := float(max([0, *left]))) == 0:
            db.executemany(
                "INSERT INTO attempts (key, count, last) VALUES (?, 1, ?) "
                "ON CONFLICT (key) DO UPDATE SET count = count + 1, last = excluded.last",
                [(key, now) for key in pauses],
            )
        return longest


def forgive_attempts(store: Path, forgotten: Sequence[str], lessened: Sequence[str]) -> None:
    with staff_database(store, writable=True) as db:
        db.executemany("DELETE FROM attempts WHERE key = ?", [(key,) for key in forgotten])
        db.executemany("UPDATE attempts SET count = count - 1 WHERE key = ?", [(key,) for key in lessened])
