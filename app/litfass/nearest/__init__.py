"""Vectors -> the nearest rows. Search and evaluation both rank through `rank`."""

from litfass.nearest.distances import DISTANCES, VECTOR_DISTANCES, as_stored
from litfass.nearest.ranking import Ranking, Term, rank
from litfass.nearest.space import Space

__all__ = ["DISTANCES", "VECTOR_DISTANCES", "Ranking", "Space", "Term", "as_stored", "rank"]
