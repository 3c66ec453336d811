import numpy as np
import pytest
from scipy import ndimage
from skimage import feature

from litfass.images import grey

from .describing import NOISE, describe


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
        along = x * np.cos(angle) + y * np.sin(angle)
        across = -x * np.sin(angle) + y * np.cos(angle)
        kernel = np.exp(-(along**2 + 0.25 * across**2) / 18) * np.cos(2 * np.pi * along / 5)
        filtered = ndimage.convolve(grey(NOISE).astype(float), kernel, mode="mirror")
        filtered = filtered.clip(0, 255) if response == "clipped" else np.abs(filtered)
        expected += [filtered.mean() / 255, filtered.std() / 255]
    assert describe(f"gabor:response={response}", NOISE) == pytest.approx(expected, rel=1e-3)
