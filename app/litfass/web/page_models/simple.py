"""The pages that need no search: the start page, duplicates, the visitor's list and errors."""

from dataclasses import dataclass

from litfass.search.query import MAX_EXAMPLES
from litfass.web.context import View
from litfass.web.links import link
from litfass.web.page_models.tiles import MAX_COPIES_SHOWN, Tile, item_tiles

_SAMPLES = 24
_GROUPS_PER_PAGE = 30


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


@dataclass
class DuplicatesPage:
    was_checked: bool
    groups: list[CopyGroup]
    previous_url: str | None
    next_url: str | None


def build_duplicates_page(view: View, number: int) -> DuplicatesPage:
    """Build one page of the groups of copies. The first has the number 1."""
    offset = (number - 1) * _GROUPS_PER_PAGE
    groups = view.duplicates(offset, _GROUPS_PER_PAGE + 1)
    return DuplicatesPage(
        was_checked=view.capabilities.duplicates,
        groups=[
            CopyGroup(position, len(group), item_tiles(group[:MAX_COPIES_SHOWN]))
            for position, group in enumerate(groups[:_GROUPS_PER_PAGE], offset + 1)
        ],
        previous_url=link("pages.duplicates", page=number - 1) if number > 1 else None,
        next_url=link("pages.duplicates", page=number + 1) if len(groups) > _GROUPS_PER_PAGE else None,
    )


@dataclass
class ListPage:
    tiles: list[Tile]
    similar_url: str


def build_list_page(view: View, item_ids: list[str]) -> ListPage:
    """Build the visitor's list from those of its items that are still shown."""
    items = view.items(item_ids)
    return ListPage(item_tiles(items), link("pages.search", item=[item.id for item in items[:MAX_EXAMPLES]]))


@dataclass
class ErrorPage:
    heading: str
    message: str
    is_staff: bool
