"""What search engines are told: where each public object's page is, and where not to go."""

import io
import math
from collections.abc import Iterable
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

import numpy as np
from flask import Blueprint, Response, abort, request

from litfass.web.caching import conditional_response
from litfass.web.context import site, view
from litfass.web.network import home_address

blueprint = Blueprint("crawlers", __name__)

PART_SIZE = 50_000  # The most that the protocol allows.
_BATCH = 5_000
# How the paths begin that have no end of addresses, or nothing to read.
_CLOSED = ("search", "list", "map", "duplicates", "embed/", "iiif/", "api/", "staff/", "metrics", "healthz")


def is_for_crawlers() -> bool:
    """Whether a search engine may list the current request's answer."""
    return not request.path[1:].startswith(_CLOSED)


@blueprint.get("/robots.txt")
def robots() -> Response:
    """Its paths are from the host's root, also under a sub-path, since that is where crawlers ask for it."""
    home = home_address(site().settings)
    rules = [f"Disallow: {urlsplit(home).path}{path}" for path in _CLOSED]
    lines = ["User-agent: *", *rules, "", f"Sitemap: {home}sitemap.xml", ""]
    return Response("\n".join(lines), mimetype="text/plain")


@blueprint.get("/sitemap.xml")
def sitemap() -> Response:
    """The index of the sitemap's parts."""
    paths = (f"sitemap-{number}.xml" for number in range(1, _part_count() + 1))
    return _listing("sitemapindex", "sitemap", paths)


# Beside the index and not in a folder, since a sitemap may only list what is below its own address.
@blueprint.get("/sitemap-<int:number>.xml")
def sitemap_part(number: int) -> Response:
    """Some of the public objects, each by its first picture."""
    if not 1 <= number <= _part_count():
        abort(404)
    rows = np.flatnonzero(view().fronts)[(number - 1) * PART_SIZE :][:PART_SIZE]
    batches = (view().snapshot.ids(rows[start : start + _BATCH]) for start in range(0, len(rows), _BATCH))
    return _listing("urlset", "url", (f"items/{item_id}" for ids in batches for item_id in ids))


def _part_count() -> int:
    return max(1, math.ceil(view().count / PART_SIZE))


def _listing(root: str, entry: str, paths: Iterable[str]) -> Response:
    home = escape(home_address(site().settings))
    xml = io.BytesIO()
    xml.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    xml.write(f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'.encode())
    xml.writelines(f"<{entry}><loc>{home}{path}</loc></{entry}>\n".encode() for path in paths)
    xml.write(f"</{root}>\n".encode())
    # A cache must ask again, or it would go on listing what has been withheld.
    return conditional_response(xml.getvalue(), "application/xml", "no-cache")
