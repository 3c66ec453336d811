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
    return settings.public_url.rstrip("/") + "/" if settings.public_url else request.url_root


def is_from_another_site(settings: Settings) -> bool:
    """Whether a page of another origin has sent the request."""
    if request.origin is None or request.headers.get("Sec-Fetch-Site") == "same-origin":
        return False
    own = (request.host, urlsplit(settings.public_url).netloc)
    return request.origin.partition("://")[2] not in filter(None, own)
