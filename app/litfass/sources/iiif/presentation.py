"""The structure of Presentation 2 and 3 documents: children, canvases, and the image on a canvas."""

import json
import re
from dataclasses import dataclass
from typing import Any

import xxhash

from litfass.images import Size
from litfass.sources.iiif.framing import REGION, ROTATION, Framing
from litfass.sources.iiif.image_api import ImageService, is_image_service
from litfass.sources.iiif.json_ld import Node, address_of, as_list, id_of, nodes_of, size_of, type_of

_IMAGE_REQUEST = re.compile(
    rf"/(?P<region>{REGION})/(?P<size>[^/]+)/(?P<rotation>{ROTATION})/(?:default|native|color|gr[ae]y|bitonal)\b"
)


@dataclass(frozen=True, slots=True)
class CanvasImage:
    """The image that is painted on a canvas."""

    address: str
    service: ImageService | None
    stated_size: Size | None  # Of the full image, if the manifest seems to know it.
    framing: Framing
    address_is_framed: bool  # Whether the address itself asks the service for this framing.
    version: int  # Changes with the image's addresses and its framing.


def children(collection: Node) -> list[Any]:
    """The collections, manifests and further pages that a collection leads to."""
    keys = ("items", "members", "collections", "manifests", "first", "next")
    return [child for key in keys for child in as_list(collection.get(key))]


def canvases(manifest: Node) -> list[Node]:
    sequences = nodes_of(manifest.get("sequences"))
    return nodes_of(sequences[0].get("canvases") if sequences else manifest.get("items"))


def image_of(canvas: Node, base: str) -> CanvasImage | None:
    """Find a canvas's image. `base` is the manifest's address."""
    for annotation in _paintings(canvas):
        for body in as_list(annotation.get("body") or annotation.get("resource")):
            if nesting := _unwrapped(body):
                return _canvas_image(canvas, annotation, nesting, base)
    return None


def _paintings(canvas: Node) -> list[Node]:
    """The annotations that paint the canvas. Those that cover only a part of it come last."""
    annotations = nodes_of(canvas.get("images"))
    for page in nodes_of(canvas.get("items")):
        annotations += nodes_of(page.get("items"))
    paintings = [
        note for note in annotations if "painting" in str(note.get("motivation", "painting")).lower()
    ]

    def is_inset(annotation: Node) -> bool:
        part = id_of(annotation.get("target") or annotation.get("on")).partition("#xywh=")[2]
        return part not in ("", f"0,0,{canvas.get('width')},{canvas.get('height')}")

    return sorted(paintings, key=is_inset)


def _unwrapped(body: Any) -> list[Node]:
    """The choices and specific resources around a body's first image, and last that image. Empty if none."""
    if type_of(body) not in ("Choice", "SpecificResource"):
        return [body] if isinstance(body, dict) and type_of(body) in ("Image", "") else []
    for key in ("default", "items", "item", "source", "full"):
        for inner in as_list(body.get(key)):
            if isinstance(inner, str) and key in ("source", "full"):
                inner = {"id": inner, "service": body.get("service")}
            if nesting := _unwrapped(inner):
                return [body, *nesting]
    return []


def _canvas_image(canvas: Node, annotation: Node, nesting: list[Node], base: str) -> CanvasImage:
    resource = nesting[-1]
    address, _, fragment = address_of(resource, base).partition("#")
    services = [node for node in nodes_of(resource.get("service")) if is_image_service(node)]
    service = ImageService.parse(services[0], address_of(services[0], base)) if services else None
    request = _IMAGE_REQUEST.search(address) if service else None
    requested = Framing.parse(request["region"], request["rotation"]) if request else Framing()
    framing = _selected(annotation, nesting, fragment) or requested

    # The resource's size is that of its address, which may be a derivative's.
    is_derivative = (
        request and request["size"] not in ("full", "max") and size_of(resource) != size_of(canvas)
    )
    stated_size = None if is_derivative or requested != Framing() else size_of(resource)

    identity: list[object] = [id_of(resource), *map(id_of, as_list(resource.get("service")))]
    if framing != Framing():
        identity += [framing.region, framing.mirrored, framing.degrees]
    version = xxhash.xxh3_64_intdigest(json.dumps(identity).encode()) >> 1

    if request and requested not in (framing, Framing()):
        address = ""  # It shows another part than the selector means.
    return CanvasImage(address, service, stated_size, framing, requested != Framing(), version)


def _selected(annotation: Node, nesting: list[Node], fragment: str) -> Framing | None:
    """The framing that selectors, a style or the image's `#xywh=` ask for, if any."""
    region = _fragment_region(fragment) or "full"
    rotation = "0"
    for node in nesting:
        for selector in nodes_of(node.get("selector")):
            region = str(selector.get("region") or _fragment_region(str(selector.get("value"))) or region)
            rotation = str(selector.get("rotation") or rotation)
        if style := node.get("styleClass") or node.get("style"):
            rule = rf"\.{re.escape(str(style))}\s*\{{[^}}]*rotate\(\s*({ROTATION})deg"
            if found := re.search(rule, str(annotation.get("stylesheet"))):
                rotation = found[1]
    framing = Framing.parse(region, rotation)
    return None if framing == Framing() else framing


def _fragment_region(fragment: str) -> str:
    """A media fragment's region in the Image API's notation, or ""."""
    region = fragment.partition("xywh=")[2].partition("&")[0]
    return region.removeprefix("pixel:").replace("percent:", "pct:")
