"""One short adapter for each library that networks come from. A library is imported when it is used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from litfass.descriptors.registry import Network
from litfass.errors import DescriptorError, require

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Backbone:
    """A network without its classifier, and the input that it expects."""

    module: nn.Module
    feature_map: Callable[[Tensor], Tensor]  # Batch × channels × positions (one or two axes).
    pooled: Callable[[Tensor], Tensor] | None = None  # The model's own summary, where it isn't the mean.
    side: int = 224
    mean: Sequence[float] = _IMAGENET_MEAN
    std: Sequence[float] = _IMAGENET_STD


def read_weights(file: str) -> dict[str, Tensor]:
    """Read a safetensors file or a torch checkpoint. No pickled code is ever run."""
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
    """Fill `module` from a file, which must have all its tensors. A classifier is left aside."""
    weights = read_weights(file)
    wanted = module.state_dict()
    unfit = [
        key
        for key, tensor in wanted.items()
        if tensor.is_floating_point() and getattr(weights.get(key), "shape", None) != tensor.shape
    ]
    if unfit:
        hint = "; it is for an efficientnet-pytorch-b* descriptor" if "_conv_stem.weight" in weights else ""
        raise _misfit(file, unfit, hint)
    module.load_state_dict({key: weights[key] for key in wanted if key in weights}, strict=False)


def _misfit(file: str, keys: Sequence[str], hint: str = "") -> DescriptorError:
    return DescriptorError(
        f"{file} doesn't fit this network: {len(keys)} tensors are missing or of another shape, such as {keys[0]}{hint}"
    )


def _from_timm(model: str, weights: str | None) -> Backbone:
    import timm

    if not timm.is_model(model):
        raise DescriptorError(f"timm has no model {model!r}")
    module: Any = timm.create_model(model, pretrained=weights is None, num_classes=0)
    pooled = module
    if hasattr(module, "pre_logits"):  # VGG's dense layers: 120 million weights that no pooling uses.
        module.pre_logits = nn.Identity()
        pooled = None
    if weights:
        _load_into(module, weights)

    def feature_map(inputs: Tensor) -> Tensor:
        features: Tensor = module.forward_features(inputs)
        if features.ndim == 3:  # A transformer's tokens, of which the first few aren't patches.
            return features[:, getattr(module, "num_prefix_tokens", 0) :].transpose(1, 2)
        channels_first = features.shape[1] == module.num_features
        return features if channels_first else features.permute(0, 3, 1, 2)

    config = module.pretrained_cfg
    return Backbone(module, feature_map, pooled, config["input_size"][-1], config["mean"], config["std"])


def _from_torchvision(model: str, weights: str | None) -> Backbone:
    from torchvision.models import get_model

    module = get_model(model, weights=None if weights else "DEFAULT")
    module.classifier = nn.Identity()
    if weights:
        _load_into(module, weights)
    return Backbone(module, module.features)


def _from_efficientnet_pytorch(model: str, weights: str | None) -> Backbone:
    efficientnet = require("efficientnet_pytorch", "efficientnet-pytorch").EfficientNet
    module = efficientnet.from_name(model) if weights else efficientnet.from_pretrained(model)
    module._fc = nn.Identity()
    module.set_swish(memory_efficient=False)  # The other one is a custom autograd function, which ONNX lacks.
    if weights:
        _load_into(module, weights)
    return Backbone(module, module.extract_features)


def from_transformers(kind: str, model: str, weights: str | None, **config: Any) -> Any:
    """Load a model of class `kind`: from the hub, from a copy of its folder, or from a lone file and `config`."""
    transformers = require("transformers", "transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    loader = getattr(transformers, kind)
    origin = weights or model
    given = {}
    if weights and Path(weights).is_file():
        given = {"config": loader.config_class(**config), "state_dict": read_weights(weights)}
    module, report = loader.from_pretrained(None if given else origin, output_loading_info=True, **given)
    if report["missing_keys"]:
        raise _misfit(origin, sorted(report["missing_keys"]))
    return module.eval()


def _from_dinov2(model: str, weights: str | None) -> Backbone:
    module = from_transformers(
        "Dinov2Model", model, weights, hidden_size=384, num_attention_heads=6, image_size=518
    )
    return Backbone(
        module,
        lambda inputs: module(inputs).last_hidden_state[:, 1:].transpose(1, 2),
        lambda inputs: module(inputs).pooler_output,
    )


def _from_siglip(model: str, weights: str | None) -> Backbone:
    module = from_transformers("SiglipVisionModel", model, weights)

    def run(inputs: Tensor) -> Any:
        return module(inputs, interpolate_pos_encoding=inputs.shape[-1] != module.config.image_size)

    return Backbone(
        module,
        lambda inputs: run(inputs).last_hidden_state.transpose(1, 2),
        lambda inputs: run(inputs).pooler_output,
        mean=(0.5,) * 3,
        std=(0.5,) * 3,
    )


_ADAPTERS = {
    "timm": _from_timm,
    "torchvision": _from_torchvision,
    "efficientnet-pytorch": _from_efficientnet_pytorch,
    "dinov2": _from_dinov2,
    "siglip": _from_siglip,
}


def load_backbone(network: Network, weights: str | None) -> Backbone:
    return _ADAPTERS[network.library](network.model, weights)
