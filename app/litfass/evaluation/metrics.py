"""Measures of one ranking, given as whether each result is relevant, and the test between two methods."""

from typing import NamedTuple

import numpy as np

from litfass.arrays import Mask, Reals

_RECALL_STEPS = 10
RECALL_LEVELS = np.linspace(0, 1, _RECALL_STEPS + 1)


def relevant_to(membership: Mask, query: int) -> Mask:
    """Flag the pictures that share a class with the query. `membership` is pictures × classes."""
    return np.asarray(membership[:, membership[query]].any(axis=1))


def _precisions_at_hits(relevant: Mask) -> Reals:
    ranks = np.flatnonzero(relevant) + 1
    precisions: Reals = np.arange(1, len(ranks) + 1) / ranks
    return precisions


def average_precision(relevant: Mask) -> float:
    """Return the mean of the precisions at the relevant ranks."""
    return float(_precisions_at_hits(relevant).mean()) if relevant.any() else 0.0


def precision_at(relevant: Mask, count: int) -> float:
    return float(relevant[:count].sum() / count)


def interpolated_curve(relevant: Mask) -> Reals:
    """Return, for each of `RECALL_LEVELS`, the best precision at that recall or beyond."""
    if not relevant.any():
        return np.zeros(len(RECALL_LEVELS))
    best_beyond = np.maximum.accumulate(_precisions_at_hits(relevant)[::-1])[::-1]
    # Rounded up in whole numbers, because a float product can land just above one.
    steps = np.arange(len(RECALL_LEVELS))
    hits_needed = (steps * len(best_beyond) + _RECALL_STEPS - 1) // _RECALL_STEPS
    return best_beyond[np.maximum(hits_needed - 1, 0)]


class SignTest(NamedTuple):
    wins: int
    losses: int
    ties: int
    p: float  # The chance of at least this many wins if neither method is better.


def sign_test(challenger: Reals, baseline: Reals) -> SignTest:
    """Test, one-sided, whether `challenger` is better. Both have a score for each query. Ties drop out."""
    from scipy.stats import binom

    wins = int((challenger > baseline).sum())
    losses = int((challenger < baseline).sum())
    ties = len(baseline) - wins - losses
    return SignTest(wins, losses, ties, p=float(binom.sf(wins - 1, wins + losses, 0.5)))
