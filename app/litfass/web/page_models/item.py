"""An item's page."""

import re
from dataclasses import dataclass

from litfass.catalogue.fields import LETTERING
from litfass.search import Answer, Colour, Query
from litfass.search.item import Item
from litfass.search.query import MAX_COLOURS
from litfass.web.context import View
from litfass.web.links import is_web_address, link
from litfass.web.page_models.subjects import Figure, figure_of
from litfass.web.page_models.tiles import MAX_COPIES_SHOWN, Tile, copy_tiles, item_tiles, result_tiles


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
    all_copies_url: str | None  # If it has more than are shown.
    previous_url: str | None  # Of its object's pictures.
    next_url: str | None
    position: int


def build_item_page(view: View, item: Item, query: Query, answer: Answer) -> ItemPage:
    """Build an item's page. `query` asked for items like it, and `answer` has them."""
    palette = view.palette(item.id)
    colours = [Colour(rgb, max(1, int(100 * share))) for rgb, share in palette[:MAX_COLOURS]]
    pictures = view.pictures_of(item.id) if item.object.pictures > 1 else []
    urls = [None, *(link("pages.item", item_id=one.id) for one in pictures), None, None]
    position = next((number for number, one in enumerate(pictures, 1) if one.id == item.id), 1)
    copies = view.copies_of(item.id)
    return ItemPage(
        item=item,
        figure=figure_of(item),
        pictures=item_tiles(pictures),
        previous_url=urls[position - 1],
        next_url=urls[position + 1],
        position=position,
        fields=[
            _field(name, value) for name, value in item.metadata.items() if name not in ("title", LETTERING)
        ],
        lettering=item.metadata.get(LETTERING, "").splitlines(),
        swatches=[Swatch(rgb, share, link("results.page", colour=rgb)) for rgb, share in palette],
        palette_url=link("results.page", colour=[str(colour) for colour in colours]),
        map_url=link("map.page", highlight=item.id) if view.capabilities.map else None,
        copies=copy_tiles(copies[:MAX_COPIES_SHOWN]),
        all_copies_url=link("pages.duplicates", of=item.id) if len(copies) > MAX_COPIES_SHOWN else None,
        similar=result_tiles(answer.results),
        more_url=link("results.page", item=item.id, top=2 * query.top) if answer.more else None,
    )


def _field(name: str, value: str) -> MetadataField:
    if name == "creator":
        creators = [creator.strip() for creator in re.split(r"[;|]", value)]
        return MetadataField(name, value, search_url=link("results.page", creator=creators))
    return MetadataField(name, value, is_web_address=is_web_address(value))
