"""Objects and lists as IIIF Presentation 3 manifests."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.store.previews import THUMBNAIL_SIDE
from litfass.tiling.parameters import COMPLIANCE

CONTEXT = "http://iiif.io/api/presentation/3/context.json"

Node: TypeAlias = dict[str, Any]

# `rights` may only name a statement from these two vocabularies, in its http form.
_STATEMENT = re.compile(
    r"https?://(creativecommons\.org/(?:licenses|publicdomain)/[\w./-]+|rightsstatements\.org/vocab/[\w./-]+)"
)


@dataclass(frozen=True)
class Manifests:
    """Writes what one audience may see. `home` is the site's whole address, with its final slash."""

    holdings: Holdings
    home: str

    def of_object(self, pictures: Sequence[Item]) -> Node:
        """`pictures` are in reading order. The first one's record describes the object."""
        front = pictures[0]
        address = f"{self.home}items/{front.object.id}/manifest.json"
        return (
            {"@context": CONTEXT, "id": address, "type": "Manifest"}
            | self._description(front)
            | {"items": [self._canvas(picture) for picture in pictures]}
        )

    def of_list(self, items: Sequence[Item], label: str, address: str) -> Node:
        return {
            "@context": CONTEXT,
            "id": address,
            "type": "Manifest",
            "label": {"none": [label]},
            "items": [self._canvas(item) for item in items],
        }

    def _description(self, item: Item) -> Node:
        page = f"{self.home}items/{item.id}"
        label = {"none": [item.title]}
        description: Node = {"label": label}
        if item.metadata:
            description["metadata"] = [_pair(key, value) for key, value in item.metadata.items()]
        if credits := [item.metadata[key] for key in ("attribution", "rights") if key in item.metadata]:
            description["requiredStatement"] = _pair("Rights", "; ".join(credits))
        if statement := _STATEMENT.search(item.metadata.get("rights", "")):
            description["rights"] = f"http://{statement[1].rstrip('.')}"
        description["homepage"] = [{"id": page, "type": "Text", "label": label, "format": "text/html"}]
        description["thumbnail"] = [self._thumbnail(item)]
        return description

    def _thumbnail(self, item: Item) -> Node:
        width, height = self.holdings.preview_size_at(item.row).fitted(THUMBNAIL_SIDE)
        address = f"{self.home}iiif/{item.id}/full/{width},{height}/0/default.jpg"
        return {"id": address, "type": "Image", "format": "image/jpeg", "width": width, "height": height}

    def _canvas(self, item: Item) -> Node:
        """It has the scan's size for every audience, so that a place on it means the same to all."""
        page = f"{self.home}items/{item.id}"
        service = {"id": f"{self.home}iiif/{item.id}", "type": "ImageService3", "profile": COMPLIANCE}
        painting = {
            "id": f"{page}/painting",
            "type": "Annotation",
            "motivation": "painting",
            "target": f"{page}/canvas",
            "body": {
                "id": f"{page}/preview.jpg",
                "type": "Image",
                "format": "image/jpeg",
                "service": [service],
            },
        }
        return {
            "id": f"{page}/canvas",
            "type": "Canvas",
            "width": item.width,
            "height": item.height,
            **self._description(item),
            "items": [{"id": f"{page}/page", "type": "AnnotationPage", "items": [painting]}],
        }


def _pair(label: str, value: str) -> Node:
    return {"label": _text(label), "value": _text(value)}


def _text(value: str) -> Node:
    """Viewers take whatever is between < and > for HTML, and a catalogue's text must stay text."""
    return {"none": [f"<span>{html.escape(value)}</span>" if "<" in value else value]}
