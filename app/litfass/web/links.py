"""Links between pages. They are relative, so they work under any proxy's sub-path."""

import re
from typing import Any
from urllib.parse import urlencode

import xxhash
from flask import request, url_for

from litfass.search.item import Item


def root() -> str:
    """Return the way from this page to the start page."""
    # A shelf mark's slash may be sent as %2F. The server decodes it, but to the browser it begins no folder.
    sent = request.environ.get("RAW_URI") or request.environ.get("REQUEST_URI", "")
    encoded_slashes: int = sent.partition("?")[0].upper().count("%2F")
    return "../" * (request.path.count("/") - 1 - encoded_slashes) or "./"


def link(endpoint: str, **values: Any) -> str:
    """Return `url_for`'s address, relative to this page."""
    return root() + url_for(endpoint, **values).removeprefix(request.script_root)[1:]


def version_of(item: Item) -> str:
    """End the address of an item's picture, so that no browser shows that of an earlier file or crop."""
    return "?v=" + xxhash.xxh32_hexdigest(f"{item.row} {item.crop} {item.level}".encode())


def here() -> str:
    """Return this page's address from the start page on, for a form to come back to."""
    return request.full_path[1:].rstrip("?")


def with_parameter(name: str, value: object) -> str:
    """Return this page's query string with one parameter set, or for None, without it."""
    others = [pair for pair in request.args.items(multi=True) if pair[0] != name]
    return "?" + urlencode(others if value is None else [*others, (name, value)])


def page_link(address: str) -> str | None:
    """Return what `here` gave, relative to this page. Nothing that a request says can lead off the site."""
    return (
        root() + address
        if re.fullmatch(r"[a-z][\w/.-]*(\?[^\s\\]*)?", address) and ".." not in address.partition("?")[0]
        else None
    )


def is_web_address(text: str) -> bool:
    """Whether a catalogue's value may become a link."""
    return bool(re.fullmatch(r"https?://[^\s;]+", text))
