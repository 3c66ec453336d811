"""What a request reaches the rest through: its view of the collection, and the server's settings and limits."""

from dataclasses import dataclass
from typing import Any, cast

from flask import Flask, current_app, g
from flask.typing import ResponseReturnValue

from litfass.catalogue.levels import Audience
from litfass.errors import StoreError
from litfass.progress import log
from litfass.search import Collection, View
from litfass.staff.accounts import Accounts, Role, User
from litfass.store.reader import MOVED_ON, raise_unless_outdated
from litfass.tiling.pyramids import Pyramids
from litfass.web.admission import Admission
from litfass.web.settings import Settings

__all__ = ["App", "Caller", "Site", "View", "caller", "current_distance", "site", "site_of", "view"]


@dataclass(frozen=True)
class Caller:
    audience: Audience = "public"
    user: User | None = None
    has_token: bool = False  # Rather than a cookie, which a browser also sends on another site's behalf.

    def may(self, role: Role) -> bool:
        return self.user is not None and self.user.role >= role


_VISITOR = Caller()


@dataclass
class Site:
    """What all requests of one worker share. They read `collection` only through `view`."""

    settings: Settings
    collection: Collection
    admission: Admission
    accounts: Accounts
    pyramids: Pyramids
    warm_up_failed: bool = False

    def has_staff(self) -> bool:
        """Whether there is a staff side. If its files can't be read, the public side goes on without it."""
        try:
            return self.accounts.exist()
        except StoreError:
            return False

    def warm_up(self) -> None:
        """Load the default model. A failure is only logged, since what needs no model can still be served."""
        try:
            self.collection.warm_up()
        except Exception as error:  # Whatever it is, gunicorn would answer it by ending the server.
            log.error("Searching by picture is out of order: %s", error)
            self.warm_up_failed = True
        else:
            self.warm_up_failed = False


def site_of(app: Flask) -> Site:
    """Return an app's site."""
    return cast(Site, app.extensions["litfass"])


def site() -> Site:
    """Return the site that the current request came to."""
    return site_of(current_app)


def caller() -> Caller:
    """Return who is asking, as `callers` has found."""
    return cast(Caller, g.get("caller", _VISITOR))


def view() -> View:
    """Return the request's one view of the collection. Call it only after the body is read and any queue is left."""
    if "view" not in g:
        g.view = site().collection.view(caller().audience)
    return cast(View, g.view)


def current_distance(descriptor_name: str) -> str:
    """Return a descriptor's distance without taking the request's view, which would grow old in the queue."""
    return site().collection.view().distance(descriptor_name)


class App(Flask):
    """Runs a route again, with a new view, if a commit has pulled something from under the old one."""

    def dispatch_request(self, *arguments: Any) -> ResponseReturnValue:
        while True:
            try:
                return super().dispatch_request(*arguments)
            except MOVED_ON as error:
                if "view" not in g:
                    raise
                raise_unless_outdated(g.pop("view").snapshot, error)
