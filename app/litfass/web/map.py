"""The map's page and its tiles."""

from dataclasses import dataclass

from flask import Blueprint, Response, jsonify, request
from flask_babel import get_locale

from litfass.search.map_tiles import Picture
from litfass.web.context import view
from litfass.web.presenting import render

blueprint = Blueprint("map", __name__)

MOST_HIGHLIGHTS = 200


@dataclass
class MapPage:
    highlights: list[Picture]
    missing: int  # Asked for but not drawn: unknown, hidden from this audience, or not placed yet.


@blueprint.get("/map")
def page() -> bytes:
    """The map's page, with the items in `highlight` marked."""
    named = filter(None, request.args.get("highlight", "").split(","))
    item_ids = list(dict.fromkeys(named))[:MOST_HIGHLIGHTS]
    highlights = view().map_pictures(item_ids)
    return render("map.html", MapPage(highlights, len(item_ids) - len(highlights)))


@blueprint.get("/map/<int:zoom>/<int:x>/<int:y>.json")
def tile(zoom: int, x: int, y: int) -> Response:
    """One tile's dots and pictures."""
    return jsonify(view().map_tile(zoom, x, y))


@blueprint.get("/map/<int:zoom>/<int:x>/<int:y>/labels.json")
def labels(zoom: int, x: int, y: int) -> Response:
    """The names of one tile's regions, in the visitor's language."""
    response = jsonify(view().map_labels(zoom, x, y, str(get_locale())))
    response.vary.update(("Accept-Language", "Cookie"))
    return response
