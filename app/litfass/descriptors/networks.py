"""The torch side of a neural descriptor. It is exported for the CPU, and run as it is on a GPU."""

from collections.abc import Sequence

import numpy as np
import torch
import xxhash
from torch import Tensor, nn

from litfass.arrays import Floats
from litfass.descriptors.backbones import Backbone, load_backbone, read_weights
from litfass.descriptors.checkpoint import PROJECTION_KEY, read_header
from litfass.descriptors.parameters import one_of
from litfass.descriptors.spec import Spec
from litfass.errors import loading_weights
from litfass.images import Pixels

_GPU_BATCH = 64
_POOLINGS = ("average", "gem", "max", "flat")


class Embedder(nn.Module):
    """A batch of uint8 RGB pictures, `side` pixels square and channels last -> one vector each."""

    mean: Tensor
    scale: Tensor
    projection: Tensor | None

    def __init__(self, backbone: Backbone, side: int, pooling: str, power: float) -> None:
        super().__init__()
        self.network = backbone.module
        self.backbone = backbone
        self.side = side
        self.pooling = pooling
        self.power = power
        self.register_buffer("projection", None)
        self.register_buffer("mean", 255 * torch.tensor(backbone.mean).view(1, 3, 1, 1))
        self.register_buffer("scale", 1 / (255 * torch.tensor(backbone.std).view(1, 3, 1, 1)))

    def forward(self, pixels: Tensor) -> Tensor:
        pooled = self._pooled(pixels)
        return pooled if self.projection is None else nn.functional.normalize(pooled) @ self.projection

    def _pooled(self, pixels: Tensor) -> Tensor:
        inputs = (pixels.permute(0, 3, 1, 2).float() - self.mean) * self.scale
        if self.pooling == "average" and self.backbone.pooled:
            return self.backbone.pooled(inputs)
        features = self.backbone.feature_map(inputs).flatten(2).float()
        if self.pooling == "gem":
            return features.clamp(min=1e-6).pow(self.power).mean(2).pow(1 / self.power)
        if self.pooling == "max":
            return features.amax(2)
        return features.flatten(1) if self.pooling == "flat" else features.mean(2)

    def add_projection(self, matrix: Tensor) -> None:
        """Multiply the vectors by `matrix` (length × length), after any earlier projection."""
        self.projection = matrix if self.projection is None else self.projection @ matrix

    def embed_on_gpu(self, pictures: Sequence[Pixels]) -> Floats:
        """Return pictures × length, computed in half precision."""
        # All batches have one size, because cuDNN plans each new shape afresh.
        batch = np.zeros((_GPU_BATCH, self.side, self.side, 3), np.uint8)
        vectors = []
        with torch.inference_mode():
            for start in range(0, len(pictures), _GPU_BATCH):
                chunk = pictures[start : start + _GPU_BATCH]
                np.stack(chunk, out=batch[: len(chunk)])
                pixels = torch.from_numpy(batch).cuda()
                with torch.autocast("cuda", torch.float16):
                    result = self(pixels)
                if not result.isfinite().all():  # Some networks overflow half precision.
                    result = self(pixels)
                vectors.append(result[: len(chunk)].float().cpu().numpy())
        return np.concatenate(vectors)

    def weights_hash(self) -> str:
        """Hash every floating-point tensor. The hash is part of the recipe."""
        digest = xxhash.xxh3_64()
        for tensor in self.state_dict().values():
            if tensor.is_floating_point():
                digest.update(tensor.detach().cpu().contiguous().numpy().tobytes())
        return digest.hexdigest()


def load_embedder(spec: Spec) -> Embedder:
    """Load a neural descriptor's weights, from its file or else from the hub, onto the CPU."""
    network = spec.method.network
    assert network is not None
    pooling = one_of(str(spec.parameters["pooling"]), _POOLINGS, "pooling")
    with loading_weights(spec.method.name):
        backbone = load_backbone(network, spec.weights)
    side = int(spec.parameters["side"]) or backbone.side
    embedder = Embedder(backbone, side, pooling, float(spec.parameters["power"])).eval()
    if spec.weights and read_header(spec.weights):
        embedder.projection = read_weights(spec.weights).get(PROJECTION_KEY)
    return embedder
