"""The two losses. Each takes a batch's embeddings and labels, and gives the loss and a guess at each class."""

import torch
from torch import Tensor, nn

from litfass.errors import require


class Objective(nn.Module):
    """Cross-entropy on a linear classifier, or the proxy-anchor loss (Kim et al. 2020).

    `class_means` is classes × length: each class's mean vector before training.
    """

    def __init__(self, loss: str, class_means: Tensor) -> None:
        super().__init__()
        classes, length = class_means.shape
        self.classifier = nn.Linear(length, classes) if loss == "cross-entropy" else None
        if self.classifier is None:
            require("pytorch_metric_learning", "finetune")
            from pytorch_metric_learning.losses import ProxyAnchorLoss

            self.metric = ProxyAnchorLoss(classes, length)
            # Proxies that begin where their classes already are don't first undo what the network knows.
            with torch.no_grad():
                self.metric.proxies.copy_(nn.functional.normalize(class_means - class_means.mean(0)))

    def forward(self, embeddings: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        if self.classifier is not None:
            logits = self.classifier(embeddings)
            return nn.functional.cross_entropy(logits, labels), logits.argmax(1)
        return self.metric(embeddings, labels), self.metric.get_logits(embeddings).argmax(1)
