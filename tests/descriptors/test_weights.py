"""Loading a network's weights from a file."""

import pytest
import safetensors.torch
import timm
import torch
import torchvision
import transformers
from efficientnet_pytorch import EfficientNet

from litfass.descriptors import METHODS, parse_spec
from litfass.descriptors.networks import load_embedder
from litfass.errors import DescriptorError

NETWORKS = [
    name for name, method in METHODS.items() if method.network and name[-2:] not in ("b4", "b5", "b6")
]


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_has_its_stated_length_and_loads_from_a_file(name, tmp_path):
    """With untrained weights, since not all of the published ones can be downloaded everywhere."""
    network = METHODS[name].network
    untrained = {
        "timm": lambda: timm.create_model(network.model),
        "torchvision": lambda: torchvision.models.get_model(network.model),
        "efficientnet-pytorch": lambda: EfficientNet.from_name(network.model),
        "dinov2": lambda: transformers.Dinov2Model(
            transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
        ),
        "siglip": lambda: transformers.SiglipVisionModel(transformers.SiglipVisionConfig()),
    }[network.library]()
    safetensors.torch.save_file(untrained.state_dict(), file := tmp_path / "weights.safetensors")
    embedder = load_embedder(parse_spec(f"{name}:weights={file}"))
    file.unlink()
    assert torch.equal(next(embedder.network.parameters()), next(untrained.parameters()))
    with torch.no_grad():
        vectors = embedder(torch.zeros(1, embedder.side, embedder.side, 3, dtype=torch.uint8))
    assert vectors.shape == (1, network.length)


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"state_dict": Payload()}, tmp_path / "bad.pth")
    with pytest.raises(DescriptorError, match="only tensors"):
        load_embedder(parse_spec(f"efficientnet-b0:weights={tmp_path / 'bad.pth'}"))
    assert not (tmp_path / "ran").exists()
