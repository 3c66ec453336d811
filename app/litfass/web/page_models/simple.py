"""The pages that need no search: the start page, duplicates, the visitor's list and errors."""

import math
from dataclasses import dataclass

from litfass.search.copies import copy_groups, listed_groups
from litfass.search.query import MAX_EXAMPLES
from litfass.web.context import View
from litfass.web.links import link
from litfass.web.page_models.tiles import MAX_COPIES_SHOWN, Tile, copy_tiles, item_tiles

_SAMPLES = 24
_GROUPS_PER_PAGE = 30
_COPIES_PER_PAGE = 500


@dataclass
class StartPage:
    count: int
    samples: list[Tile]
    searches_descriptions: bool
    searches_colours: bool


def build_start_page(view: View) -> StartPage:
    """Build the start page, with items at random."""
    capabilities = view.capabilities
    return StartPage(view.count, item_tiles(view.sample(_SAMPLES)), capabilities.text, capabilities.colour)


@dataclass
class CopyGroup:
    number: int
    size: int
    tiles: list[Tile]
    whole_url: str | None  # If it has more than are shown.


@dataclass
class DuplicatesPage:
    was_checked: bool
    groups: list[CopyGroup]
    previous_url: str | None
    next_url: str | None


def build_duplicates_page(view: View, number: int, item_id: str) -> DuplicatesPage:
    """Build one page of the groups of copies, or of this item's group. A number past the end means the last."""
    groups = listed_groups(view)
    own = copy_groups(view).get(view.row_of(item_id), []) if item_id else []
    count, size = (len(own), _COPIES_PER_PAGE) if own else (len(groups), _GROUPS_PER_PAGE)
    number = min(number, max(1, math.ceil(count / size)))
    shown = slice((number - 1) * size, number * size)

    def build(position: int, group: list[int], rows: list[int]) -> CopyGroup:
        items = view.items_at(rows)
        is_cut = not own and len(rows) < len(group)
        whole_url = link("pages.duplicates", of=items[0].id) if is_cut else None
        return CopyGroup(position, len(group), copy_tiles(items), whole_url)

    if own:
        built = [build(groups.index(own) + 1, own, own[shown])]
    else:
        built = [
            build(at, group, group[:MAX_COPIES_SHOWN])
            for at, group in enumerate(groups[shown], shown.start + 1)
        ]
    return DuplicatesPage(
        was_checked=view.capabilities.duplicates,
        groups=built,
        previous_url=link("pages.duplicates", of=item_id or None, page=number - 1) if number > 1 else None,
        next_url=link("pages.duplicates", of=item_id or None, page=number + 1)
        if shown.stop < count
        else None,
    )


@dataclass
class ListPage:
    tiles: list[Tile]
    similar_url: str
    away: list[str]  # The ids that aren't shown.


def build_list_page(view: View, item_ids: list[str]) -> ListPage:
    """Build the visitor's list from those of its items that are still shown."""
    items = view.items(item_ids)
    shown = {item.id for item in items}
    away = [one for one in dict.fromkeys(item_ids) if one not in shown and not view.items([one])]
    return ListPage(
        item_tiles(items), link("results.page", item=[item.id for item in items[:MAX_EXAMPLES]]), away
    )


@dataclass
class ErrorPage:
    heading: str
    message: str
    is_staff: bool
