"""Which pictures fit a description. There may be none."""

import math

import numpy as np

from litfass.arrays import Floats, Mask, Rows
from litfass.nearest import Term, rank

MOST_GUESSES = 1000

# All of these are SigLIP's cosines. Something is pictured only if the best picture reaches the first.
_CONVINCING = 0.085
# The best of many pictures is higher by chance alone: by this much for each factor of e.
_CHANCE = 0.003
_CONVINCING_AMONG = 300  # Pictures.
_ABOVE_GIBBERISH = 0.028  # Plain and cluttered pictures fit any words a little, and random letters too.
_LIKE_GIBBERISH = 0.89  # Words this near to random letters must fit better by the following.
_GIBBERISH_PENALTY = 0.02
# Once it is pictured somewhere, a picture that shows it small or in part fits too.
_PLAUSIBLE = 0.045
_SHARE_OF_BEST = 0.4


def fitting(description: Term, gibberish: Floats, visible: Mask, passing: Mask) -> Mask:
    """The best guesses among the `visible` pictures, and among those that are `passing` the filters.

    Whether anything fits is settled among all, so that a filter only ever narrows.
    """
    fits = np.zeros(len(visible), bool)
    best = rank([description], visible, MOST_GUESSES)
    cosines = 1 - best.distances
    if not _is_pictured(description, gibberish, best.rows, cosines):
        return fits

    lowest = max(_PLAUSIBLE, _SHARE_OF_BEST * cosines[0])
    fits[best.rows[cosines >= lowest]] = True
    may_be_more = len(cosines) == MOST_GUESSES and cosines[-1] >= lowest
    if may_be_more and not passing[best.rows].all():
        further = rank([description], passing, MOST_GUESSES)
        fits[further.rows[1 - further.distances >= lowest]] = True
    return fits


def _is_pictured(description: Term, gibberish: Floats, rows: Rows, cosines: Floats) -> bool:
    space = description.space
    needed = _CONVINCING + _CHANCE * math.log(max(1, space.size) / _CONVINCING_AMONG)
    if description.like[0] @ gibberish > _LIKE_GIBBERISH:
        needed += _GIBBERISH_PENALTY
    convincing = cosines >= needed
    margins = cosines[convincing] - space.matrix[rows[convincing]] @ gibberish
    return bool((margins >= _ABOVE_GIBBERISH).any())
