"""Compare retrieval methods on labelled pictures, through the same describers and ranking as the search."""

from litfass.evaluation.results import Evaluation, MethodResult
from litfass.evaluation.run import evaluate

__all__ = ["Evaluation", "MethodResult", "evaluate"]
