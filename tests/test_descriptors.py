import numpy as np
import pytest
from scipy import ndimage
from skimage import color, feature

import litfass
from helpers import cli_json
from litfass.descriptors import METHODS, load_describer, parse_blend, parse_spec, prepare_descriptor
from litfass.descriptors.registry import Network
from litfass.errors import DescriptorError
from litfass.images import grey, read_picture
from litfass.nearest import DISTANCES, as_stored

HANDCRAFTED = [name for name, method in METHODS.items() if not isinstance(method.compute, Network)]
NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
RED, BLUE = (255, 0, 0), (0, 0, 255)
HALVES = np.array([[RED, RED, BLUE, BLUE]] * 4, np.uint8)
AWKWARD = [
    np.full(shape, value, np.uint8)
    for shape in ((1, 1, 3), (1, 1024, 3), (700, 2, 3), (50, 50, 3))
    for value in (0, 255)
]


def describer(text):
    recipe = prepare_descriptor(parse_spec(text))
    return load_describer(recipe.recipe, recipe.model_folder)


def describe(text, pixels, mask=None):
    return describer(text).describe(pixels, mask)


@pytest.mark.parametrize(
    "name", [*HANDCRAFTED, "efficientnet-b0", "dinov2", "timm/resnet18.a1_in1k:pooling=gem"]
)
def test_the_contract_of_a_descriptor(name, posters):
    spec, own = parse_spec(name), describer(name)
    first, second = (read_picture(poster).pixels for poster in posters[:2])
    mask = np.zeros(first.shape[:2], np.uint8)
    mask[100:500, 100:400] = 1
    vectors = [own.describe(pixels) for pixels in (first, first[3:, 2:].copy(), second, *AWKWARD)]
    vectors += [own.describe(first, mask), own.describe(first, mask * 0)]
    matrix = as_stored(np.stack(vectors), spec.distance)
    assert matrix.shape[1] == (spec.method.length or 512)
    assert np.array_equal(own.describe(first), vectors[0])
    distances = np.stack([DISTANCES[spec.distance](matrix, vector) for vector in matrix])
    assert np.isfinite(distances).all()
    assert distances[0, 0] < distances[0, 1] < distances[0, 2]


@pytest.mark.parametrize(
    "name", [name for name in METHODS if name not in HANDCRAFTED and name[-2:] not in ("b4", "b5", "b6")]
)
def test_every_network_has_its_stated_length_and_loads_from_a_file(name, tmp_path):
    """With untrained weights, since not all of the published ones can be downloaded everywhere."""
    import safetensors.torch
    import timm
    import torch
    import torchvision
    import transformers
    from efficientnet_pytorch import EfficientNet

    from litfass.descriptors.networks import load_embedder

    network = METHODS[name].compute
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
        assert embedder(torch.zeros(1, embedder.side, embedder.side, 3, dtype=torch.uint8)).shape == (
            1,
            network.length,
        )


def test_the_lengths_are_those_of_the_theses():
    lengths = {row["name"]: row["length"] for row in cli_json("descriptors")["descriptors"]}
    theses = {"colour-histogram": 512, "colour-grid": 108, "ccv": 1024, "glcm": 60, "lbp": 18, "gabor": 16}
    theses |= {"sobel": 256, "robinson": 1024, "hog": 3872, "rgb-histogram": 45, "coltex": 13872}
    assert theses.items() <= lengths.items()
    assert len(describe("hog:size=256,cell=16,bins=9", NOISE)) == 8100


def test_colour_descriptors_on_a_picture_of_two_halves():
    assert describe("colour-histogram:space=rgb,bins=2", HALVES).tolist() == [0, 0.5, 0, 0, 0.5, 0, 0, 0]
    assert describe("colour-grid:space=rgb,blocks=2", HALVES).tolist() == [1, 0, 0, 0, 0, 1] * 2
    assert describe("rgb-histogram:bins=2", HALVES) * 3 == pytest.approx([0.5, 0.5, 1, 0, 0.5, 0.5])
    share, x, y, spread = describe("spatial-chromatic", HALVES).reshape(4, -1)
    assert sorted(zip(x[share > 0], y[share > 0], share[share > 0], strict=True)) == [
        (0.25, 0.5, 0.5),
        (0.75, 0.5, 0.5),
    ]
    assert spread[share > 0] == pytest.approx((1 / 64 + 5 / 64) ** 0.5)
    left = np.array([[1, 1, 0, 0]] * 4, np.uint8)
    assert describe("colour-histogram:space=rgb,bins=2", HALVES, left)[4] == 1


def test_the_colour_histogram_equals_numpys():
    expected, _ = np.histogramdd(NOISE.reshape(-1, 3), bins=8, range=[(0, 256)] * 3)
    assert describe("colour-histogram:space=rgb", NOISE) == pytest.approx(expected.ravel() / expected.sum())
    hsv = color.rgb2hsv(NOISE).reshape(-1, 3).mean(axis=0)
    assert describe("colour-grid:blocks=1", NOISE) == pytest.approx(hsv, abs=0.01)


def test_the_coherence_vector_equals_labelling_each_colour_alone():
    colours, expected = (NOISE // 128) @ (4, 2, 1), np.zeros((8, 2))
    for value in range(8):
        for size in np.bincount(ndimage.label(colours == value, np.ones((3, 3)))[0].ravel())[1:]:
            expected[value, int(size < 0.001 * colours.size)] += size / colours.size
    assert expected.min() > 0
    assert describe("ccv:bins=2,threshold=0.001", NOISE) == pytest.approx(expected.ravel())


def test_coltex_equals_a_loop_over_the_pixels():
    pixels, expected = NOISE[:6, :7].copy(), np.zeros((3, 68, 68))
    hue, saturation, value = np.moveaxis(color.rgb2hsv(pixels), 2, 0)
    weight = saturation ** (0.1 / value**0.85)
    roles = [
        (np.rint(hue * 2 * np.pi / 4).astype(int), weight),
        (3 + np.rint(pixels.max(axis=2) / 4).astype(int), 1 - weight),
    ]
    for direction, (down, right) in enumerate([(0, 1), (1, 0), (1, 1)]):
        for y, x, first, second in np.ndindex(6 - down, 7 - right, 2, 2):
            (levels, weights), (others, other_weights) = roles[first], roles[second]
            expected[direction, levels[y, x], others[y + down, x + right]] += (
                weights[y, x] + other_weights[y + down, x + right]
            )
    assert np.abs(describe("coltex", pixels) - expected.ravel() / expected.sum()).sum() < 0.02


def test_glcm_equals_scikit_images():
    matrices = feature.graycomatrix(
        grey(NOISE), [1, 2, 3], np.arange(4) * np.pi / 4, symmetric=True, normed=True
    )
    names = ["ASM", "contrast", "dissimilarity", "homogeneity", "correlation"]
    expected = np.stack([feature.graycoprops(matrices, name) for name in names], axis=2)
    assert describe("glcm", NOISE) == pytest.approx(expected.ravel(), rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(("points", "radius"), [(8, 1), (16, 2), (24, 3)])
def test_lbp_equals_scikit_images_away_from_the_border(points, radius):
    inside = np.pad(np.ones((40, 56), np.uint8), 4)
    codes = feature.local_binary_pattern(grey(NOISE), points, radius, "uniform")[inside > 0].astype(int)
    assert describe(f"lbp:points={points},radius={radius}", NOISE, inside) == pytest.approx(
        np.bincount(codes) / len(codes), abs=0.002
    )


@pytest.mark.parametrize("response", ["clipped", "magnitude"])
def test_gabor_equals_a_direct_convolution_with_the_formula(response):
    y, x = np.mgrid[-9:10, -9:10]
    expected = []
    for angle in np.arange(8) * np.pi / 8:
        along, across = x * np.cos(angle) + y * np.sin(angle), -x * np.sin(angle) + y * np.cos(angle)
        kernel = np.exp(-(along**2 + 0.25 * across**2) / 18) * np.cos(2 * np.pi * along / 5)
        filtered = ndimage.convolve(grey(NOISE).astype(float), kernel, mode="mirror")
        filtered = filtered.clip(0, 255) if response == "clipped" else np.abs(filtered)
        expected += [filtered.mean() / 255, filtered.std() / 255]
    assert describe(f"gabor:response={response}", NOISE) == pytest.approx(expected, rel=1e-3)


def test_sobel_and_robinson_equal_scipys_filters():
    def shares(response):
        return np.bincount(response.clip(0, 255).ravel() // 2, minlength=128) / response.size

    image = grey(NOISE).astype(int)
    horizontal, upward = ndimage.sobel(image, 1, mode="mirror"), -ndimage.sobel(image, 0, mode="mirror")
    assert describe("sobel", NOISE).reshape(2, -1) * 2 == pytest.approx(
        np.stack([shares(horizontal), shares(upward)])
    )
    diagonal = ndimage.correlate(image, [[0, 1, 2], [-1, 0, 1], [-2, -1, 0]], mode="mirror")
    assert describe("robinson", NOISE).reshape(8, -1)[[1, 5]] * 8 == pytest.approx(
        np.stack([shares(diagonal), shares(-diagonal)])
    )


def test_hog_puts_a_vertical_edge_in_the_first_bin():
    edge = np.zeros((16, 16, 3), np.uint8)
    edge[:, 8:] = 255
    assert describe("hog:size=16", edge).reshape(4, 8) == pytest.approx(
        np.array([[0.5] + [0] * 7] * 4), abs=1e-4
    )


def test_sift_counts_the_matches_that_opencvs_matcher_does(posters):
    import cv2

    first, second = (describe("sift", read_picture(posters[number]).pixels) for number in (10, 11))
    found = [
        vector.reshape(-1, 128)[vector.reshape(-1, 128).any(axis=1)].astype(np.float32)
        for vector in (first, second)
    ]
    matches = sum(
        best.distance < 0.75 * next_best.distance for best, next_best in cv2.BFMatcher().knnMatch(*found, k=2)
    )
    assert matches > 50
    assert DISTANCES["sift-matches"](second[None], first)[0] == pytest.approx(1 - matches / 300, abs=0.005)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("lbp:point=8", "it has points, radius"), ("lbp:points=-1", "positive whole number"), ("ccv:space=xyz", "hsv, rgb"),
     ("colour-histogram:bins=999", "at most 32"), ("sift:distance=l1", "sift-matches"), ("timm/nothing", "no model")],
)  # fmt: skip
def test_a_wrong_parameter_is_named(text, cause):
    with pytest.raises(DescriptorError, match=cause):
        prepare_descriptor(parse_spec(text))


def test_a_blend_survives_a_url():
    assert (
        parse_blend("lbp:points=8@1+ccv@2")
        == parse_blend("lbp:points=8@1 ccv@2")
        == [("lbp:points=8", 0.5), ("ccv", 1)]
    )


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
