"""Turn each way of asking (examples, a description, colours) into a term of one ranking."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litfass.arrays import Mask, Vectors
from litfass.descriptors import PALETTE, palette_of
from litfass.errors import QueryError
from litfass.nearest import Term
from litfass.search.answer import Reason
from litfass.search.example import Example
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.search.models import Models
from litfass.search.query import Query
from litfass.search.spaces import choose_descriptors, is_centred, space_of, text_descriptor
from litfass.store import MatrixRecord

# Matching keypoints against every item takes about half a millisecond an item.
_MOST_SIFT_COMPARISONS = 20_000


class Description(NamedTuple):
    term: Term
    is_gibberish: bool


class Asked(NamedTuple):
    terms: list[Term]
    reasons: list[Reason]  # Empty if the terms, if any, only hold dislikes.
    description: Description | None


def build_terms(
    holdings: Holdings,
    models: Models,
    query: Query,
    like: Sequence[Example | Item],
    unlike: Sequence[Item],
    allowed: Mask,
) -> Asked:
    """The examples together, the description and the colours each count the same."""
    snapshot = holdings.snapshot
    terms = _example_terms(holdings, models, query, like, unlike, allowed)
    reasons: list[Reason] = ["picture"] if like else []

    description = None
    describing = text_descriptor(snapshot)
    if query.text and describing is None:
        raise QueryError(
            "text: this collection can't search by description. `litfass status` says how to add that"
        ).because("no_descriptions")
    if describing and (text := f"{query.text} {query.ask}".strip()):
        encoder = models.text_encoder(snapshot, describing)
        term = Term(space_of(holdings, describing, centre=False), encoder.encode(text)[None], expands=False)
        description = Description(term, encoder.is_gibberish(text))
        terms.append(term)
        reasons.append("description")
    if query.colour:
        ((record, _),) = choose_descriptors(snapshot, PALETTE)
        space = space_of(holdings, record, centre=False, distance="colour-shares")
        terms.append(Term(space, palette_of(query.colours())[None], expands=False))
        reasons.append("colour")
    return Asked(terms, reasons, description)


def _example_terms(
    holdings: Holdings,
    models: Models,
    query: Query,
    like: Sequence[Example | Item],
    unlike: Sequence[Item],
    allowed: Mask,
) -> list[Term]:
    """One for each descriptor of the blend."""
    chosen = choose_descriptors(holdings.snapshot, query.descriptor)
    if not (like or unlike):
        return []

    def vectors(record: MatrixRecord, some: Sequence[Example | Item]) -> Vectors:
        matrix = holdings.snapshot.matrix(record)
        found = [
            matrix[one.row] if isinstance(one, Item) else models.vector(holdings.snapshot, record, one)
            for one in some
        ]
        return np.array(found, record.dtype).reshape(-1, record.length)

    terms = []
    for record, weight in chosen:
        if record.recipe.distance == "sift-matches":
            comparisons = (len(like) + len(unlike)) * np.count_nonzero(allowed)
            if comparisons > _MOST_SIFT_COMPARISONS:
                raise QueryError(
                    f"sift can compare at most {_MOST_SIFT_COMPARISONS:,} pairs of pictures: add a filter"
                ).because("too_many_comparisons")
        space = space_of(holdings, record, centre=is_centred(holdings, query))
        share = weight / sum(other for _, other in chosen)
        terms.append(
            Term(
                space,
                space.place(vectors(record, like)),
                space.place(vectors(record, unlike)),
                share,
            )
        )
    return terms
