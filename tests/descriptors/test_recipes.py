"""Stores and caches that exist already are found by these hashes, so they must never change."""

from dataclasses import replace

import pytest

from litfass.descriptors import parse_spec, prepare_descriptor, spec_of
from litfass.descriptors.model_cache import cache_key
from litfass.errors import DescriptorError
from litfass.recipe import Recipe

HANDCRAFTED_FINGERPRINTS = {
    "palette": "6e19789456c03193",
    "colour-histogram": "e40441c3d2f61adf",
    "colour-grid": "7fa70f31319e986c",
    "ccv": "c10f623bfa0bf960",
    "spatial-chromatic": "28e603f8056c0537",
    "rgb-histogram": "c1544f332951a345",
    "coltex": "ef860bb3a4e13c75",
    "glcm": "aecd8cab69867f8b",
    "lbp": "c2ade59e02df4223",
    "gabor": "0d0d841630f8528e",
    "sobel": "07ff747e3e78f87c",
    "robinson": "1abfcf765e682da7",
    "hog": "b650184e8f3326ce",
    "sift": "ed79d15f34271627",
    "lbp:points=24,radius=3,distance=l2": "7deed735b1c7efd6",
}


@pytest.mark.parametrize(("text", "fingerprint"), HANDCRAFTED_FINGERPRINTS.items())
def test_a_handcrafted_descriptor_has_its_released_fingerprint(text, fingerprint):
    assert prepare_descriptor(parse_spec(text)).recipe.fingerprint == fingerprint


@pytest.mark.networks
@pytest.mark.parametrize(
    ("text", "fingerprint"), [("efficientnet-b0", "55c7a744942c72ee"), ("siglip2", "9dd1109e5d04ecbc")]
)
def test_a_network_has_its_released_fingerprint(text, fingerprint):
    assert prepare_descriptor(parse_spec(text)).recipe.fingerprint == fingerprint


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("efficientnet-b0", "99ba9669570a1b55"),
        ("efficientnet-b0:distance=l2", "99ba9669570a1b55"),
        ("siglip2", "3edb972fb9c6adc4"),
    ],
)
def test_an_export_has_its_released_place_in_the_cache(text, key):
    assert cache_key(parse_spec(text)) == key


def test_an_export_is_cached_by_the_content_of_its_weights(tmp_path):
    def key_of(name, content):
        (tmp_path / name).write_bytes(content)
        return cache_key(parse_spec(f"efficientnet-b0:weights={tmp_path / name}"))

    assert key_of("first.pth", b"weights") == key_of("moved.pth", b"weights")
    assert key_of("first.pth", b"weights") != key_of("first.pth", b"other weights")


def test_a_spec_survives_being_stored():
    spec = parse_spec("lbp:points=24,radius=3")
    assert spec_of(Recipe.from_json(spec.recipe().to_json())) == spec


def test_vectors_of_another_version_are_refused():
    with pytest.raises(DescriptorError, match="another version"):
        spec_of(replace(parse_spec("lbp").recipe(), version=0))
