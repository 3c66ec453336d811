"""Adding and replacing the descriptors of a store."""

import pytest
import safetensors.torch
import timm

import litfass
from helpers import cli_json


def test_adding_a_descriptor_computes_only_that_one_and_equals_a_fresh_build(source, store, tmp_path):
    litfass.index(source, store=store, descriptors=["lbp", "sift"])
    stamps = {file: file.stat().st_mtime_ns for file in store.glob("matrices/*")}
    assert litfass.index(store=store, descriptors=["ccv", "lbp"]).unchanged == 8
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}
    litfass.index(source, store=tmp_path / "fresh", descriptors=["ccv", "sift", "lbp"])
    for descriptor in ("ccv", "sift", "lbp@1+ccv@3"):
        added, fresh = (
            cli_json("search", source / "2.jpg", "--descriptor", descriptor, "--store", one)
            for one in (store, tmp_path / "fresh")
        )
        assert (added["results"], added["results"][0]["path"]) == (fresh["results"], "2.jpg")
    litfass.index(store=store, drop=["lbp", "palette"])
    assert list(litfass.Collection(store).descriptors()) == ["sift", "ccv"]


@pytest.mark.networks
def test_other_weights_replace_the_vectors_instead_of_mixing_with_them(source, store, tmp_path, monkeypatch):
    litfass.index(source, store=store, identify=False)
    before = litfass.Collection(store).search(source / "0.jpg").results
    weights = timm.create_model("efficientnet_b0.ra_in1k", pretrained=True).state_dict()
    weights["conv_stem.weight"] = weights["conv_stem.weight"].flip(1).contiguous()
    safetensors.torch.save_file(weights, file := tmp_path / "swapped.safetensors")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    litfass.index(store=store, descriptors=[f"efficientnet-b0:weights={file}"], identify=False)
    file.unlink()
    after = litfass.Collection(store).search(source / "0.jpg").results
    assert after[0].path == "0.jpg"
    assert after[0].distance == 0
    assert after[1].distance != before[1].distance
    assert len(list(store.glob("matrices/efficientnet*"))) == len(list(store.glob("models/*"))) == 1
