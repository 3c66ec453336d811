"""Where a request comes from. What a header says about that counts only from a proxy that the keeper has named."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from flask import request

from litfass.web.settings import Network, Settings

_FORWARDING_HEADERS = (
    "X-Forwarded-For",
    "Forwarded",
    "X-Real-IP",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "Via",
)


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_among(address: IPv4Address | IPv6Address | None, networks: Sequence[Network]) -> bool:
    return address is not None and any(address in network for network in networks)


def _is_from_proxy(settings: Settings) -> bool:
    return _is_among(_parsed(request.remote_addr or ""), settings.proxies)


def client_address(settings: Settings) -> IPv4Address | IPv6Address | None:
    """None if it isn't known: a named proxy didn't say, or the request has passed one that isn't named."""
    if not _is_from_proxy(settings):
        was_forwarded = any(name in request.headers for name in _FORWARDING_HEADERS)
        return None if was_forwarded else _parsed(request.remote_addr or "")
    # Each proxy appends the address that it saw. Whatever is to the left of those, the client wrote itself.
    hops = map(_parsed, reversed(request.headers.get("X-Forwarded-For", "").split(",")))
    return next((hop for hop in hops if not _is_among(hop, settings.proxies)), None)


def address_in_logins(settings: Settings) -> str:
    """What failed logins are counted under."""
    return str(client_address(settings) or request.remote_addr)


def is_in_reading_room(settings: Settings) -> bool:
    return bool(settings.reading_room) and _is_among(client_address(settings), settings.reading_room)


def is_https(settings: Settings) -> bool:
    """Whether the browser used HTTPS."""
    is_forwarded = _is_from_proxy(settings) and request.headers.get("X-Forwarded-Proto") == "https"
    return request.is_secure or is_forwarded or settings.public_url.startswith("https:")


def home_address(settings: Settings) -> str:
    """The start page's whole address, with its final slash."""
    home = urlsplit(settings.public_url or request.url_root)
    scheme = "https" if is_https(settings) and not settings.public_url else home.scheme
    # A site with a `url_prefix` also answers at the host's root, but its pages aren't there.
    path = home.path.rstrip("/") or settings.url_prefix.rstrip("/")
    return f"{scheme}://{home.netloc}{path}/"


def is_from_another_site(settings: Settings) -> bool:
    """Whether a page of another origin has sent the request."""
    if request.origin is None or request.headers.get("Sec-Fetch-Site") == "same-origin":
        return False
    return not _is_own(request.origin, settings)


def is_embedded_elsewhere(settings: Settings) -> bool:
    """Whether a page of another origin shows the answer. An `<img>` sends no `Origin`."""
    if relation := request.headers.get("Sec-Fetch-Site"):  # Browsers send it only over HTTPS.
        return relation in ("cross-site", "same-site")
    return request.referrer is not None and not _is_own(request.referrer, settings)


def _is_own(address: str, settings: Settings) -> bool:
    own = (request.host, urlsplit(settings.public_url).netloc)
    return address.partition("://")[2].partition("/")[0] in filter(None, own)
