"""Compare retrieval methods on labelled pictures, through the same describers and ranking as the search."""

from litfass.evaluation.outcome import Evaluation, Outcome
from litfass.evaluation.run import evaluate

__all__ = ["Evaluation", "Outcome", "evaluate"]
