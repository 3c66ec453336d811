"""Who asks, what is ranked, and how a method is scored: one query at a time, never an N × N matrix."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.errors import QueryError
from litfass.evaluation.datasets import Dataset
from litfass.evaluation.metrics import average_precision, interpolated_curve, precision_at
from litfass.evaluation.outcome import Scores
from litfass.machine import in_parallel
from litfass.nearest import Term, rank

_THESIS_SHARE = 0.2
_HUANG_QUERIES, _HUANG_DEPTH = 200, 1000
_SHOWN_RESULTS = 8


@dataclass(frozen=True)
class Protocol:
    membership: NDArray[np.bool_]
    queries: NDArray[np.intp]
    ranks_itself: bool
    depth: int

    @classmethod
    def named(cls, name: str, dataset: Dataset, seed: int = 0, limit: int | None = None) -> "Protocol":
        if name not in ("standard", "thesis"):
            raise QueryError(f"the protocol must be standard or thesis, not {name!r}")
        random, membership = np.random.default_rng(seed), dataset.membership
        is_coco = dataset.annotations is not None
        # A picture that nothing else is relevant to has no average precision.
        queries = np.flatnonzero(membership[:, membership.sum(axis=0) > 1].any(axis=1))
        if name == "thesis" and is_coco:
            limit = limit or _HUANG_QUERIES
        elif name == "thesis":
            members = [np.flatnonzero(column) for column in membership.T]
            queries = np.sort(
                np.concatenate(
                    [random.permutation(rows)[: max(1, round(_THESIS_SHARE * len(rows)))] for rows in members]
                )
            )
        if limit and limit < len(queries):
            queries = np.sort(random.choice(queries, limit, replace=False))
        return cls(membership, queries, name == "thesis", _HUANG_DEPTH if is_coco else len(membership))

    def score(
        self, terms_of: Callable[[int], Sequence[Term]], rerank: bool = False, at: Sequence[int] = (10,)
    ) -> Scores:
        def ask(query: int) -> tuple[Any, ...]:
            allowed = np.ones(len(self.membership), bool)
            allowed[query] = self.ranks_itself
            started = time.perf_counter()
            rows = rank(terms_of(query), allowed, self.depth, rerank=rerank).rows
            seconds = time.perf_counter() - started
            relevant = np.take(self.membership[:, self.membership[query]].any(axis=1), rows)
            precisions = [precision_at(relevant, count) for count in at]
            return (
                average_precision(relevant),
                precisions,
                interpolated_curve(relevant),
                rows[:_SHOWN_RESULTS].copy(),
                seconds,
            )

        averages, precisions, curves, firsts, seconds = zip(
            *in_parallel(ask, self.queries.tolist()), strict=True
        )
        mean_precisions = dict(zip(at, np.mean(precisions, axis=0).tolist(), strict=True))
        return Scores(
            np.array(averages),
            mean_precisions,
            np.mean(curves, axis=0),
            list(firsts),
            1000 * float(np.median(seconds)),
        )
