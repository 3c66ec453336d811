"""The two things that can be trained: a whole network, or a projection of its vectors."""

from typing import Self

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from litfass.arrays import Floats, Rows
from litfass.descriptors.networks import Embedder
from litfass.images import Pixels, resize
from litfass.training.training_set import TrainingSet

_EMBEDDED_AT_ONCE = 8
_DROPOUT = 0.2


class Learner(nn.Module):
    """Maps positions in a training set to embeddings. Given a generator, it may augment its input."""

    def forward(self, positions: Rows, random: np.random.Generator | None = None) -> Tensor:
        raise NotImplementedError

    @torch.no_grad()
    def embed(self, positions: Rows) -> Floats:
        """Return positions × length, as the trained descriptor would compute them."""
        self.eval()
        batches = np.array_split(positions, 1 + len(positions) // _EMBEDDED_AT_ONCE)
        return np.concatenate([self(batch).cpu().numpy() for batch in batches])


class WholeNetwork(Learner):
    """Trains `embedder` itself, in place, on the pictures."""

    def __init__(self, embedder: Embedder, training_set: TrainingSet) -> None:
        super().__init__()
        self.embedder = embedder
        self._picture = training_set.picture

    def train(self, mode: bool = True) -> Self:
        """Switch modes, but keep batch statistics frozen: small batches of few classes would spoil them."""
        super().train(mode)
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        return self

    def forward(self, positions: Rows, random: np.random.Generator | None = None) -> Tensor:
        side = self.embedder.side
        inputs = [
            _augmented(pixels, side, random) if random else resize(pixels, side, side)
            for pixels in map(self._picture, positions)
        ]
        batch = torch.from_numpy(np.stack(inputs)).to(self.embedder.mean.device)
        embeddings: Tensor = self.embedder(batch)
        return embeddings


def _augmented(pixels: Pixels, side: int, random: np.random.Generator) -> Pixels:
    """Take a random crop, perhaps mirrored, and change its contrast and brightness."""
    full_size = np.array(pixels.shape[:2])
    height, width = np.maximum(1, full_size * random.uniform(0.65, 1, 2)).astype(int)
    top, left = random.integers(0, full_size - (height, width), endpoint=True)
    crop = resize(pixels[top : top + height, left : left + width], side, side)
    if random.random() < 0.5:
        crop = cv2.flip(crop, 1)
    contrast = random.uniform(0.8, 1.2)
    brightness = random.uniform(-25, 25)
    return cv2.addWeighted(crop, contrast, crop, 0, brightness)


class Projection(Learner):
    """Trains a square matrix on the stored vectors. It starts as the identity: the untrained descriptor."""

    vectors: Tensor

    def __init__(self, training_set: TrainingSet) -> None:
        super().__init__()
        vectors = nn.functional.normalize(torch.tensor(training_set.vectors))
        self.register_buffer("vectors", vectors, persistent=False)
        self.matrix = nn.Parameter(torch.eye(vectors.shape[1]))

    def forward(self, positions: Rows, random: np.random.Generator | None = None) -> Tensor:
        return nn.functional.dropout(self.vectors[positions], _DROPOUT, self.training) @ self.matrix
