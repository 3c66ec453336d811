"""Who asks, what is ranked, and how a method is scored: one query at a time, never an N × N matrix."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from litfass.arrays import Mask, Reals, Rows
from litfass.errors import QueryError
from litfass.evaluation.datasets import Dataset
from litfass.evaluation.metrics import average_precision, interpolated_curve, precision_at, relevant_to
from litfass.evaluation.results import Scores
from litfass.machine import in_parallel
from litfass.nearest import Term, rank

_KOSTELECKA_QUERY_SHARE = 0.2
_HUANG_QUERIES = 200
_HUANG_DEPTH = 1000
_SHOWN_RESULTS = 8


class _QueryScores(NamedTuple):
    average_precision: float
    precisions: list[float]
    curve: Reals
    first_results: Rows
    seconds: float


@dataclass(frozen=True)
class Protocol:
    """The rules that every method is scored by."""

    membership: Mask  # Pictures × classes.
    queries: Rows
    ranks_itself: bool  # Whether a query is among its own results.
    depth: int  # How many results count.

    @classmethod
    def named(cls, name: str, dataset: Dataset, seed: int = 0, limit: int | None = None) -> Self:
        """Set up the `standard` or the `thesis` protocol, with a random sample of at most `limit` queries."""
        if name not in ("standard", "thesis"):
            raise QueryError(f"the protocol must be standard or thesis, not {name!r}")
        random = np.random.default_rng(seed)
        is_thesis = name == "thesis"
        is_coco = dataset.annotations is not None
        if is_thesis and not is_coco:
            queries = _share_of_each_class(dataset.membership, random)
        else:
            queries = _with_a_relevant_picture(dataset.membership)
        if is_thesis and is_coco:
            limit = limit or _HUANG_QUERIES
        if limit and limit < len(queries):
            queries = np.sort(random.choice(queries, limit, replace=False))
        depth = _HUANG_DEPTH if is_coco else len(dataset.files)
        return cls(dataset.membership, queries, ranks_itself=is_thesis, depth=depth)

    def score(
        self, terms_of: Callable[[int], Sequence[Term]], rerank: bool = False, at: Sequence[int] = (10,)
    ) -> Scores:
        """Rank for each query by the terms that `terms_of` gives for its row. `at` lists the K of P@K."""

        def ask(query: int) -> _QueryScores:
            allowed = np.ones(len(self.membership), bool)
            allowed[query] = self.ranks_itself
            started = time.perf_counter()
            rows = rank(terms_of(query), allowed, self.depth, rerank=rerank).rows
            seconds = time.perf_counter() - started
            relevant = relevant_to(self.membership, query).take(rows)
            return _QueryScores(
                average_precision=average_precision(relevant),
                precisions=[precision_at(relevant, count) for count in at],
                curve=interpolated_curve(relevant),
                first_results=rows[:_SHOWN_RESULTS].copy(),  # A view would keep the whole ranking alive.
                seconds=seconds,
            )

        answers = list(in_parallel(ask, self.queries.tolist()))
        mean_precisions = np.mean([answer.precisions for answer in answers], axis=0)
        return Scores(
            average_precisions=np.array([answer.average_precision for answer in answers]),
            precisions=dict(zip(at, mean_precisions.tolist(), strict=True)),
            curve=np.mean([answer.curve for answer in answers], axis=0),
            first_results=[answer.first_results for answer in answers],
            search_ms=1000 * float(np.median([answer.seconds for answer in answers])),
        )


def _with_a_relevant_picture(membership: Mask) -> Rows:
    """List the pictures that share a class with another. The rest have no average precision."""
    shared_classes = membership.sum(axis=0) > 1
    return np.flatnonzero(membership[:, shared_classes].any(axis=1))


def _share_of_each_class(membership: Mask, random: np.random.Generator) -> Rows:
    chosen = []
    for is_member in membership.T:
        rows = np.flatnonzero(is_member)
        count = max(1, round(_KOSTELECKA_QUERY_SHARE * len(rows)))
        chosen.append(random.permutation(rows)[:count])
    return np.sort(np.concatenate(chosen))
