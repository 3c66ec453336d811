"""An item's page."""

import re
from dataclasses import dataclass

from litfass.catalogue.fields import LETTERING
from litfass.search import Answer, Colour, Query
from litfass.search.item import Item
from litfass.search.query import MAX_COLOURS
from litfass.web.context import View
from litfass.web.links import link
from litfass.web.page_models.subjects import Figure, figure_of
from litfass.web.page_models.tiles import MAX_COPIES_SHOWN, Tile, item_tiles, result_tiles


@dataclass
class MetadataField:
    name: str
    value: str
    search_url: str | None = None
    is_web_address: bool = False


@dataclass
class Swatch:
    rgb: str
    share: float  # From 0 to 1.
    url: str


@dataclass
class ItemPage:
    item: Item
    figure: Figure
    pictures: list[Tile]  # All of its object's, if that has several.
    fields: list[MetadataField]
    lettering: list[str]  # Its lines.
    swatches: list[Swatch]
    palette_url: str
    map_url: str | None
    copies: list[Tile]
    similar: list[Tile]
    more_url: str | None


def build_item_page(view: View, item: Item, query: Query, answer: Answer) -> ItemPage:
    """Build an item's page. `query` asked for items like it, and `answer` has them."""
    palette = view.palette(item.id)
    colours = [Colour(rgb, max(1, int(100 * share))) for rgb, share in palette[:MAX_COLOURS]]
    return ItemPage(
        item=item,
        figure=figure_of(item),
        pictures=item_tiles(view.pictures_of(item.id)) if item.object.pictures > 1 else [],
        fields=[
            _field(name, value) for name, value in item.metadata.items() if name not in ("title", LETTERING)
        ],
        lettering=item.metadata.get(LETTERING, "").splitlines(),
        swatches=[Swatch(rgb, share, link("pages.search", colour=rgb)) for rgb, share in palette],
        palette_url=link("pages.search", colour=[str(colour) for colour in colours]),
        map_url=link("map.page", highlight=item.id) if view.capabilities.map else None,
        copies=item_tiles(view.copies_of(item.id)[:MAX_COPIES_SHOWN]),
        similar=result_tiles(answer.results),
        more_url=link("pages.search", item=item.id, top=2 * query.top) if answer.more else None,
    )


def _field(name: str, value: str) -> MetadataField:
    if name == "creator":
        creators = [creator.strip() for creator in re.split(r"[;|]", value)]
        return MetadataField(name, value, search_url=link("pages.search", creator=creators))
    return MetadataField(name, value, is_web_address=bool(re.fullmatch(r"https?://[^\s;]+", value)))
