"""Which items a query's words, years and facet values allow, and how many each further choice would leave."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.errors import QueryError
from litfass.search.answer import Facets, Reason, ValueCount, YearCount
from litfass.search.query import Query
from litfass.store import Snapshot
from litfass.store.words import match_expression

Mask = NDArray[np.bool_]

_YEARS = ""  # The year filter's key, which no column can have.
_SHOWN_VALUES, _MOST_BARS = 12, 30
_BAR_YEARS = (1, 2, 5, 10, 20, 50, 100, 500)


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
        certain = partial and "lettering_read" not in snapshot.state
        tier = rest if certain else rest & with_words(snapshot, words, columns, partial=partial)
        yield reason, tier
        rest = rest & ~tier
    yield "lettering", rest


def facet_columns(snapshot: Snapshot) -> list[str]:
    return list(
        dict.fromkeys(["creator", *snapshot.state.get("publication", {}).get("facets", []), "folder"])
    )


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
        masks[column][cards.rows[wanted.take(cards.codes)]] = True
    if query.year_from or query.year_to:
        first, last = snapshot.cards().years
        masks[_YEARS] = (last >= (query.year_from or 1)) & (first <= (query.year_to or 9999))
    return masks


def count_facets(snapshot: Snapshot, query: Query, base: Mask, masks: dict[str, Mask]) -> Facets:
    """A column is counted without its own filter, so that other values can still be added."""
    cards, chosen = snapshot.cards(), query.facet_filters()

    def passing(besides: str | None) -> Mask:
        return reduce(np.logical_and, (mask for column, mask in masks.items() if column != besides), base)

    names, by_column = snapshot.derive(_codes_by_column, lambda: _codes_by_column(cards.values))
    counted: dict[str | None, NDArray[Any]] = {}
    columns = {}
    for column in facet_columns(snapshot):
        # Folders are drilled into instead: the chosen one's subfolders are offered.
        besides = column if column in masks and column != "folder" else None
        if besides not in counted:
            counted[besides] = np.bincount(
                cards.codes.compress(passing(besides).take(cards.rows)), minlength=len(names)
            )
        depth = (
            max((folder.count("/") + 1 for folder in chosen.get("folder", [])), default=0)
            if column == "folder"
            else 0
        )
        counts, codes = counted[besides], by_column.get((column, depth), np.zeros(0, np.intp))
        codes = codes[counts[codes] > 0]
        best = codes[np.argsort(-counts[codes], kind="stable")[:_SHOWN_VALUES]]
        if len(best):
            columns[column] = [ValueCount(names[code], int(counts[code])) for code in best]
    return Facets(_year_counts(cards.years.compress(passing(_YEARS) & (cards.years[0] > 0), axis=1)), columns)


def _codes_by_column(values: dict[str, int]) -> tuple[list[str], dict[tuple[str, int], NDArray[np.intp]]]:
    names, codes = [], defaultdict(list)
    for code, (column, _, value) in enumerate(text.partition("=") for text in values):
        names.append(value)
        codes[column, value.count("/") if column == "folder" else 0].append(code)
    return names, {key: np.array(some) for key, some in codes.items()}


def _year_counts(years: NDArray[Any]) -> list[YearCount]:
    """An item counts in every bar that its range touches, just as it would pass that bar's filter."""
    if not years.size:
        return []
    low, high = int(years.min()), int(years.max())
    width = next(width for width in _BAR_YEARS if high // width - low // width < _MOST_BARS)
    first, last = years // width - low // width
    bars = high // width - low // width + 1
    counts = np.cumsum(np.bincount(first, minlength=bars) - np.bincount(last + 1, minlength=bars)[:bars])
    starts = range(low // width * width, high + 1, width)
    return [
        YearCount(start, start + width - 1, int(count)) for start, count in zip(starts, counts, strict=True)
    ]
