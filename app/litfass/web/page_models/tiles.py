"""The tiles of a wall of posters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from litfass.search import Result
from litfass.search.answer import Reason
from litfass.search.item import Item
from litfass.web.links import version_of

MAX_COPIES_SHOWN = 48


@dataclass
class Tile:
    id: str
    title: str
    width: int
    height: int
    caption: str
    level: str
    version: str  # Ends its thumbnail's address.
    pictures: int = 1  # In its object.
    page: int | None = None
    reason: Reason | None = None
    copies: int = 0
    file: str = ""  # Where one copy must be told from another.
    distance: float | None = None
    begins_guesses: bool = False  # The word hits have ended before it.


def item_tiles(items: Iterable[Item]) -> list[Tile]:
    """Build a plain tile for each item."""
    return [
        Tile(
            id=item.id,
            title=item.title,
            width=item.sheet_size[0],
            height=item.sheet_size[1],
            version=version_of(item),
            caption=", ".join(field_values(item, "creator", "date")),
            level=item.level,
            pictures=item.object.pictures,
            page=item.page,
        )
        for item in items
    ]


def copy_tiles(items: Sequence[Item]) -> list[Tile]:
    """Copies often have one title, so these also say which file and shelf mark each is."""
    tiles = item_tiles(items)
    for tile, item in zip(tiles, items, strict=True):
        tile.file = " · ".join(
            [*field_values(item, "identifier"), item.path, f"{item.width}\u00a0×\u00a0{item.height}"]
        )
    return tiles


def result_tiles(
    results: Sequence[Result], *, with_reasons: bool = False, parts_guesses: bool = False
) -> list[Tile]:
    """Build a tile for each result, with its distance and the number of copies folded into it."""
    tiles = item_tiles(results)
    for tile, result in zip(tiles, results, strict=True):
        tile.copies = result.copies
        tile.distance = result.distance
        if with_reasons and result.why:
            tile.reason = result.why[0]
    if parts_guesses:
        guesses = (tile for tile, result in zip(tiles, results, strict=True) if "description" in result.why)
        for first in islice(guesses, 1):
            first.begins_guesses = True
    return tiles


def field_values(item: Item, *names: str) -> list[str]:
    """Return the values of those of these fields that the item has."""
    return [item.metadata[name] for name in names if item.metadata.get(name)]
