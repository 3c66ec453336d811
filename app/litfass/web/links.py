"""Links between pages. They are relative, so they work under any proxy's sub-path."""

from typing import Any

from flask import request, url_for


def root() -> str:
    """Return the way from this page to the start page."""
    return "../" * (request.path.count("/") - 1) or "./"


def link(endpoint: str, **values: Any) -> str:
    """Return `url_for`'s address, relative to this page."""
    return root() + url_for(endpoint, **values).removeprefix(request.script_root)[1:]
