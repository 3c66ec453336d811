"""What a request reaches the rest through: its view of the collection, and the server's settings and limits."""

from dataclasses import dataclass
from typing import TypeAlias, cast

from flask import Flask, current_app

from litfass.progress import log
from litfass.search import Collection
from litfass.web.admission import Admission
from litfass.web.settings import Settings

View: TypeAlias = Collection


@dataclass
class Site:
    """What all requests of one worker share. They read `collection` only through `view`."""

    settings: Settings
    collection: Collection
    admission: Admission
    warm_up_failed: bool = False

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


def view() -> View:
    """Return the request's one view of the collection. Call it only after the body is read and any queue is left."""
    return site().collection


def current_distance(descriptor_name: str) -> str:
    """Return a descriptor's distance without taking the request's view, which would grow old in the queue."""
    return site().collection.distance(descriptor_name)
