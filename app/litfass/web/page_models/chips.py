"""The chips above the results: one for each part of the search, with a button that removes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from flask_babel import format_percent, gettext, ngettext

from litfass.search import Query
from litfass.search.item import Item
from litfass.web.context import View
from litfass.web.page_models.names import colour_name
from litfass.web.page_models.subjects import Subject
from litfass.web.search_state import SearchState


@dataclass
class Chip:
    removes: str  # Its button's value, which `refining` reads.
    label: str
    item_id: str | None = None  # Of the thumbnail that it shows.
    rgb: str | None = None


def build_chips(view: View, state: SearchState, subjects: Mapping[str, Subject]) -> list[Chip]:
    """Build the chips of the pictures, then of the colours, then of the filters."""
    query = state.query
    return [*_picture_chips(view, state, subjects), *_colour_chips(query), *_filter_chips(view, query)]


def _picture_chips(view: View, state: SearchState, subjects: Mapping[str, Subject]) -> Iterator[Chip]:
    query = state.query
    uploads = list(state.uploads)
    for number, (key, subject) in enumerate(subjects.items(), 1):
        if isinstance(subject, Item):
            yield Chip(f"item={key}", gettext("Like %(title)s", title=subject.title), subject.id)
        else:
            label = gettext("Your picture")
            yield Chip(f"upload={uploads[number - 1]}", f"{label} {number}" if len(uploads) > 1 else label)
    for item in view.items(query.unlike):
        yield Chip(f"unlike={item.id}", gettext("Unlike %(title)s", title=item.title), item.id)
    if query.region:
        yield Chip("region", ngettext("%(num)d region", "%(num)d regions", len(query.region)))


def _colour_chips(query: Query) -> Iterator[Chip]:
    shares = [share for _, share in query.colours()]
    for colour, share in zip(query.colour, shares, strict=True):
        yield Chip(
            f"colour={colour}",
            f"{colour_name(colour.rgb)} {format_percent(share / max(100, sum(shares)))}",
            rgb=colour.rgb,
        )


def _filter_chips(view: View, query: Query) -> Iterator[Chip]:
    if query.text:
        yield Chip("text", query.text)
    if query.loose:
        yield Chip("loose", gettext("Also what hardly fits"))
    if query.q:
        yield Chip("q", query.q)
    if query.year_from or query.year_to:
        yield Chip("years", f"{query.year_from or ''}–{query.year_to or ''}")
    for creator in query.creator:
        yield Chip(f"creator={creator}", creator)
    for folder in query.folder:
        yield Chip(f"folder={folder}", folder)
    for facet in query.facet:
        yield Chip(f"facet={facet}", facet.value)
    if query.object:
        item = view.item(query.object)
        yield Chip("object", gettext("Pictures of %(title)s", title=item.title), item.id)
