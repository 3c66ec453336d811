"""A manifest's or canvas's descriptive properties as a record's fields."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from litfass.catalogue.fields import ALWAYS_PUBLIC, SEPARATOR, Fields, comparable, is_withholding
from litfass.sources.columns import assign_keys
from litfass.sources.iiif.json_ld import Node, address_of, as_list, id_of, nodes_of
from litfass.sources.iiif.text import link_in, plain_text, strings_of, texts_of, translations

# Labels that fill a field only if no label names it outright, the better ones first.
_STAND_INS = {
    "date": (
        "published/created date",
        "date statement",
        "date created",
        "creation date",
        "date of creation",
        "date issued",
        "publication date",
        "date of publication",
        "dates",
        "publication/creation",
    ),
    "creator": ("creators", "creator(s)", "authors", "author(s)", "artists", "contributors"),
    "identifier": ("reference",),
    "rights": ("rights/license",),
    "link": ("homepage", "purl"),
}
_OWN_IDENTITY = ("title", "creator", "date", "identifier")


class ManifestRecord:
    """What a manifest says, which each of its canvases inherits."""

    def __init__(self, manifest: Node, url: str, language: str, apart: tuple[str, ...] = ()) -> None:
        self._url = url
        self._language = language
        self._apart = apart
        fields = {
            "link": url,
            "title": _cell(texts_of(manifest.get("label"), language)),
            **self._defaults(manifest),
            **self._labelled(manifest),
            **self._properties(manifest),
        }
        self._fields = _filled(fields)
        self._has_typed_date = self._fields.get("date") != self._defaults(manifest).get("date")

    def of_canvas(self, canvas: Node, number: int | None) -> tuple[Fields, bool]:
        """Return a canvas's fields, and whether they make it an object by itself.

        Args:
            canvas: One of the manifest's canvases.
            number: Its position, or None if it is the only one.
        """
        fields = dict(self._fields)
        if number is not None:
            label = "; ".join(texts_of(canvas.get("label"), self._language))
            page = label if re.search(r"\w", label) else number
            fields["title"] = f"{fields.get('title', '')} ({page})".lstrip()
        if not self._has_typed_date and (day := self._defaults(canvas).get("date")):
            fields["date"] = day
        labelled = self._labelled(canvas)
        for key, cell in (labelled | self._properties(canvas)).items():
            # A canvas can add a restriction, but can't lift its manifest's.
            if is_withholding(key) and fields.get(key) and fields[key] != cell:
                key += " (canvas)"
            fields[key] = cell
        stands_alone = any(
            comparable(labelled[key]) != comparable(self._fields.get(key, ""))
            for key in _OWN_IDENTITY
            if key in labelled
        )
        return fields, stands_alone

    def _defaults(self, node: Node) -> Fields:
        """What counts only if nothing was typed: `navDate` is there for sorting, and is often rounded."""
        # A provider's further lines are its postal address.
        providers = [texts_of(agent.get("label"), self._language) for agent in nodes_of(node.get("provider"))]
        return _filled(
            {
                "date": id_of(node.get("navDate")).partition("T")[0],
                "attribution": _cell(lines[0] for lines in providers if lines),
            }
        )

    def _labelled(self, node: Node) -> Fields:
        """The `metadata` pairs. The values of a repeated label make one cell."""
        values: dict[str, list[str]] = {}
        for pair in nodes_of(node.get("metadata")):
            label = self._label(pair.get("label"))
            values.setdefault(label, []).extend(strings_of(pair.get("value"), self._language))
        if not values:
            return {}
        by_key = dict(zip(_keys(tuple(values), self._apart), values.values(), strict=True))
        by_key.pop("file", None)
        for key, labels in _STAND_INS.items():
            if not by_key.get(key):
                usable = (label for label in labels if label not in map(_bare, self._apart))
                by_key[key] = next((values[label] for label in usable if values.get(label)), [])
        return _filled({key: self._read(key, strings) for key, strings in by_key.items()})

    def _label(self, label: Any) -> str:
        """Of a label's translations, one that restricts, else one that names a field, else the most fitting."""
        labels = [comparable(plain_text(texts[0])) for texts in translations(label, self._language)]
        restricting = [text for text in labels if is_withholding(text) or is_withholding(_keys((text,))[0])]
        apart = [text for text in labels if _bare(text) in map(_bare, self._apart)]
        known = [text for text in labels if _keys((text,))[0] in ALWAYS_PUBLIC]
        return next(iter(restricting + apart + known + labels), "").rstrip(": ")

    def _properties(self, node: Node) -> Fields:
        """The properties that the specification names itself."""
        statements = [statement.get("value") for statement in nodes_of(node.get("requiredStatement"))]
        credit = [text for value in statements for text in strings_of(value, self._language)]
        pages = as_list(node.get("homepage") or node.get("related"))
        strings = {
            "description": strings_of(node.get("summary") or node.get("description"), self._language),
            "rights": [id_of(entry) for entry in as_list(node.get("rights") or node.get("license"))],
            "attribution": credit or strings_of(node.get("attribution"), self._language),
            "link": [id_of(page) for page in pages],
        }
        return _filled({key: self._read(key, some) for key, some in strings.items() if some})

    def _read(self, key: str, strings: list[str]) -> str:
        """A cell from strings that may be HTML. A hyperlink gives its caption, unless its target is the point."""
        if key != "link":
            return _cell(plain_text(text) or link_in(text) for text in strings)
        targets = (link_in(text) or plain_text(text) for text in strings)
        usable = (target for target in targets if re.match(r"https?://|//\w", target, re.IGNORECASE))
        return address_of(next(usable, ""), self._url)


@lru_cache(maxsize=1024)
def _keys(labels: tuple[str, ...], apart: tuple[str, ...] = ()) -> list[str]:
    return assign_keys(labels, {}, {key: _bare(key) for key in apart})


def _bare(label: str) -> str:
    return comparable(label).rstrip(": ")


def _cell(values: Iterable[str]) -> str:
    return SEPARATOR.join(dict.fromkeys(filter(None, values)))


def _filled(fields: Fields) -> Fields:
    """Drop empty cells, except a restriction's: an empty one says that it is lifted."""
    return {key: cell for key, cell in fields.items() if cell or is_withholding(key)}
