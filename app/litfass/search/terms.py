"""Turn each way of asking (examples, a description, colours) into a term of one ranking."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import PALETTE, palette_of
from litfass.errors import QueryError
from litfass.nearest import Term, as_stored
from litfass.search.answer import Reason
from litfass.search.example import Example
from litfass.search.query import Query
from litfass.search.spaces import Models, choose_descriptors, distance_of, space_of, text_descriptor
from litfass.search.subjects import Subjects
from litfass.store import Item, MatrixRecord, Snapshot

# Matching keypoints against every item takes about half a millisecond an item.
_MOST_SIFT_COMPARISONS = 20_000


def build_terms(
    snapshot: Snapshot, models: Models, query: Query, subjects: Subjects, allowed: NDArray[np.bool_]
) -> tuple[list[Term], list[Reason]]:
    """The examples together, the description and the colours each count the same."""

    def points(record: MatrixRecord, centre: bool, some: Sequence[Example | Item]) -> NDArray[Any]:
        space = space_of(snapshot, record, centre)
        vectors = [
            space.matrix[one.row] if isinstance(one, Item) else models.vector(snapshot, record, one)
            for one in some
        ]
        return space.place(np.array(vectors, record.dtype).reshape(-1, record.length))

    terms: list[Term] = []
    reasons: list[Reason] = []
    chosen, like = choose_descriptors(snapshot, query.descriptor), [piece for _, piece in subjects.pieces]
    for record, weight in chosen if like or subjects.unlike else ():
        comparisons = (len(like) + len(subjects.unlike)) * np.count_nonzero(allowed)
        if distance_of(record) == "sift-matches" and comparisons > _MOST_SIFT_COMPARISONS:
            raise QueryError(
                f"sift can compare at most {_MOST_SIFT_COMPARISONS:,} pairs of pictures: add a filter"
            )
        share = weight / sum(other for _, other in chosen)
        space = space_of(snapshot, record, query.centre)
        terms.append(
            Term(
                space,
                points(record, query.centre, like),
                points(record, query.centre, subjects.unlike),
                share,
            )
        )
    if like:
        reasons.append("picture")

    describing = text_descriptor(snapshot)
    if query.text and describing is None:
        raise QueryError(
            "text: this collection can't search by description. `litfass status` says how to add that"
        )
    if describing and (text := f"{query.text} {query.ask}".strip()):
        point = as_stored(models.text_encoder(snapshot, describing).encode(text), "cosine")
        terms.append(Term(space_of(snapshot, describing, False), point[None], expands=False))
        reasons.append("description")
    if query.colour:
        ((record, _),) = choose_descriptors(snapshot, PALETTE)
        terms.append(
            Term(space_of(snapshot, record, False), palette_of(query.colours())[None], expands=False)
        )
        reasons.append("colour")
    return terms, reasons
