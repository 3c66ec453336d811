"""Who may use the staff side: users, their passwords, logins and API tokens."""

import hashlib
import math
import secrets
import time
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from litfass.catalogue.fields import comparable
from litfass.errors import AccountError, OptionError, StoreError, TooManyAttemptsError
from litfass.store.opening import require_store
from litfass.store.staff import accounts as tables
from litfass.store.staff.accounts import CredentialKind, StoredUser
from litfass.store.staff.folder import DATABASE, create_folder

if TYPE_CHECKING:
    from argon2 import PasswordHasher

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 1000
LONGEST_NAME = 200


class Role(IntEnum):
    """Each may do all that the lower ones may."""

    VIEWER = 0  # Sees everything.
    EDITOR = 1  # Changes levels and records, and checks donations.
    ADMIN = 2  # Manages the users.

    @property
    def label(self) -> str:
        return self.name.lower()

    @classmethod
    def parse(cls, label: str) -> Self:
        if label.upper() not in cls.__members__:
            raise OptionError.unknown("role", label, [role.label for role in cls])
        return cls[label.upper()]


@dataclass(frozen=True)
class User:
    name: str
    role: Role
    has_password: bool
    oidc: bool  # Whether they sign in through the OpenID Connect provider.


@dataclass(frozen=True)
class ListedUser(User):
    logins: int
    tokens: int


def _user(stored: StoredUser) -> User:
    return User(stored.name, Role(stored.role), stored.password is not None, bool(stored.oidc))


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher()


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise AccountError(f"a password needs from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters")
    return _hasher().hash(password)


def _digest(credential: str) -> bytes:
    """A stolen copy of the store then holds nothing to sign in with. The credential is random, so no salt is needed."""
    return hashlib.sha256(credential.encode(errors="replace")).digest()


def _pause(free: int, longest: float, attempts: int) -> float:
    return 0 if attempts < free else min(longest, 2.0 ** min(20, attempts - free + 1))


class Accounts:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._counted: tuple[object, bool] = None, False

    def exist(self) -> bool:
        """Whether there is a user. It is asked on every request, so the table is only read after a change."""
        try:
            status = (self._store / DATABASE).stat()
        except FileNotFoundError:
            return False
        except OSError as error:
            raise StoreError(f"{self._store / DATABASE} can't be read: {error.strerror}") from error
        # Within one tick of the file system's clock, a second change would go unnoticed.
        stamp = status.st_ino, status.st_mtime_ns, time.time() - status.st_mtime > 2 or time.time()
        if stamp != self._counted[0]:
            self._counted = stamp, status.st_size > 0 and bool(tables.all_users(self._store))
        return self._counted[1]

    def users(self) -> list[ListedUser]:
        found = tables.all_users(self._store) if self.exist() else []
        return [ListedUser(**vars(_user(one)), logins=logins, tokens=tokens) for one, logins, tokens in found]

    def add(self, name: str, role: Role, password: str | None = None, *, oidc: bool = False) -> User:
        """A user with neither a password nor `oidc` can only use API tokens."""
        name = name.strip()
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise AccountError(f"a user's name needs from 1 to {LONGEST_NAME} printable characters")
        hashed = None if password is None else _hash(password)
        stored = StoredUser(comparable(name), name, role, hashed, oidc, None)
        require_store(self._store)
        create_folder(self._store)
        if not tables.insert_user(self._store, stored):
            raise AccountError(f"there is a user {name!r} already")
        return _user(stored)

    def remove(self, name: str) -> None:
        tables.delete_user(self._store, self._named(name).key)

    def set_role(self, name: str, role: Role) -> None:
        tables.update_user(self._store, self._named(name).key, "role", int(role))

    def set_password(self, name: str, password: str) -> None:
        """It ends the user's logins."""
        key = self._named(name).key
        tables.update_user(self._store, key, "password", _hash(password))
        tables.delete_credentials(self._store, key, ["login"])

    def revoke(self, name: str) -> None:
        tables.delete_credentials(self._store, self._named(name).key, ("login", "token"))

    def issue(self, name: str, kind: CredentialKind, seconds: float | None = None) -> str:
        """Make a login or an API token. Only its digest is kept."""
        credential = secrets.token_urlsafe(32)
        expires = None if seconds is None else time.time() + seconds
        tables.insert_credential(self._store, _digest(credential), self._named(name).key, kind, expires)
        return credential

    def holder(self, credential: str, kind: CredentialKind) -> User | None:
        stored = tables.holder_of(self._store, _digest(credential), kind)
        return _user(stored) if stored else None

    def end(self, credential: str) -> None:
        tables.delete_credential(self._store, _digest(credential))

    def check_password(self, name: str, password: str, address: str) -> User | None:
        """Raises `TooManyAttemptsError` while earlier failures demand a pause."""
        from argon2.exceptions import VerificationError

        key = comparable(name[: 2 * LONGEST_NAME])
        # A stranger who guesses at a name can hold its owner up for a minute at most.
        own, by_name, by_address = (
            _digest(one).hex() for one in (f"{address} {key}", f" {key}", f"{address} ")
        )
        pauses = {
            own: partial(_pause, 5, 900),
            by_name: partial(_pause, 20, 60),
            by_address: partial(_pause, 30, 60),
        }
        # It is counted before it is checked, so that guesses in parallel gain nothing.
        if seconds := tables.count_attempt(self._store, dict(pauses)):
            raise TooManyAttemptsError(math.ceil(seconds))
        stored = tables.find_user(self._store, key)
        if not (stored and stored.password):
            _hasher().hash(password[:LONGEST_PASSWORD])  # An unknown name takes as long as a known one.
            return None
        try:
            _hasher().verify(stored.password, password[: LONGEST_PASSWORD + 1])
        except VerificationError:
            return None
        tables.forgive_attempts(self._store, [own, by_name], [by_address])
        return _user(stored)

    def check_identity(self, name: str, identity: str) -> User | None:
        """The user whom the provider has vouched for. Whoever is later given the same name there is another."""
        stored = tables.find_user(self._store, comparable(name))
        if not (stored and stored.oidc and stored.identity in (None, identity)):
            return None
        tables.update_user(self._store, stored.key, "identity", identity)
        return _user(stored)

    def _named(self, name: str) -> StoredUser:
        require_store(self._store)
        stored = self.exist() and name.isprintable() and tables.find_user(self._store, comparable(name))
        if not stored:
            raise OptionError.unknown("user", name, [user.name for user in self.users()])
        return stored
