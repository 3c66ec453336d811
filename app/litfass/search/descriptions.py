"""Which pictures fit a description. There may be none."""

import math

import numpy as np

from litfass.arrays import Mask
from litfass.nearest import Term, rank

MOST_GUESSES = 1000

# All of these are SigLIP's cosines. Something is pictured only if the best picture reaches the first.
_CONVINCING = 0.085
# The best of many pictures is higher by chance alone: by this much for each factor of e.
_CHANCE = 0.003
_CONVINCING_AMONG = 300  # Pictures.
_GIBBERISH_PENALTY = 0.025  # Random letters fit any picture a little.
# What is on many pictures, such as a face, stands out on none. It shows in the mean, and then needs less.
_COMMON = 0.032
_CONVINCING_IF_COMMON = 0.055
# Once it is pictured somewhere, a picture that shows it small or in part fits too.
_PLAUSIBLE = 0.045
_SHARE_OF_BEST = 1 / 3


def fitting(description: Term, is_gibberish: bool, visible: Mask, passing: Mask) -> Mask:
    """The best guesses among the `visible` pictures, and among those that are `passing` the filters.

    Whether anything fits is settled among all, so that a filter only ever narrows.
    """
    fits = np.zeros(len(visible), bool)
    best = rank([description], visible, MOST_GUESSES)
    cosines = 1 - best.distances
    if not (len(cosines) and _is_pictured(description, is_gibberish, cosines[0])):
        return fits

    lowest = max(_PLAUSIBLE, _SHARE_OF_BEST * cosines[0])
    fits[best.rows[cosines >= lowest]] = True
    may_be_more = len(cosines) == MOST_GUESSES and cosines[-1] >= lowest
    if may_be_more and not passing[best.rows].all():
        further = rank([description], passing, MOST_GUESSES)
        fits[further.rows[1 - further.distances >= lowest]] = True
    return fits


def _is_pictured(description: Term, is_gibberish: bool, best: float) -> bool:
    space = description.space
    needed = _CONVINCING + _CHANCE * math.log(space.size / _CONVINCING_AMONG)
    if is_gibberish:
        return best >= needed + _GIBBERISH_PENALTY
    usual_distance, _ = space.usual_distance(*description.points())
    return best >= (min(needed, _CONVINCING_IF_COMMON) if 1 - usual_distance >= _COMMON else needed)
