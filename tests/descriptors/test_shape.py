import cv2
import numpy as np
import pytest
from scipy import ndimage

from litfass.images import grey, read_picture
from litfass.nearest import DISTANCES

from .describing import NOISE, describe


def test_sobel_and_robinson_equal_scipys_filters():
    def shares(response):
        return np.bincount(response.clip(0, 255).ravel() // 2, minlength=128) / response.size

    image = grey(NOISE).astype(int)
    horizontal = ndimage.sobel(image, 1, mode="mirror")
    upward = -ndimage.sobel(image, 0, mode="mirror")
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
