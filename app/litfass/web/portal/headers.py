"""Where the portal's routes depart from the site's headers."""

from flask import Response, request

from litfass.web.context import site
from litfass.web.portal.crawlers import is_for_crawlers

_STRIP_POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none'"
# An SVG file brings its own styles. It may run no script, also if it is opened as a page.
_LOGO_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"


def amend(response: Response) -> Response:
    """Run this after all else that sets headers."""
    if not is_for_crawlers():
        response.headers["X-Robots-Tag"] = "noindex"
    if request.endpoint == "media.logo":
        response.headers["Content-Security-Policy"] = _LOGO_POLICY
    if request.blueprint == "strip":
        ancestors = " ".join(site().settings.embed_origins) or "'none'"
        response.headers["Content-Security-Policy"] = f"{_STRIP_POLICY}; frame-ancestors {ancestors}"
        response.headers.remove("Set-Cookie")  # The catalogue's readers have chosen nothing on this site.
    return response
