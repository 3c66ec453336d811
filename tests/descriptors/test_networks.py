"""Networks give the same vectors on ONNX Runtime, on a GPU and in their own library."""

import numpy as np
import pytest
import timm
import torch
from efficientnet_pytorch import EfficientNet

import litfass
from helpers import cli
from litfass.descriptors import parse_spec
from litfass.descriptors.networks import load_embedder
from litfass.errors import DescriptorError
from litfass.images import read_picture, resize
from litfass.nearest import as_stored

from .describing import describer


def cosine(first, second):
    return float(as_stored(first, "cosine") @ as_stored(second, "cosine"))


def normalised(pixels):
    scaled = (resize(pixels, 224, 224) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return torch.tensor(scaled, dtype=torch.float32).permute(2, 0, 1)[None]


@pytest.mark.networks
@torch.no_grad()
def test_onnx_runtime_equals_the_torch_module(posters):
    model = timm.create_model("efficientnet_b0.ra_in1k", pretrained=True, num_classes=0).eval()
    ours = describer("efficientnet-b0")
    for pixels in (read_picture(poster).pixels for poster in posters[:4]):
        assert cosine(ours.describe(pixels), model(normalised(pixels))[0].numpy()) > 0.9999


@pytest.mark.networks
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_the_gpu_agrees_with_the_cpu(posters):
    cpu = describer("efficientnet-b0")
    gpu = describer("efficientnet-b0", gpu=True)
    for pixels in (read_picture(poster).pixels for poster in posters):
        assert cosine(cpu.describe(pixels), gpu.describe(pixels)) > 0.999


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA device")
def test_asking_for_a_missing_gpu_is_an_error(source, store):
    assert "no CUDA device" in cli("index", source, "--store", store, "--device", "cuda").stderr


@torch.no_grad()
def test_an_efficientnet_pytorch_checkpoint_is_a_descriptor(source, store, tmp_path, monkeypatch):
    torch.manual_seed(0)
    model = EfficientNet.from_name("efficientnet-b0", num_classes=7, batch_norm_momentum=0)
    batch = torch.cat([normalised(read_picture(file).pixels) for file in sorted(source.iterdir())])
    model.train()(batch)  # Untrained batch norms would shrink every feature to nothing.
    state = {f"module.{key}": value for key, value in model.eval().state_dict().items()}
    torch.save({"state_dict": state, "epoch": 3}, tmp_path / "thesis.pth")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cli(
        "index",
        source,
        "--store",
        store,
        "--no-identify",
        "--descriptor",
        "efficientnet-pytorch-b0",
        "--weights",
        tmp_path / "thesis.pth",
    )
    stored = np.load(
        store / litfass.Collection(store).status()["descriptors"]["efficientnet-pytorch-b0"]["matrix"]
    )
    expected = model.extract_features(batch).mean((2, 3)).numpy()
    assert min(map(cosine, stored, expected)) > 0.9999
    with pytest.raises(DescriptorError, match="for an efficientnet-pytorch"):
        load_embedder(parse_spec(f"efficientnet-b0:weights={tmp_path / 'thesis.pth'}"))
