"""A query and one audience's holdings -> the answer."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import chain, tee

import numpy as np

from litfass.arrays import Mask
from litfass.errors import QueryError
from litfass.nearest import near_dislikes, rank
from litfass.search import filters
from litfass.search.answer import Answer, Reason
from litfass.search.copies import count_folded, folded_objects
from litfass.search.descriptions import fitting
from litfass.search.example import Example
from litfass.search.facets import count_facets
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.search.matching import Identification, identify
from litfass.search.models import Models
from litfass.search.paging import Tier, in_catalogue_order, page_of
from litfass.search.query import MAX_OFFSET, Query
from litfass.search.spaces import choose_descriptors, text_descriptor
from litfass.search.subjects import Subjects, resolve
from litfass.search.terms import build_terms
from litfass.store import Snapshot
from litfass.store.unfinished import under_way


def answer_query(holdings: Holdings, models: Models, query: Query, examples: Sequence[Example]) -> Answer:
    snapshot = holdings.snapshot
    subjects = resolve(holdings, query, examples, models.segmenter)

    # Without a model that understands descriptions, the search box can only mean words.
    describes = bool(query.ask) and text_descriptor(snapshot) is not None
    words = query.q if describes else f"{query.q} {query.ask}".strip()
    base, masks = filters.of_query(holdings, query, words)
    passing = reduce(np.logical_and, masks.values(), base)

    found = Identification()
    if query.identify:
        found = identify(holdings, subjects, passing, by_object=not query.object)
    like = [found.followed.get(position, piece) for position, (_, piece) in enumerate(subjects.pieces)]

    allowed = _without_named(holdings, query, subjects, passing)
    asked = build_terms(holdings, models, query, like, subjects.unlike, allowed)
    is_listing = bool(words or masks or query.sort or query.object)
    if not (asked.terms or is_listing):
        raise QueryError(
            "there is nothing to search with: give a picture, an item, words, a colour or a filter"
        ).because("empty_query")

    hits = filters.with_words(snapshot, query.ask) if describes else None
    # Beside a picture, a description only shifts the ranking.
    if asked.description and not (like or query.loose):
        fits = fitting(*asked.description, holdings.visible, allowed)
        base = base & (fits if hits is None else fits | hits)
        allowed &= base

    # What a description finds has an end, so it can be put in another order.
    is_sorted = bool(query.sort) and asked.reasons == ["description"] and not query.loose
    is_ranked = (bool(asked.reasons) or not is_listing) and not is_sorted
    tiers: Iterable[Tier] = [(asked.reasons + (["catalogue"] if words else []), allowed)]
    if hits is not None:
        tiers = _words_then_description(
            snapshot, query.ask, asked.reasons, allowed, allowed & hits, is_sorted
        )
    elif words and not is_ranked and not query.sort:
        tiers = (([reason], tier) for reason, tier in filters.word_tiers(snapshot, words, allowed))
    if subjects.unlike and not is_ranked:
        tiers = _with_some_last(tiers, near_dislikes(asked.terms, allowed))

    order = (
        partial(rank, asked.terms, rerank=query.rerank)
        if is_ranked
        else partial(in_catalogue_order, holdings, query)
    )
    results, more = page_of(holdings, query, allowed, tiers, order)

    def count(mask: Mask) -> tuple[int, int]:
        """The objects, and how many of them are folded into another."""
        if query.object:
            return int(np.count_nonzero(mask)), 0
        fronts = holdings.objects.firsts(mask)
        return int(np.count_nonzero(fronts)), count_folded(holdings, fronts) if query.fold else 0

    total, folded = count(allowed)
    with_words, folded_with_words = (total, folded) if hits is None else count(allowed & hits)
    return Answer(
        descriptor=query.descriptor or choose_descriptors(snapshot, "")[0][0].name,
        identified=found.is_conclusive,
        verdicts=list(found.verdicts),
        matches=list(found.matches),
        shared_parts=list(found.shared_parts),
        follows=list(dict.fromkeys(item.id for item in found.followed.values())),
        results=results,
        more=more and query.offset + query.top <= MAX_OFFSET,
        total=total,
        folded=folded,
        word_hits=with_words - folded_with_words if describes or (words and not query.text) else None,
        facets=count_facets(holdings, query, base, masks) if query.facets else None,
        objects=subjects.objects,
        unfinished=[one.stage for one in under_way(snapshot)],
    )


def _without_named(holdings: Holdings, query: Query, subjects: Subjects, passing: Mask) -> Mask:
    """An item that the query names leaves the results, and so does its object unless that is unfolded.

    Where copies are folded, they leave with it.
    """
    allowed = passing.copy()
    for item in [*(piece for _, piece in subjects.pieces if isinstance(piece, Item)), *subjects.unlike]:
        allowed[item.row if query.object else holdings.objects.rows_with(item.row)] = False
        if query.fold and not query.object:
            for copy in folded_objects(holdings).get(int(holdings.objects.of_row[item.row]), ()):
                allowed[holdings.objects.rows_with(copy)] = False
    return allowed


def _words_then_description(
    snapshot: Snapshot, words: str, reasons: list[Reason], allowed: Mask, hits: Mask, is_sorted: bool
) -> Iterable[Tier]:
    others = [reason for reason in reasons if reason != "description"]
    kinds: Iterable[tuple[Reason, Mask]] = (
        [("catalogue", hits)] if is_sorted else filters.word_tiers(snapshot, words, hits)
    )
    by_words = (([reason, *others], tier) for reason, tier in kinds)
    return chain(by_words, [(reasons, allowed & ~hits)])


def _with_some_last(tiers: Iterable[Tier], last: Mask) -> Iterable[Tier]:
    """A dislike doesn't reorder a list. It only moves what is like it to the end."""
    first_pass, second_pass = tee(tiers)
    return chain(
        ((why, tier & ~last) for why, tier in first_pass), ((why, tier & last) for why, tier in second_pass)
    )
