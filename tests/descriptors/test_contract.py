"""What every descriptor must do. A new handcrafted one is covered by its row in the registry."""

import numpy as np
import pytest

from helpers import cli_json
from litfass.descriptors import METHODS, parse_spec
from litfass.descriptors.registry import Network
from litfass.images import read_picture
from litfass.nearest import DISTANCES, as_stored

from .describing import NOISE, describe, describer

HANDCRAFTED = [name for name, method in METHODS.items() if not isinstance(method.compute, Network)]
NETWORKS = ["efficientnet-b0", "dinov2", "timm/resnet18.a1_in1k:pooling=gem"]
AWKWARD = [
    np.full(shape, value, np.uint8)
    for shape in ((1, 1, 3), (1, 1024, 3), (700, 2, 3), (50, 50, 3))
    for value in (0, 255)
]


@pytest.fixture(scope="module")
def pictures(posters):
    return [read_picture(poster).pixels for poster in posters[:2]]


@pytest.fixture(
    scope="module",
    params=[*HANDCRAFTED, *(pytest.param(name, marks=pytest.mark.networks) for name in NETWORKS)],
)
def spec(request):
    return parse_spec(request.param)


@pytest.fixture(scope="module")
def own(spec):
    return describer(spec.name)


def distances_between(vectors, spec):
    matrix = as_stored(np.stack(vectors), spec.distance)
    return np.stack([DISTANCES[spec.distance](matrix, vector) for vector in matrix])


def test_a_vector_has_the_stated_length(spec, own, pictures):
    resnet18_length = 512  # A timm/MODEL states none.
    assert own.describe(pictures[0]).shape == (spec.method.length or resnet18_length,)


def test_the_same_picture_gives_the_same_vector(own, pictures):
    first = own.describe(pictures[0])
    own.describe(pictures[1])
    assert np.array_equal(own.describe(pictures[0]), first)


def test_a_trimmed_copy_is_nearer_than_another_picture(spec, own, pictures):
    first, second = pictures
    vectors = [own.describe(pixels) for pixels in (first, first[3:, 2:].copy(), second)]
    to_itself, to_trimmed, to_other = distances_between(vectors, spec)[0]
    assert to_itself < to_trimmed < to_other


def test_awkward_pictures_and_masks_give_finite_distances(spec, own, pictures):
    mask = np.zeros(pictures[0].shape[:2], np.uint8)
    mask[100:500, 100:400] = 1
    vectors = [own.describe(pixels) for pixels in (*pictures, *AWKWARD)]
    vectors += [own.describe(pictures[0], mask), own.describe(pictures[0], mask * 0)]
    assert np.isfinite(distances_between(vectors, spec)).all()


def test_the_lengths_are_those_of_the_theses():
    lengths = {row["name"]: row["length"] for row in cli_json("descriptors")["descriptors"]}
    theses = {"colour-histogram": 512, "colour-grid": 108, "ccv": 1024, "glcm": 60, "lbp": 18, "gabor": 16}
    theses |= {"sobel": 256, "robinson": 1024, "hog": 3872, "rgb-histogram": 45, "coltex": 13872}
    assert theses.items() <= lengths.items()
    assert len(describe("hog:size=256,cell=16,bins=9", NOISE)) == 8100
