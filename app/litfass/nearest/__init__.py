"""Vectors -> the nearest rows. Search and evaluation both rank through `rank`."""

from litfass.nearest.distances import DISTANCES, VECTOR_DISTANCES, as_stored
from litfass.nearest.ranking import Ranking, Term, near_dislikes, rank
from litfass.nearest.space import Space

__all__ = ["DISTANCES", "VECTOR_DISTANCES", "Ranking", "Space", "Term", "as_stored", "near_dislikes", "rank"]
