"""Links between pages. They are relative, so they work under any proxy's sub-path."""

import re
from typing import Any

from flask import request, url_for


def root() -> str:
    """Return the way from this page to the start page."""
    # A shelf mark's slash may be sent as %2F. The server decodes it, but to the browser it begins no folder.
    sent = request.environ.get("RAW_URI") or request.environ.get("REQUEST_URI", "")
    encoded_slashes: int = sent.partition("?")[0].upper().count("%2F")
    return "../" * (request.path.count("/") - 1 - encoded_slashes) or "./"


def link(endpoint: str, **values: Any) -> str:
    """Return `url_for`'s address, relative to this page."""
    return root() + url_for(endpoint, **values).removeprefix(request.script_root)[1:]


def here() -> str:
    """Return this page's address from the start page on, for a form to come back to."""
    return request.full_path[1:].rstrip("?")


def page_link(address: str) -> str | None:
    """Return what `here` gave, relative to this page. Nothing that a request says can lead off the site."""
    return (
        root() + address
        if re.fullmatch(r"[a-z][\w/.-]*(\?[^\s\\]*)?", address) and ".." not in address.partition("?")[0]
        else None
    )
