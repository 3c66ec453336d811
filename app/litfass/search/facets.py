"""How many objects each further choice of a year or a facet value would leave."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Mask, Rows
from litfass.search.answer import Facets, ValueCount, YearCount
from litfass.search.filters import YEARS, facet_columns
from litfass.search.holdings import Holdings
from litfass.search.query import Query
from litfass.store import Snapshot
from litfass.store.words import words_of

_SHOWN_VALUES = 12
_FOUND_VALUES = 50
_MOST_BARS = 30
_BAR_YEARS = (1, 2, 5, 10, 20, 50, 100, 500)


@dataclass(frozen=True)
class _Values:
    names: list[str]  # By code.
    codes: dict[tuple[str, int], Rows]  # By column and, for folders, depth.


def count_facets(holdings: Holdings, query: Query, base: Mask, masks: dict[str, Mask]) -> Facets:
    """A column is counted without its own filter, so that other values can still be added."""
    snapshot = holdings.snapshot
    cards = snapshot.cards()
    values = snapshot.memo.get(_Values, lambda: _by_column(cards.values))

    def passing(besides: str | None) -> Mask:
        return reduce(np.logical_and, (mask for column, mask in masks.items() if column != besides), base)

    counted: dict[str | None, Rows] = {}
    columns = {}
    distinct = {}
    for column in facet_columns(snapshot):
        # Folders are drilled into instead: the chosen one's subfolders are offered.
        besides = column if column in masks and column != "folder" else None
        if besides not in counted:
            counted[besides] = _count_codes(holdings, passing(besides))
        chosen_folders = query.facet_filters().get("folder", []) if column == "folder" else []
        depth = max((folder.count("/") + 1 for folder in chosen_folders), default=0)
        counts = counted[besides]
        codes = values.codes.get((column, depth), np.zeros(0, np.intp))
        codes = codes[counts[codes] > 0]
        if len(codes):
            distinct[column] = len(codes)
            by_count = codes[np.argsort(-counts[codes], kind="stable")].tolist()
            shown = _shown(snapshot, query, column, by_count, values.names)
            columns[column] = [ValueCount(values.names[code], int(counts[code])) for code in shown]
    # The year filter starts at the year 1.
    dated = holdings.objects.firsts(passing(YEARS) & (cards.years[1] > 0))
    return Facets(_year_counts(cards.years.compress(dated, axis=1).clip(1)), columns, distinct)


def _shown(snapshot: Snapshot, query: Query, column: str, by_count: list[int], names: list[str]) -> list[int]:
    """The most frequent values, or those that have the sought words. A chosen one is never left out."""
    shown = by_count[:_SHOWN_VALUES]
    if sought := [word for find in query.find if find.column == column for word in words_of(find.value)]:
        plain = snapshot.memo.get("plain values", lambda: [" ".join(words_of(name)) for name in names])
        found = [code for code in by_count if all(word in plain[code] for word in sought)]
        shown = sorted(found, key=lambda code: plain[code] != " ".join(sought))[:_FOUND_VALUES]
    chosen = query.facet_filters().get(column, [])
    codes = {snapshot.cards().values.get(f"{column}={value}") for value in chosen}.difference(shown)
    return shown + ([code for code in by_count if code in codes] if codes else [])


def _count_codes(holdings: Holdings, passing: Mask) -> Rows:
    """For each facet value, the objects that have it on a passing picture."""
    cards = holdings.snapshot.cards()
    counts = passing.take(cards.owners)
    if holdings.objects.are_single:
        return np.bincount(cards.codes.compress(counts), minlength=len(cards.values))

    def pair_up() -> tuple[Rows, Rows]:
        pairs, numbers = np.unique(
            holdings.objects.of_row[cards.owners] << 32 | cards.codes, return_inverse=True
        )
        return pairs & 0xFFFFFFFF, numbers

    codes, pair_numbers = holdings.memo.get("objects' facet values", pair_up)
    occurs = np.zeros(len(codes), bool)
    occurs[pair_numbers.compress(counts)] = True
    return np.bincount(codes.compress(occurs), minlength=len(cards.values))


def _by_column(values: dict[str, int]) -> _Values:
    names = []
    codes = defaultdict(list)
    for code, (column, _, value) in enumerate(text.partition("=") for text in values):
        names.append(value)
        codes[column, value.count("/") if column == "folder" else 0].append(code)
    return _Values(names, {key: np.array(some) for key, some in codes.items()})


def _year_counts(years: NDArray[np.int16]) -> list[YearCount]:
    """An object counts in every bar that its range touches. `years` is of shape (2, objects)."""
    if not years.size:
        return []
    low = int(years.min())
    high = int(years.max())
    width = next(width for width in _BAR_YEARS if high // width - low // width < _MOST_BARS)
    first, last = years // width - low // width
    bars = high // width - low // width + 1
    counts = np.cumsum(np.bincount(first, minlength=bars) - np.bincount(last + 1, minlength=bars)[:bars])
    starts = range(low // width * width, high + 1, width)
    return [
        YearCount(max(1, start), start + width - 1, int(count))
        for start, count in zip(starts, counts, strict=True)
    ]
