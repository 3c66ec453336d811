"""Read JSON Lines: one object a line, whose keys are the headers."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from litfass.catalogue.fields import SEPARATOR, is_withholding
from litfass.errors import SourceError
from litfass.sources.columns import bare_name, recognised_field
from litfass.sources.table.model import UNNAMED, Sheet, trimmed
from litfass.sources.table.stand_ins import date_range
from litfass.sources.table.visibility import FLAG_NAMES, says_yes

_MOST_KEYS = 2000
# The keys under which a nested object has its name, best first, as `bare_name` gives them.
_NAME_KEYS = (
    "fullname", "displayname", "name", "preferredname", "valu", "text", "label", "olabel", "title", "displaytitle",
    "display", "filename", "file", "path", "imageurl", "url", "uri", "href",
)  # fmt: skip
_NAME_PARTS = ("firstname", "givenname", "first", "given", "vorname", "lastname", "familyname", "last", "family", "surname", "nachname")  # fmt: skip
_START_KEYS = ("begin", "start", "from", "earliest", "von", "anfang")
_END_KEYS = ("end", "to", "until", "latest", "bis", "ende")
_LANGUAGE = re.compile(r"(?!id)[a-z]{2}(-\w+)?|none")


def read_json_lines(text: str) -> Sheet:
    """Read the records. A key that a record lacks gives an empty cell."""
    sheet = Sheet()
    positions: dict[str, int] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not trimmed(line):
            continue
        try:
            parsed = json.loads(trimmed(line), parse_float=str)
            record = dict(_columns(parsed))
            if identifier := _private_identifier(parsed, record):
                sheet.private_identifiers[number] = identifier
        except (ValueError, AttributeError, RecursionError):
            raise SourceError(f"line {number} is not one whole JSON object") from None
        for key in record:
            positions.setdefault(key, len(positions))
        if len(positions) > _MOST_KEYS:
            raise SourceError(f"its records have more than {_MOST_KEYS} different keys")
        cells = tuple([record.get(key, "") for key in positions])
        sheet.has_unnamed = sheet.has_unnamed or UNNAMED in "".join(cells)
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
            yield from _nested_columns(key, value)
            restrictions: dict[str, list[object]] = {}
            for path, nested in _restrictions(key, value):
                restrictions.setdefault(path, []).append(nested)
            yield from ((path, _restriction_text(values)) for path, values in restrictions.items())


def _nested_columns(key: str, value: object) -> Iterator[tuple[str, str]]:
    field = recognised_field(key)
    text = _text(value)
    whole = _text(value, with_private=True)
    if field == "file" and whole != text:
        # A row that lost a private file's name would leave that picture public.
        yield key, whole
        yield f"{key}.withheld", "yes"
    elif whole != text:
        # A private value may be what restricts the row, so rules must still be able to see it.
        yield key, text or UNNAMED
        yield f"{key} (private)", whole
    elif field == "date" and text == UNNAMED and isinstance(value, dict):
        by_name = {bare_name(name): nested for name, nested in value.items()}
        ends = [_first_text(by_name, _START_KEYS), _first_text(by_name, _END_KEYS)]
        yield key, text if UNNAMED in ends or not any(ends) else date_range(*ends)
    else:
        yield key, text


def _private_identifier(record: Mapping[str, object], cells: Mapping[str, str]) -> str:
    for key, value in record.items():
        if cells[key] == UNNAMED and recognised_field(key) == "identifier":
            return _text(value, with_private=True)
    return ""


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


def _text(value: object, *, with_private: bool = False) -> str:
    if isinstance(value, str):
        if not value.isascii():
            value = unicodedata.normalize("NFC", value).encode(errors="replace").decode()
        return trimmed(value)
    if isinstance(value, list):
        return SEPARATOR.join(
            dict.fromkeys(filter(None, (_text(one, with_private=with_private) for one in value)))
        )
    if isinstance(value, dict):
        return _name(value, with_private)
    return "" if value is None else str(value)


def _first_text(by_name: Mapping[str, object], keys: Iterable[str], with_private: bool = False) -> str:
    return next(filter(None, (_text(by_name.get(key), with_private=with_private) for key in keys)), "")


def _name(nested: Mapping[str, object], with_private: bool) -> str:
    """What a nested object is called. Its other keys may hold anything, so they are never shown."""
    by_name = {bare_name(key): value for key, value in nested.items()}
    if not with_private and any(key in by_name and not says_yes(_text(by_name[key])) for key in FLAG_NAMES):
        return ""
    if name := _first_text(by_name, _NAME_KEYS, with_private):
        return name
    if parts := [part for key in _NAME_PARTS if (part := _text(by_name.get(key))) and part != UNNAMED]:
        return " ".join(parts)
    if all(map(_LANGUAGE.fullmatch, nested)):
        return _text(list(nested.values()), with_private=with_private)
    return "" if any(key in by_name for key in _NAME_KEYS) else UNNAMED
