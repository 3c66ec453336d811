"""A query and one state of the store -> the answer."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import chain

import numpy as np

from litfass.errors import QueryError
from litfass.nearest import Ranking, rank
from litfass.nearest.ranking import smallest
from litfass.search import filters
from litfass.search.answer import Answer, Reason, Result
from litfass.search.example import Example
from litfass.search.filters import Mask
from litfass.search.matching import can_identify, copy_groups, find_matches
from litfass.search.query import MAX_OFFSET, Query
from litfass.search.spaces import Models, choose_descriptors, text_descriptor
from litfass.search.subjects import resolve
from litfass.search.terms import build_terms
from litfass.store import Snapshot

Tier = tuple[list[Reason], Mask]


def answer_query(snapshot: Snapshot, models: Models, query: Query, examples: Sequence[Example]) -> Answer:
    subjects = resolve(snapshot, query, examples, models.segmenter)
    base = snapshot.visible
    # Without a model that understands descriptions, the search box can only mean words.
    describes = bool(query.ask) and text_descriptor(snapshot) is not None
    words = query.q if describes else f"{query.q} {query.ask}".strip()
    if words:
        base = base & filters.with_words(snapshot, words)
    masks = filters.facet_masks(snapshot, query)
    passing = reduce(np.logical_and, masks.values(), base)
    allowed = passing.copy()
    pictures = [(number, piece) for number, piece in subjects.pieces if isinstance(piece, Example)]
    allowed[[item.row for _, item in subjects.pieces if not isinstance(item, Example)]] = False
    allowed[[item.row for item in subjects.unlike]] = False

    terms, reasons = build_terms(snapshot, models, query, subjects, allowed)
    if not (terms or words or masks or query.sort):
        raise QueryError(
            "there is nothing to search with: give a picture, an item, words, a colour or a filter"
        )
    tiers: Iterable[Tier] = [(reasons + (["catalogue"] if words else []), allowed)]
    if describes:
        hits = allowed & filters.with_words(snapshot, query.ask)
        others = [reason for reason in reasons if reason != "description"]
        by_words = (
            ([reason, *others], tier) for reason, tier in filters.word_tiers(snapshot, query.ask, hits)
        )
        tiers = chain(by_words, [(reasons, allowed & ~hits)])
    elif words and not terms and not query.sort:
        tiers = (([reason], tier) for reason, tier in filters.word_tiers(snapshot, words, allowed))
    order = partial(rank, terms, rerank=query.rerank) if terms else partial(_sorted, snapshot, query.sort)
    results, more = _page(snapshot, query, tiers, order)

    identified = query.identify and bool(subjects.pieces) and can_identify(snapshot)
    matches, shared = find_matches(snapshot, pictures or subjects.pieces, passing) if identified else ([], [])
    return Answer(
        query.descriptor or choose_descriptors(snapshot, "")[0][0].name,
        identified,
        matches,
        shared,
        results,
        more and query.offset + query.top <= MAX_OFFSET,
        int(np.count_nonzero(allowed)),
        filters.count_facets(snapshot, query, base, masks) if query.facets else None,
        subjects.objects,
    )


def _sorted(snapshot: Snapshot, sort: str, allowed: Mask, count: int) -> Ranking:
    """Undated items come last in either direction."""
    rows = np.flatnonzero(allowed)
    if sort in ("date", "-date"):
        first, last = snapshot.cards().years.take(rows, axis=1).astype(np.int32)
        keys = first * 10_000 + last if sort == "date" else -(last * 10_000 + first)
        rows = rows[smallest(np.where(first > 0, keys, 10**9), count)]
    rows = (rows[::-1] if sort == "added" else rows)[:count]
    return Ranking(rows, np.full(len(rows), np.nan))


def _page(
    snapshot: Snapshot, query: Query, tiers: Iterable[Tier], order: Callable[[Mask, int], Ranking]
) -> tuple[list[Result], bool]:
    end = query.offset + query.top
    groups = copy_groups(snapshot) if query.fold else {}
    # By group, each of which stands where its best member does.
    best: dict[int, tuple[int, float, list[Reason]]] = {}
    for why, tier in tiers:
        count = end + 1 - len(best)
        while len(best) <= end and tier.any():
            ranking = order(tier, count)
            for row, distance in zip(ranking.rows.tolist(), ranking.distances.tolist(), strict=True):
                best.setdefault(groups[row][0] if row in groups else row, (row, distance, why))
            if len(ranking.rows) < count:
                break
            count *= 4
        if len(best) > end:
            break
    page = list(best.values())[query.offset : end]
    results = [
        Result(**vars(item), distance=_rounded(distance), why=why, copies=len(groups.get(item.row, [0])) - 1)
        for item, (_, distance, why) in zip(snapshot.items(row for row, *_ in page), page, strict=True)
    ]
    return results, len(best) > end


def _rounded(distance: float) -> float | None:
    """Float32 noise would otherwise show an identical picture at a distance of -0.0000001."""
    return None if math.isnan(distance) else 0.0 if abs(distance) < 2e-6 else round(distance, 6)
