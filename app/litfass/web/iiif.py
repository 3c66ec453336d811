"""The IIIF Image API 3, and each object's manifest."""

from typing import Any

from flask import Blueprint, Response, jsonify, redirect, request
from werkzeug.wrappers import Response as Redirect

from litfass.search import manifests
from litfass.tiling import information
from litfass.tiling.parameters import MEDIA_TYPES, parse_request
from litfass.web.context import site, view
from litfass.web.media import picture_response
from litfass.web.network import home_address
from litfass.web.scans import cut, scan_of

blueprint = Blueprint("iiif", __name__)


@blueprint.get("/iiif/<item_id>")
def service(item_id: str) -> Redirect:
    """A picture's image service, which leads to its description."""
    return redirect(f"{_service_address(view().item(item_id).id)}/info.json", 303)


@blueprint.get("/iiif/<item_id>/info.json")
def info(item_id: str) -> Response:
    """The size in which the audience may see a picture, and the tiles that it comes in."""
    item = view().item(item_id)
    return json_ld(information.image_information(_service_address(item.id), scan_of(item).size))


@blueprint.get("/iiif/<item_id>/<region>/<size>/<rotation>/<file_name>")
def image(item_id: str, region: str, size: str, rotation: str, file_name: str) -> Response:
    """A part of a picture."""
    scan = scan_of(view().item(item_id))
    wanted = parse_request(scan.size, region, size, rotation, file_name)
    tile = cut(scan, wanted)
    response = picture_response(tile.content, MEDIA_TYPES[wanted.format])
    if tile.is_stand_in:  # The next request may get the real thing.
        response.headers["Cache-Control"] = "private, no-store"
    return response


@blueprint.get("/items/<path:item_id>/manifest.json")
def manifest(item_id: str) -> Response:
    """The manifest of a picture's object."""
    writer = manifests.Manifests(view(), home_address(site().settings))
    return json_ld(writer.of_object(view().pictures_of(item_id)))


def json_ld(document: dict[str, Any]) -> Response:
    """Plain JSON, unless the client prefers JSON-LD."""
    response = jsonify(document)
    with_profile = f'application/ld+json;profile="{document["@context"]}"'
    if any(
        media_type.startswith("application/ld+json") and quality
        for media_type, quality in request.accept_mimetypes
    ):
        response.content_type = with_profile
    response.vary.add("Accept")
    return response


def _service_address(item_id: str) -> str:
    return f"{home_address(site().settings)}iiif/{item_id}"
