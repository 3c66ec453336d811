"""Fine-tune a neural descriptor on a collection's own classes."""

from litfass.training.results import Tuning
from litfass.training.run import finetune

__all__ = ["Tuning", "finetune"]
