"""The two things that can be trained, and the two losses that they can be trained with."""

from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from litfass.descriptors.networks import Embedder
from litfass.errors import require
from litfass.images import Pixels, resize
from litfass.training.material import Material


class Learner(nn.Module):
    """Positions in the material -> embeddings. With a generator, the input may be augmented."""

    def forward(self, positions: NDArray[np.intp], random: np.random.Generator | None = None) -> Tensor:
        raise NotImplementedError


class WholeNetwork(Learner):
    def __init__(self, embedder: Embedder, material: Material) -> None:
        super().__init__()
        self.embedder, self._picture = embedder, material.picture

    def train(self, mode: bool = True) -> "WholeNetwork":
        """Batch statistics stay frozen: small batches of few classes would spoil them."""
        super().train(mode)
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        return self

    def forward(self, positions: NDArray[np.intp], random: np.random.Generator | None = None) -> Tensor:
        side, pictures = self.embedder.side, [self._picture(position) for position in positions]
        inputs = [
            _augmented(pixels, side, random) if random else resize(pixels, side, side) for pixels in pictures
        ]
        embeddings: Tensor = self.embedder(torch.from_numpy(np.stack(inputs)).to(self.embedder.mean.device))
        return embeddings


def _augmented(pixels: Pixels, side: int, random: np.random.Generator) -> Pixels:
    """A random crop, perhaps mirrored, with its brightness and contrast changed."""
    height, width = np.maximum(1, pixels.shape[:2] * random.uniform(0.65, 1, 2)).astype(int)
    top, left = random.integers(0, np.subtract(pixels.shape[:2], (height, width)), endpoint=True)
    crop = resize(pixels[top : top + height, left : left + width], side, side)
    crop = cv2.flip(crop, 1) if random.random() < 0.5 else crop
    return cv2.addWeighted(crop, random.uniform(0.8, 1.2), crop, 0, random.uniform(-25, 25))


class Projection(Learner):
    """A square matrix on the stored vectors. It starts as the identity, which is the untrained descriptor."""

    vectors: Tensor

    def __init__(self, material: Material) -> None:
        super().__init__()
        self.register_buffer(
            "vectors", nn.functional.normalize(torch.tensor(material.vectors)), persistent=False
        )
        self.matrix = nn.Parameter(torch.eye(material.vectors.shape[1]))

    def forward(self, positions: NDArray[np.intp], random: np.random.Generator | None = None) -> Tensor:
        return nn.functional.dropout(self.vectors[positions], 0.2, self.training) @ self.matrix


class Objective(nn.Module):
    """Embeddings and their labels -> the loss, and the class that each is taken for."""

    def __init__(self, loss: str, classes: int, length: int) -> None:
        super().__init__()
        self.classifier = nn.Linear(length, classes) if loss == "cross-entropy" else None
        self.metric: Any = None
        if self.classifier is None:
            require("pytorch_metric_learning", "finetune")
            from pytorch_metric_learning.losses import ProxyAnchorLoss

            self.metric = ProxyAnchorLoss(classes, length)

    @torch.no_grad()
    def start_at(self, class_means: Tensor) -> None:
        """Proxies that begin where their classes already are don't first undo what the network knows."""
        if self.metric is not None:
            self.metric.proxies.copy_(nn.functional.normalize(class_means - class_means.mean(0)))

    def forward(self, embeddings: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        if self.classifier is not None:
            logits = self.classifier(embeddings)
            return nn.functional.cross_entropy(logits, labels), logits.argmax(1)
        return self.metric(embeddings, labels), self.metric.get_logits(embeddings).argmax(1)
