"""The torch side of a neural descriptor. It is exported for the CPU, and run as it is on a GPU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import xxhash
from numpy.typing import NDArray
from torch import Tensor, nn

from litfass.descriptors.registry import Network
from litfass.descriptors.spec import Spec
from litfass.errors import DescriptorError, require

_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_GPU_BATCH = 64
_POOLINGS = ("average", "gem", "max", "flat")


@dataclass(frozen=True)
class Backbone:
    module: nn.Module
    feature_map: Callable[[Tensor], Tensor]  # Batch × channels × positions (one or two axes).
    pooled: Callable[[Tensor], Tensor] | None = None  # The model's own summary, where it isn't the mean.
    side: int = 224
    mean: Sequence[float] = _IMAGENET_MEAN
    std: Sequence[float] = _IMAGENET_STD


class Embedder(nn.Module):
    """A batch of uint8 RGB pictures, `side` pixels square and channels last -> one vector each."""

    mean: Tensor
    scale: Tensor

    def __init__(self, backbone: Backbone, side: int, pooling: str, power: float) -> None:
        super().__init__()
        self.network = backbone.module
        self.backbone, self.side, self.pooling, self.power = backbone, side, pooling, power
        self.register_buffer("mean", 255 * torch.tensor(backbone.mean).view(1, 3, 1, 1))
        self.register_buffer("scale", 1 / (255 * torch.tensor(backbone.std).view(1, 3, 1, 1)))

    def forward(self, pixels: Tensor) -> Tensor:
        inputs = (pixels.permute(0, 3, 1, 2).float() - self.mean) * self.scale
        if self.pooling == "average" and self.backbone.pooled:
            return self.backbone.pooled(inputs)
        features = self.backbone.feature_map(inputs).flatten(2).float()
        if self.pooling == "gem":
            return features.clamp(min=1e-6).pow(self.power).mean(2).pow(1 / self.power)
        if self.pooling == "max":
            return features.amax(2)
        return features.flatten(1) if self.pooling == "flat" else features.mean(2)

    def embed_on_gpu(self, pictures: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """Half precision, in batches of one size: cuDNN plans each new shape afresh."""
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
        digest = xxhash.xxh3_64()
        for tensor in self.state_dict().values():
            if tensor.is_floating_point():
                digest.update(tensor.detach().cpu().contiguous().numpy().tobytes())
        return digest.hexdigest()


def load_embedder(spec: Spec) -> Embedder:
    network, pooling = spec.method.compute, str(spec.parameters["pooling"])
    assert isinstance(network, Network)
    if pooling not in _POOLINGS:
        raise DescriptorError(f"pooling must be one of {', '.join(_POOLINGS)}, not {pooling!r}")
    try:
        backbone = _LOADERS[network.library](network.model, spec.weights)
    except DescriptorError:
        raise
    except Exception as error:  # Each hub client has its own exception types.
        cause = str(error).strip().partition("\n")[0][:200]
        raise DescriptorError(
            f"the weights of {spec.method.name} can't be loaded ({cause}). Without a network, "
            f"name a local file: --descriptor {spec.method.name}:weights=FILE"
        ) from error
    side = int(spec.parameters["side"]) or backbone.side
    return Embedder(backbone, side, pooling, float(spec.parameters["power"])).eval()


def read_weights(file: str) -> dict[str, Tensor]:
    """A safetensors file or a torch checkpoint. No pickled code is ever run."""
    try:
        if Path(file).suffix == ".safetensors":
            found: Any = safetensors.torch.load_file(file)
        else:
            found = torch.load(file, map_location="cpu", weights_only=True)
        for wrapper in ("state_dict", "model_state_dict", "model"):
            found = found.get(wrapper, found)
        return {key.removeprefix("module."): value for key, value in found.items()}
    except Exception as error:
        raise DescriptorError(
            f"{file} is neither a .safetensors file nor a torch checkpoint that holds only tensors"
        ) from error


def _load_into(module: nn.Module, file: str) -> None:
    """Every backbone tensor must be there. A classifier, of whatever size, is left aside."""
    weights, wanted = read_weights(file), module.state_dict()
    unfit = [
        key
        for key, tensor in wanted.items()
        if tensor.is_floating_point() and getattr(weights.get(key), "shape", None) != tensor.shape
    ]
    if unfit:
        hint = "; it is for an efficientnet-pytorch-b* descriptor" if "_conv_stem.weight" in weights else ""
        raise DescriptorError(
            f"{file} doesn't fit this network: {len(unfit)} tensors are missing or of another shape, "
            f"such as {unfit[0]}{hint}"
        )
    module.load_state_dict({key: weights[key] for key in wanted if key in weights}, strict=False)


def _from_timm(model: str, weights: str | None) -> Backbone:
    import timm

    if not timm.is_model(model):
        raise DescriptorError(f"timm has no model {model!r}")
    module: Any = timm.create_model(model, pretrained=weights is None, num_classes=0)
    if weights:
        _load_into(module, weights)

    def feature_map(inputs: Tensor) -> Tensor:
        features: Tensor = module.forward_features(inputs)
        if features.ndim == 3:
            return features[:, getattr(module, "num_prefix_tokens", 0) :].transpose(1, 2)
        return features if features.shape[1] == module.num_features else features.permute(0, 3, 1, 2)

    config = module.pretrained_cfg
    return Backbone(module, feature_map, module, config["input_size"][-1], config["mean"], config["std"])


def _from_efficientnet_pytorch(model: str, weights: str | None) -> Backbone:
    efficientnet = require("efficientnet_pytorch", "efficientnet-pytorch").EfficientNet
    module = efficientnet.from_name(model) if weights else efficientnet.from_pretrained(model)
    module._fc = nn.Identity()
    module.set_swish(memory_efficient=False)  # The other one is a custom autograd function, which ONNX lacks.
    if weights:
        _load_into(module, weights)
    return Backbone(module, module.extract_features)


_LOADERS: dict[str, Callable[[str, str | None], Backbone]] = {
    "timm": _from_timm,
    "efficientnet-pytorch": _from_efficientnet_pytorch,
}
