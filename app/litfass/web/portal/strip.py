"""The strip of similar items, which a catalogue's page shows in a frame. It is always answered as to the public."""

from dataclasses import dataclass, field

from flask import Blueprint, Response, current_app, render_template, request
from flask_babel import get_locale
from werkzeug.exceptions import HTTPException

from litfass.errors import LitfassError, NotFoundError, QueryError, SharedShelfMarkError
from litfass.search import Query
from litfass.web.context import site, view
from litfass.web.lanes import search_slot
from litfass.web.language import LANGUAGES
from litfass.web.links import link
from litfass.web.page_models.tiles import Tile, item_tiles

blueprint = Blueprint("strip", __name__)

_DEFAULT_COUNT = 8
_MAX_COUNT = 24
_MAX_SHARING = 10  # More objects than this with one shelf mark are no series, but a box or a placeholder.
_COLOUR_SCHEMES = {"light": "light", "dark": "dark", "auto": "light dark"}


@dataclass
class Strip:
    language: str
    colour_scheme: str
    name: str
    link_language: str | None  # What the catalogue has asked for, which the links pass on.
    tiles: list[Tile] = field(default_factory=list)
    more_url: str = ""


@blueprint.get("/embed/similar")
def similar() -> Response:
    """Items like the one that `item` names. Without any, the strip is blank."""
    strip = _blank_strip()
    count = min(max(1, request.args.get("top", _DEFAULT_COUNT, type=int)), _MAX_COUNT)
    try:
        query = Query.parse(
            {"item": request.args.get("item", ""), "top": count, "identify": False, "fold": True}
        )
        with search_slot(query):
            query = query.replace(item=_ids_of(query.item[0]))
            strip.tiles = item_tiles(view().answer(query).results)
    except (NotFoundError, QueryError):
        return _respond(strip)
    strip.more_url = link("results.page", item=query.item, lang=strip.link_language)
    return _respond(strip)


def _ids_of(name: str) -> list[str]:
    """The few objects that share a shelf mark are searched with together."""
    try:
        return [view().item(name).id]
    except SharedShelfMarkError as shared:
        if len(shared.ids) > _MAX_SHARING:
            raise
        return shared.ids


@blueprint.errorhandler(LitfassError)
@blueprint.errorhandler(HTTPException)
def _stay_blank(error: LitfassError | HTTPException) -> tuple[Response, int]:
    """A busy or broken server must not put its error page into the catalogue."""
    if isinstance(error, HTTPException):
        return _respond(_blank_strip()), error.code or 500
    current_app.logger.error("%s", error)
    return _respond(_blank_strip()), 503


def _blank_strip() -> Strip:
    asked = request.args.get("lang")
    return Strip(
        language=str(get_locale()),
        # Light by default: most catalogues stay light when the reader's system is dark.
        colour_scheme=_COLOUR_SCHEMES.get(request.args.get("theme", ""), "light"),
        name=site().settings.name,
        link_language=asked if asked in LANGUAGES else None,
    )


def _respond(strip: Strip) -> Response:
    return Response(render_template("portal/strip.html", page=strip), headers={"Cache-Control": "no-cache"})
