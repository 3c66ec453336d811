import numpy as np
import pytest
from scipy import ndimage
from skimage import color

from litfass.descriptors import swatches

from .describing import NOISE, describe

RED = (255, 0, 0)
BLUE = (0, 0, 255)
HALVES = np.array([[RED, RED, BLUE, BLUE]] * 4, np.uint8)


def test_the_colour_histogram_of_two_halves():
    assert describe("colour-histogram:space=rgb,bins=2", HALVES).tolist() == [0, 0.5, 0, 0, 0.5, 0, 0, 0]


def test_a_mask_leaves_the_other_half_out():
    left = np.array([[1, 1, 0, 0]] * 4, np.uint8)
    assert describe("colour-histogram:space=rgb,bins=2", HALVES, left)[4] == 1


def test_the_colour_grid_of_two_halves():
    assert describe("colour-grid:space=rgb,blocks=2", HALVES).tolist() == [1, 0, 0, 0, 0, 1] * 2


def test_the_rgb_histogram_of_two_halves():
    assert describe("rgb-histogram:bins=2", HALVES) * 3 == pytest.approx([0.5, 0.5, 1, 0, 0.5, 0.5])


def test_the_spatial_chromatic_histogram_of_two_halves():
    colours = describe("spatial-chromatic", HALVES).reshape(4, -1)
    share, x, y, spread = colours[:, colours[0] > 0]
    assert share.tolist() == [0.5, 0.5]
    assert sorted(x) == [0.25, 0.75]
    assert y.tolist() == [0.5, 0.5]
    assert spread == pytest.approx((1 / 64 + 5 / 64) ** 0.5)


def test_a_palette_shows_a_pictures_colours_with_their_shares():
    pixels = np.array([[RED, RED, RED, BLUE]] * 4, np.uint8)
    assert swatches(describe("palette", pixels)) == [("ff0000", 0.75), ("0000ff", 0.25)]


def test_the_colour_histogram_equals_numpys():
    expected, _ = np.histogramdd(NOISE.reshape(-1, 3), bins=8, range=[(0, 256)] * 3)
    assert describe("colour-histogram:space=rgb", NOISE) == pytest.approx(expected.ravel() / expected.sum())


def test_the_colour_grid_equals_scikit_images_mean_hsv():
    hsv = color.rgb2hsv(NOISE).reshape(-1, 3).mean(axis=0)
    assert describe("colour-grid:blocks=1", NOISE) == pytest.approx(hsv, abs=0.01)


def test_the_coherence_vector_equals_labelling_each_colour_alone():
    colours = (NOISE // 128) @ (4, 2, 1)
    expected = np.zeros((8, 2))
    for value in range(8):
        for size in np.bincount(ndimage.label(colours == value, np.ones((3, 3)))[0].ravel())[1:]:
            expected[value, int(size < 0.001 * colours.size)] += size / colours.size
    assert expected.min() > 0
    assert describe("ccv:bins=2,threshold=0.001", NOISE) == pytest.approx(expected.ravel())


def test_coltex_equals_a_loop_over_the_pixels():
    pixels = NOISE[:6, :7].copy()
    expected = np.zeros((3, 68, 68))
    hue, saturation, value = np.moveaxis(color.rgb2hsv(pixels), 2, 0)
    weight = saturation ** (0.1 / value**0.85)
    roles = [
        (np.rint(hue * 2 * np.pi / 4).astype(int), weight),
        (3 + np.rint(pixels.max(axis=2) / 4).astype(int), 1 - weight),
    ]
    for direction, (down, right) in enumerate([(0, 1), (1, 0), (1, 1)]):
        for y, x, first, second in np.ndindex(6 - down, 7 - right, 2, 2):
            levels, weights = roles[first]
            others, other_weights = roles[second]
            expected[direction, levels[y, x], others[y + down, x + right]] += (
                weights[y, x] + other_weights[y + down, x + right]
            )
    assert np.abs(describe("coltex", pixels) - expected.ravel() / expected.sum()).sum() < 0.02
