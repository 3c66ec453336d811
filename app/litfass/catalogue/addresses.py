"""Take passwords, keys and tokens out of addresses before they are stored or shown."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

_HAS_SCHEME = re.compile(r"(\w+:)?//")
# The second alternative is a password with a slash in it: what follows the colon is no port.
_USER = re.compile(r"^((?:\w+:)?//)(?:[^/]*|[^/:\[]*:(?!\d*(?:[/?#]|$))[^@]*)@")
_MAY_HOLD_A_SECRET = re.compile(r"[@;?#]")
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#]*", re.IGNORECASE)
_ADDRESS_IN_TEXT = re.compile(r"(?:https?:)?//[^\s<>\"]+", re.IGNORECASE)
_DEEPEST_NESTING = 3

# Both are matched against a parameter's name in lower case, without punctuation.
_SECRET_NAME = re.compile(
    r"(api|access|app|auth|client|private|subscription|licen[cs]e|user|ws)key|^key(pairid|identity)?$"
    r"|token|secret|passw|kennwort|credential|sess(ion|id)|jwt|hmac|bearer|auth(?!or)|authori[sz]ation"
    r"|^x(amz|goog)|^(pass|pwd?|pin|sid|sig|signature|policy|expires|ticket|login|user(name|id)?|(client|app)id)$"
)
_IDENTIFYING_NAME = re.compile(
    r"(id|identifier|ppn|urn|uri|url|doi|ark|handle|manifest|collection|signatur|shelfmark)$"
    r"|^(iiif|item|object|record|doc|document|work|set|page|p|start|offset|q|query|format|type|lang|version|v)$"
)


def public_address(text: str, location: str = "") -> str:
    """Return an address, or an item's path, without its secrets. Identifying parameters stay.

    Args:
        text: An address with its scheme, or a path such as `host/manifest?apikey=X/canvas-1`.
        location: The address that the keeper gave. Each of its parameters counts as a secret,
            whatever its name, unless the name says that it identifies something.
    """
    text = without_keys(text, location)
    if _HAS_SCHEME.match(text):
        return _cleaned(text, location)
    manifest, slash, canvas = text.rpartition("/")
    return _cleaned(manifest, location) + slash + _cleaned(canvas, location)


@lru_cache(maxsize=1024)  # A manifest's canvases share most of their fields.
def public_text(text: str, location: str) -> str:
    """Return a field's text without the secrets of the addresses in it."""
    text = without_keys(text, location)
    return _ADDRESS_IN_TEXT.sub(lambda address: _cleaned(address[0], location), text)


def without_keys(text: str, location: str) -> str:
    """Mask the keeper's keys wherever a server repeats them, also outside a parameter."""
    for parameter in _private_parameters(location):
        value = parameter.partition("=")[2]
        # Masking a short value or a plain word would damage titles, and so give it away.
        if _SECRET_NAME.search(_name_of(parameter)) and len(value) >= 12 and not value.isalpha():
            text = re.sub(rf"(?<!=){re.escape(value)}", "x", text)
    return text


def _name_of(parameter: str) -> str:
    return re.sub(r"[\W_]", "", unquote(parameter.partition("=")[0]).lower())


@lru_cache(maxsize=64)
def _private_parameters(location: str) -> tuple[str, ...]:
    """The `name=value` pairs of the keeper's address that don't identify anything, unquoted."""
    query = location.partition("#")[0].partition("?")[2]
    return tuple(
        unquote(parameter)
        for parameter in query.split("&")
        if _SECRET_NAME.search(name := _name_of(parameter)) or (name and not _IDENTIFYING_NAME.search(name))
    )


def _cleaned(address: str, location: str, depth: int = 0) -> str:
    if not _MAY_HOLD_A_SECRET.search(address):
        return address
    address = _SESSION_IN_PATH.sub("", _USER.sub(r"\1", address))
    address, hash_sign, fragment = address.partition("#")
    address, question_mark, query = address.partition("?")
    return (
        address
        + _public_parameters(question_mark, query, location, depth)
        + _public_parameters(hash_sign, fragment, location, depth)
    )


def _public_parameters(prefix: str, query: str, location: str, depth: int) -> str:
    """What remains of a query or fragment, with its prefix. Without secrets, that is all, to the letter."""
    kept = []
    for parameter in query.split("&"):
        name, equals, value = parameter.partition("=")
        if equals and _SECRET_NAME.search(_name_of(name)):
            continue
        if unquote(parameter) in _private_parameters(location) or depth > _DEEPEST_NESTING:
            continue
        # A viewer's address holds the manifest's as a value.
        inner = unquote(value)
        if "/" in inner and (cleaned := _cleaned(inner, location, depth + 1)) != inner:
            value = quote(cleaned, safe=":/")
        kept.append(name + equals + value)
    return prefix + "&".join(kept) if kept else ""
