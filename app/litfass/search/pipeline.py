"""A query and one audience's holdings -> the answer."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import chain

import numpy as np

from litfass.arrays import Mask
from litfass.errors import QueryError
from litfass.nearest import rank
from litfass.search import filters
from litfass.search.answer import Answer, Reason
from litfass.search.example import Example
from litfass.search.facets import count_facets
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.search.matching import Identification, can_identify, identify
from litfass.search.models import Models
from litfass.search.paging import Tier, in_catalogue_order, page_of
from litfass.search.query import MAX_OFFSET, Query
from litfass.search.spaces import choose_descriptors, text_descriptor
from litfass.search.subjects import Subjects, resolve
from litfass.search.terms import build_terms
from litfass.store import Snapshot


def answer_query(holdings: Holdings, models: Models, query: Query, examples: Sequence[Example]) -> Answer:
    snapshot = holdings.snapshot
    subjects = resolve(holdings, query, examples, models.segmenter)
    # Without a model that understands descriptions, the search box can only mean words.
    describes = bool(query.ask) and text_descriptor(snapshot) is not None
    words = query.q if describes else f"{query.q} {query.ask}".strip()
    base, masks = filters.of_query(holdings, query, words)
    passing = reduce(np.logical_and, masks.values(), base)
    allowed = _without_named(holdings, query, subjects, passing)

    terms, reasons = build_terms(holdings, models, query, subjects, allowed)
    if not (terms or words or masks or query.sort or query.object):
        raise QueryError(
            "there is nothing to search with: give a picture, an item, words, a colour or a filter"
        )
    tiers: Iterable[Tier] = [(reasons + (["catalogue"] if words else []), allowed)]
    if describes:
        tiers = _words_then_description(snapshot, query.ask, reasons, allowed)
    elif words and not terms and not query.sort:
        tiers = (([reason], tier) for reason, tier in filters.word_tiers(snapshot, words, allowed))
    order = (
        partial(rank, terms, rerank=query.rerank) if terms else partial(in_catalogue_order, holdings, query)
    )
    results, more = page_of(holdings, query, tiers, order)

    found = Identification()
    if query.identify and subjects.pieces and can_identify(snapshot):
        pictures = [(number, piece) for number, piece in subjects.pieces if isinstance(piece, Example)]
        found = identify(holdings, pictures or subjects.pieces, passing, by_object=not query.object)
    return Answer(
        descriptor=query.descriptor or choose_descriptors(snapshot, "")[0][0].name,
        identified=found.is_conclusive,
        matches=list(found.matches),
        shared_parts=list(found.shared_parts),
        results=results,
        more=more and query.offset + query.top <= MAX_OFFSET,
        total=int(np.count_nonzero(allowed if query.object else holdings.objects.firsts(allowed))),
        facets=count_facets(holdings, query, base, masks) if query.facets else None,
        objects=subjects.objects,
    )


def _without_named(holdings: Holdings, query: Query, subjects: Subjects, passing: Mask) -> Mask:
    """An item that the query names leaves the results, and so does its object unless that is unfolded."""
    allowed = passing.copy()
    for item in [*(piece for _, piece in subjects.pieces if isinstance(piece, Item)), *subjects.unlike]:
        allowed[item.row if query.object else holdings.objects.rows_with(item.row)] = False
    return allowed


def _words_then_description(
    snapshot: Snapshot, words: str, reasons: list[Reason], allowed: Mask
) -> Iterable[Tier]:
    hits = allowed & filters.with_words(snapshot, words)
    others = [reason for reason in reasons if reason != "description"]
    by_words = (([reason, *others], tier) for reason, tier in filters.word_tiers(snapshot, words, hits))
    return chain(by_words, [(reasons, allowed & ~hits)])
