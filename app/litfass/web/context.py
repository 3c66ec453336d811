"""What every view needs: the collection, the settings, and links."""

from dataclasses import dataclass
from typing import Any, cast

from flask import current_app, request, url_for

from litfass.search import Collection
from litfass.web.admission import Admission
from litfass.web.settings import Settings


@dataclass(frozen=True)
class Site:
    settings: Settings
    collection: Collection
    admission: Admission


def site() -> Site:
    return cast(Site, current_app.extensions["litfass"])


def root() -> str:
    """The way from this page to the start page. Relative links work under any proxy's sub-path."""
    return "../" * (request.path.count("/") - 1) or "./"


def link(endpoint: str, **values: Any) -> str:
    return root() + url_for(endpoint, **values).removeprefix(request.script_root)[1:]
