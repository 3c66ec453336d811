"""A cell -> the files that it names."""

import os
import re
from urllib.parse import unquote

from litfass.catalogue.fields import SEPARATOR
from litfass.catalogue.names import PICTURE_EXTENSIONS

_EXTENSIONS = frozenset(map(os.fsdecode, PICTURE_EXTENSIONS))
# Most cells are one plain name, and this rules out the rest quickly.
_NEEDS_A_LOOK = re.compile(
    rf"""[|;\r\n{SEPARATOR}?\#%.:] (?:
        (?<![.:])                                   # a separator, a query or an escape
        | (?<=\.)\w{{3,5}}[,\s]                     # more after an extension
        | (?<=[,\s]http:) | (?<=[,\s]https:)        # a second address
    )""",
    re.VERBOSE,
).search
_BETWEEN_NAMES = re.compile(rf"[|\r\n{SEPARATOR}]")
_AFTER_AN_EXTENSION = re.compile(rf"(\.(?:{'|'.join(sorted(_EXTENSIONS))}))[,\s]+", re.IGNORECASE)
_BEFORE_AN_ADDRESS = re.compile(r"[,;\s](?=https?://)")
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_QUERY = re.compile(r"[?#]\S*")


def has_picture_extension(name: str) -> bool:
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _EXTENSIONS


def names_in(cell: str) -> tuple[str, ...]:
    """Each file that a cell names. An address loses its query and its percent-encoding."""
    if not _NEEDS_A_LOOK(cell):
        return (cell,) if cell else ()
    parts = _BETWEEN_NAMES.split(cell)
    if "://" in cell:
        parts = [address for part in parts for address in _BEFORE_AN_ADDRESS.split(part)]
    parts = [_QUERY.sub("", part) if _ADDRESS.match(part) else part for part in map(str.strip, parts)]
    names = [name for part in parts for name in _split(part)]
    return tuple(dict.fromkeys(unquote(name).rstrip(",") if _ADDRESS.match(name) else name for name in names))


def _split(text: str) -> list[str]:
    """Split at what can also be part of a name, as in "Wien; Graz, 1900.jpg"."""
    if has_picture_extension(text.rstrip(",; ")):
        text = _AFTER_AN_EXTENSION.sub(r"\1;", text.rstrip(",; ") + " ")
    parts = [part.strip() for part in text.split(";") if part.strip()]
    is_one_name = (
        parts and has_picture_extension(parts[-1]) and not any(map(has_picture_extension, parts[:-1]))
    )
    return [text.rstrip(";")] if is_one_name else parts
