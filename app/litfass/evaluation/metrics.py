"""Measures of one ranking, given as whether each result is relevant, and the test between two methods."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RECALL_LEVELS = np.linspace(0, 1, 11)


def _precisions_at_hits(relevant: NDArray[np.bool_]) -> NDArray[Any]:
    ranks = np.flatnonzero(relevant) + 1
    precisions: NDArray[Any] = np.arange(1, len(ranks) + 1) / ranks
    return precisions


def average_precision(relevant: NDArray[np.bool_]) -> float:
    """The mean of the precisions at the relevant ranks."""
    return float(_precisions_at_hits(relevant).mean()) if relevant.any() else 0.0


def precision_at(relevant: NDArray[np.bool_], count: int) -> float:
    return float(relevant[:count].sum() / count)


def interpolated_curve(relevant: NDArray[np.bool_]) -> NDArray[Any]:
    """At each of 11 recall levels, the best precision at that recall or beyond."""
    if not relevant.any():
        return np.zeros(len(RECALL_LEVELS))
    best_beyond = np.maximum.accumulate(_precisions_at_hits(relevant)[::-1])[::-1]
    hits_needed = -(-np.arange(11) * len(best_beyond) // 10)
    return best_beyond[np.maximum(hits_needed - 1, 0)]


class SignTest(NamedTuple):
    wins: int
    losses: int
    ties: int
    p: float


def sign_test(challenger: NDArray[Any], baseline: NDArray[Any]) -> SignTest:
    """One-sided, over per-query scores: the chance of this many wins if neither is better. Ties drop out."""
    from scipy.stats import binom

    wins, losses = int((challenger > baseline).sum()), int((challenger < baseline).sum())
    return SignTest(
        wins, losses, len(baseline) - wins - losses, float(binom.sf(wins - 1, wins + losses, 0.5))
    )
