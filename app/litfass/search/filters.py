"""Which pictures a query's words, years and facet values allow."""

from collections.abc import Iterator

import numpy as np

from litfass.arrays import Mask
from litfass.errors import QueryError
from litfass.search.answer import Reason
from litfass.search.holdings import Holdings
from litfass.search.query import Query
from litfass.store import Snapshot
from litfass.store.words import match_expression

YEARS = ""  # The year filter's key, which no column can have.


def of_query(holdings: Holdings, query: Query, words: str) -> tuple[Mask, dict[str, Mask]]:
    """The visible pictures that the words and the object allow, and apart from that, those of each facet."""
    base = in_object(holdings, query.object) if query.object else holdings.visible
    if words:
        base = base & with_words(holdings.snapshot, words)
    return base, facet_masks(holdings.snapshot, query)


def in_object(holdings: Holdings, item_id: str) -> Mask:
    inside = np.zeros(len(holdings.visible), bool)
    inside[holdings.objects.rows_with(holdings.row_of(item_id))] = True
    return inside


def with_words(snapshot: Snapshot, words: str, columns: str = "", *, partial: bool = True) -> Mask:
    expression = match_expression(words, partial=partial)
    if not expression:
        return np.zeros(snapshot.rows, bool)
    return snapshot.rows_with_words(f"{{{columns}}}: ({expression})" if columns else expression)


def word_tiers(snapshot: Snapshot, words: str, hits: Mask) -> Iterator[tuple[Reason, Mask]]:
    """The hits, from the most telling kind to the least. Each is only looked up if a page reaches it."""
    rest = hits
    tiers: list[tuple[Reason, str, bool]] = [
        ("title", "title", False),
        ("catalogue", "title record ends", True),
    ]
    for reason, columns, partial in tiers:
        if not rest.any():
            return
        is_all_that_is_left = partial and "lettering" not in snapshot.state.progress
        tier = rest if is_all_that_is_left else rest & with_words(snapshot, words, columns, partial=partial)
        yield reason, tier
        rest = rest & ~tier
    yield "lettering", rest


def facet_columns(snapshot: Snapshot) -> list[str]:
    return list(dict.fromkeys([*snapshot.state.configuration.policy.faceted, "folder"]))


def facet_masks(snapshot: Snapshot, query: Query) -> dict[str, Mask]:
    """An item must pass every column's filter, and may have any of one column's values."""
    masks = {}
    for column, values in query.facet_filters().items():
        if column not in facet_columns(snapshot):
            raise QueryError(f"facet: choose from {', '.join(facet_columns(snapshot))}, not {column!r}")
        cards = snapshot.cards()
        wanted = np.zeros(len(cards.values) + 1, bool)
        wanted[[cards.values.get(f"{column}={value}", -1) for value in values]] = True
        masks[column] = np.zeros(snapshot.rows, bool)
        masks[column][cards.owners[wanted.take(cards.codes)]] = True
    if query.year_from or query.year_to:
        first, last = snapshot.cards().years
        masks[YEARS] = last >= query.year_from if query.year_from else last != 0
        if query.year_to:
            masks[YEARS] &= first <= query.year_to
    return masks
