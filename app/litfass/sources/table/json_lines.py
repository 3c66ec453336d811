"""Read JSON Lines: one object a line, whose keys are the headers."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping

from litfass.catalogue.fields import SEPARATOR, is_withholding
from litfass.errors import SourceError
from litfass.sources.columns import bare_name
from litfass.sources.table.model import Sheet, trimmed

_MOST_KEYS = 2000
# The keys under which a nested object has its name, best first, as `bare_name` gives them.
_NAME_KEYS = (
    "fullname", "displayname", "name", "preferredname", "valu", "text", "label", "olabel", "title", "displaytitle",
    "display", "filename", "file", "path", "imageurl", "url", "uri", "href",
)  # fmt: skip
_NAME_PARTS = ("firstname", "givenname", "first", "given", "vorname", "lastname", "familyname", "last", "family", "surname", "nachname")  # fmt: skip
_LANGUAGE = re.compile(r"(?!id)[a-z]{2}(-\w+)?|none")


def read_json_lines(text: str) -> Sheet:
    """Read the records. A key that a record lacks gives an empty cell."""
    sheet = Sheet()
    positions: dict[str, int] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not trimmed(line):
            continue
        try:
            record = dict(_columns(json.loads(trimmed(line), parse_float=str)))
        except (ValueError, AttributeError, RecursionError):
            raise SourceError(f"line {number} is not one whole JSON object") from None
        for key in record:
            positions.setdefault(key, len(positions))
        if len(positions) > _MOST_KEYS:
            raise SourceError(f"its records have more than {_MOST_KEYS} different keys")
        cells = tuple([record.get(key, "") for key in positions])
        if any(cells):
            sheet.lines.append((number, cells))
    sheet.header = tuple(map(_text, positions))
    return sheet


def _columns(record: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if not isinstance(value, dict | list):
            yield key, _text(value)
        elif is_withholding(key.lower()):
            yield key, _restriction_text(value)
        else:
            yield key, _text(value)
            restrictions: dict[str, list[object]] = {}
            for path, nested in _restrictions(key, value):
                restrictions.setdefault(path, []).append(nested)
            yield from ((path, _restriction_text(values)) for path, values in restrictions.items())


def _restriction_text(value: object) -> str:
    """A nested object stays whole here: its name alone might read as no restriction."""
    if isinstance(value, list):
        return _text(list(map(_restriction_text, value)))
    return _text(json.dumps(value, ensure_ascii=False) if value and isinstance(value, dict) else value)


def _restrictions(path: str, value: object) -> Iterator[tuple[str, object]]:
    """The nested keys that withhold, as "access.restricted": each becomes a column, so that it counts."""
    if isinstance(value, list):
        for element in value:
            yield from _restrictions(path, element)
    elif isinstance(value, dict):
        for key, nested in value.items():
            if is_withholding(key.lower()):
                yield f"{path}.{key}", nested
            else:
                yield from _restrictions(f"{path}.{key}", nested)


def _text(value: object) -> str:
    if isinstance(value, str):
        if not value.isascii():
            value = unicodedata.normalize("NFC", value).encode(errors="replace").decode()
        return trimmed(value)
    if isinstance(value, list):
        return SEPARATOR.join(dict.fromkeys(filter(None, map(_text, value))))
    if isinstance(value, dict):
        return _name(value)
    return "" if value is None else str(value)


def _name(nested: Mapping[str, object]) -> str:
    """What a nested object is called. One that has no name stays JSON."""
    by_name = {bare_name(key): value for key, value in nested.items()}
    for key in _NAME_KEYS:
        if name := _text(by_name.get(key)):
            return name
    if parts := [part for key in _NAME_PARTS if (part := _text(by_name.get(key)))]:
        return " ".join(parts)
    if all(map(_LANGUAGE.fullmatch, nested)):
        return _text(list(nested.values()))
    if any(key in by_name for key in _NAME_KEYS):
        return ""
    return _text(json.dumps(nested, ensure_ascii=False))
