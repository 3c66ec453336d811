import numpy as np
import pytest
import safetensors.torch
import timm
import torch
from efficientnet_pytorch import EfficientNet

import litfass
from helpers import cli
from litfass.descriptors import load_describer, parse_spec, prepare_descriptor
from litfass.descriptors.networks import load_embedder
from litfass.errors import DescriptorError
from litfass.images import read_picture, resize
from litfass.nearest import as_stored


def cosine(first, second):
    return float(as_stored(first, "cosine") @ as_stored(second, "cosine"))


def describer(text, **options):
    recipe = prepare_descriptor(parse_spec(text))
    return load_describer(recipe.recipe, recipe.model_folder, **options)


def normalised(pixels):
    scaled = (resize(pixels, 224, 224) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return torch.tensor(scaled, dtype=torch.float32).permute(2, 0, 1)[None]


@torch.no_grad()
def test_onnx_runtime_equals_the_torch_module(posters):
    model = timm.create_model("efficientnet_b0.ra_in1k", pretrained=True, num_classes=0).eval()
    ours = describer("efficientnet-b0")
    for pixels in (read_picture(poster).pixels for poster in posters[:4]):
        assert cosine(ours.describe(pixels), model(normalised(pixels))[0].numpy()) > 0.9999


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_the_gpu_agrees_with_the_cpu(posters):
    cpu, gpu = describer("efficientnet-b0"), describer("efficientnet-b0", gpu=True)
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


def test_other_weights_replace_the_vectors_instead_of_mixing_with_them(source, store, tmp_path, monkeypatch):
    litfass.index(source, store=store)
    before = litfass.Collection(store).search(source / "0.jpg").results
    weights = timm.create_model("efficientnet_b0.ra_in1k", pretrained=True).state_dict()
    weights["conv_stem.weight"] = weights["conv_stem.weight"].flip(1).contiguous()
    safetensors.torch.save_file(weights, file := tmp_path / "swapped.safetensors")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    litfass.index(store=store, descriptors=[f"efficientnet-b0:weights={file}"])
    file.unlink()
    after = litfass.Collection(store).search(source / "0.jpg").results
    assert (after[0].path, after[0].distance) == ("0.jpg", 0)
    assert after[1].distance != before[1].distance
    assert len(list(store.glob("matrices/efficientnet*"))) == len(list(store.glob("models/*"))) == 1


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"state_dict": Payload()}, tmp_path / "bad.pth")
    with pytest.raises(DescriptorError, match="only tensors"):
        load_embedder(parse_spec(f"efficientnet-b0:weights={tmp_path / 'bad.pth'}"))
    assert not (tmp_path / "ran").exists()
