"""Where a link by shelf mark leads: to the item's permalink, or to a choice if several objects have that mark."""

from dataclasses import dataclass
from urllib.parse import urlencode

from flask import Response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from litfass.errors import SharedShelfMarkError
from litfass.search.item import Item
from litfass.web.context import site, view
from litfass.web.links import link
from litfass.web.page_models.tiles import Tile, item_tiles
from litfass.web.portal.record import permalink
from litfass.web.presenting import render

_MAX_CHOICES = 96
_NAMING_FIELDS = ("item", "unlike", "object")


@dataclass
class Choice:
    tile: Tile
    url: str


@dataclass
class ChoicePage:
    shelf_mark: str
    count: int
    choices: list[Choice]
    search_url: str | None  # For those that the page has no room for.


def redirect_to(item: Item) -> AnyResponse:
    """The redirect is a temporary one, since a shelf mark can be corrected."""
    # A proxy may have decoded %2F, and then nothing tells how many folders deep the browser stands.
    is_depth_unsure = request.path.count("/") > 2
    if is_depth_unsure and site().settings.public_url:
        address = permalink(item)
    else:
        address = link("pages.item", item_id=item.id)
    query = urlencode(list(request.args.items(multi=True)))
    return redirect(f"{address}?{query}" if query else address)


def offer_choice(shared: SharedShelfMarkError) -> Response:
    """List the objects. Each leads to its own page, or to the same search with it in the shelf mark's place."""
    tiles = item_tiles(view().items(shared.ids[:_MAX_CHOICES]))
    is_cut = len(shared.ids) > _MAX_CHOICES
    page = ChoicePage(
        shelf_mark=shared.shelf_mark,
        count=len(shared.ids),
        choices=[Choice(tile, _address_with(tile.id, shared.shelf_mark)) for tile in tiles],
        search_url=link("results.page", q=shared.shelf_mark) if is_cut else None,
    )
    return Response(render("portal/choice.html", page), headers={"X-Robots-Tag": "noindex"})


def _address_with(item_id: str, shelf_mark: str) -> str:
    if request.endpoint != "results.page" or request.method != "GET":
        return link("pages.item", item_id=item_id)
    fields = [
        (name, item_id if name in _NAMING_FIELDS and value.strip() == shelf_mark else value)
        for name, value in request.args.items(multi=True)
    ]
    return f"{link('results.page')}?{urlencode(fields)}"
