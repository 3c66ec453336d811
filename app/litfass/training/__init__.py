"""Fine-tune a neural descriptor on a collection's own classes."""

from litfass.training.run import Tuning, finetune

__all__ = ["Tuning", "finetune"]
