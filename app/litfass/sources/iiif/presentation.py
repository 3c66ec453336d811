"""What Litfass needs from IIIF Presentation documents, in both versions' spellings."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bs4 import BeautifulSoup, UnusualUsageWarning

from litfass.sources.columns import assign_keys

warnings.filterwarnings("ignore", category=UnusualUsageWarning)


@dataclass(frozen=True)
class Canvas:
    name: str
    resource: dict[str, Any] | None  # The image painted on it.
    size: tuple[int, int] | None
    fields: dict[str, str]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def id_of(node: Any) -> str:
    return str(node.get("id") or node.get("@id") or "") if isinstance(node, dict) else str(node or "")


def type_of(node: Any) -> str:
    kinds = as_list(node.get("type") or node.get("@type")) if isinstance(node, dict) else []
    return str(kinds[0]).rpartition(":")[2] if kinds else ""


def size_of(node: dict[str, Any]) -> tuple[int, int] | None:
    width, height = str(node.get("width")), str(node.get("height"))
    usable = all(side.isdecimal() and 0 < int(side) < 2**31 for side in (width, height))
    return (int(width), int(height)) if usable else None


def text_of(value: Any, language: str) -> str:
    """A plain string, a version 2 list of tagged values or a version 3 language map, without HTML."""
    by_language: dict[str, list[Any]] = {}
    for entry in as_list(value):
        if not isinstance(entry, dict):
            entry = {"none": entry}
        elif "@value" in entry:
            entry = {entry.get("@language") or "none": entry["@value"]}
        for tag, texts in entry.items():
            by_language.setdefault(tag.partition("-")[0], []).extend(as_list(texts))
    chosen = by_language.get(language) or by_language.get("none") or next(iter(by_language.values()), [])
    texts = (str(text).encode(errors="replace").decode().strip() for text in chosen)
    return "; ".join(filter(None, map(_without_html, texts)))


def _without_html(text: str) -> str:
    if "</" in text or (text.startswith("<") and text.endswith(">")):
        text = BeautifulSoup(text, "html.parser").get_text(" ")
    return " ".join(text.split())


def children(collection: dict[str, Any]) -> list[Any]:
    """The collections, manifests and further pages that a collection leads to."""
    keys = ("items", "members", "collections", "manifests", "first", "next")
    return [child for key in keys for child in as_list(collection.get(key))]


def _described(node: dict[str, Any], language: str) -> dict[str, str]:
    pairs = [pair for pair in as_list(node.get("metadata")) if isinstance(pair, dict)]
    keys = assign_keys([text_of(pair.get("label"), language) for pair in pairs], {})
    fields = {key: text_of(pair.get("value"), language) for key, pair in zip(keys, pairs, strict=True)}
    statement = node.get("requiredStatement") or {}
    own = {
        "description": text_of(node.get("summary") or node.get("description"), language),
        "rights": "; ".join(map(id_of, as_list(node.get("rights") or node.get("license")))),
        "attribution": text_of(statement.get("value") or node.get("attribution"), language),
        "link": next(map(id_of, as_list(node.get("homepage") or node.get("related"))), ""),
    }
    fields.setdefault("date", str(node.get("navDate") or "")[:10])
    return {key: value for layer in (fields, own) for key, value in layer.items() if value and key != "file"}


def _painted(canvas: dict[str, Any]) -> dict[str, Any] | None:
    annotations = as_list(canvas.get("images")) + [
        note for page in as_list(canvas.get("items")) for note in as_list(page.get("items"))
    ]
    bodies = [body for note in annotations for body in as_list(note.get("body") or note.get("resource"))]
    while bodies:
        body = bodies.pop(0)
        if type_of(body) in ("Choice", "SpecificResource"):
            bodies[:0] = [
                inner
                for key in ("default", "items", "item", "source", "full")
                for inner in as_list(body.get(key))
            ]
        elif isinstance(body, dict) and type_of(body) in ("Image", ""):
            return body
    return None


def canvases(manifest: dict[str, Any], url: str, language: str) -> Iterator[Canvas]:
    sequences = as_list(manifest.get("sequences"))
    nodes = as_list(sequences[0].get("canvases") if sequences else manifest.get("items"))
    shared = {
        "link": url,
        "title": text_of(manifest.get("label"), language),
        **_described(manifest, language),
    }
    names: set[str] = set()
    for number, node in enumerate(nodes, 1):
        # Named by its id, so that inserting a page doesn't shift the others.
        name = "-".join(id_of(node).split("/")[-2:]) or str(number)
        name = name if name not in names else f"{name}-{number}"
        names.add(name)
        title = (
            shared["title"]
            if len(nodes) == 1
            else f"{shared['title']} ({text_of(node.get('label'), language) or number})"
        )
        resource = _painted(node)
        fields = {**shared, "title": title, **_described(node, language), "manifest": url}
        yield Canvas(name, resource, size_of(resource or {}) or size_of(node), fields)
