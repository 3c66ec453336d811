"""From rankings of pictures to one page of results, on which each object stands once."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from litfass.arrays import Mask
from litfass.nearest import Ranking
from litfass.nearest.ranking import smallest
from litfass.search.answer import Reason, Result
from litfass.search.copies import folded_objects
from litfass.search.holdings import Holdings
from litfass.search.query import Query

# Rows that come before all later tiers' rows, with why they were found.
Tier: TypeAlias = tuple[list[Reason], Mask]

_YEARS = 2**15  # More than the span of all years.
_MOST_PICTURES_EXPECTED = 4


class _Best(NamedTuple):
    row: int
    distance: float
    why: list[Reason]


def in_catalogue_order(holdings: Holdings, query: Query, allowed: Mask, count: int) -> Ranking:
    """Where nothing ranks by distance, an object shows its first picture. Undated ones come last."""
    if query.object:
        rows = holdings.objects.rows_with(holdings.row_of(query.object))
        rows = rows[allowed[rows]]
    else:
        rows = np.flatnonzero(holdings.objects.firsts(allowed))
    if query.sort in ("date", "-date"):
        first, last = holdings.snapshot.cards().years.take(rows, axis=1).astype(np.int32)
        keys = first * _YEARS + last if query.sort == "date" else -(last * _YEARS + first)
        rows = rows[smallest(np.where(first != 0, keys, _YEARS**2), count)]
    rows = (rows[::-1] if query.sort == "added" else rows)[:count]
    return Ranking(rows, np.full(len(rows), np.nan, np.float32))


def page_of(
    holdings: Holdings,
    query: Query,
    allowed: Mask,
    tiers: Iterable[Tier],
    order: Callable[[Mask, int], Ranking],
) -> tuple[list[Result], bool]:
    """The results, and whether there are more. An object, or a group of copies, stands where its best picture does."""
    end = query.offset + query.top
    objects = holdings.objects
    is_grouped = not (query.object or objects.are_single)
    folded = folded_objects(holdings) if query.fold and not query.object else {}
    pictures_each = (
        math.ceil(np.count_nonzero(holdings.visible) / max(1, holdings.count)) if is_grouped else 1
    )
    chosen = holdings.snapshot.edited.reviews.best
    best: dict[int, _Best] = {}
    for why, tier in tiers:
        count = (end + 1 - len(best)) * min(pictures_each, _MOST_PICTURES_EXPECTED)
        while len(best) <= end and tier.any():
            rows, distances = order(tier, count)
            keys = objects.of_row[rows] if is_grouped else rows
            for key, row, distance in zip(keys.tolist(), rows.tolist(), distances.tolist(), strict=True):
                if key in folded:
                    key = folded[key][0]
                    # The copy that the staff have chosen stands for its group.
                    row = key if tier[key] and holdings.snapshot.layout.pictures[key] in chosen else row
                best.setdefault(key, _Best(row, distance, why))
            if len(rows) < count:
                break
            count *= 4
        if len(best) > end:
            break

    def other_copies(row: int) -> int:
        found = (
            copy
            for copy in folded.get(int(objects.of_row[row]), ())
            if allowed[objects.rows_with(copy)].any()
        )
        return max(0, sum(1 for _ in found) - 1)

    page = list(best.values())[query.offset : end]
    results = [
        Result(
            **vars(item),
            distance=_rounded(found.distance),
            why=found.why,
            copies=other_copies(item.row) if folded else 0,
        )
        for item, found in zip(holdings.items_at(found.row for found in page), page, strict=True)
    ]
    return results, len(best) > end


def _rounded(distance: float) -> float | None:
    """Float32 noise would otherwise show an identical picture at a distance of -0.0000001."""
    if math.isnan(distance):
        return None
    return 0.0 if abs(distance) < 2e-6 else round(distance, 6)
