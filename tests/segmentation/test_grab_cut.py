import numpy as np
import pytest

from litfass.segmentation.grab_cut import grab_cut


@pytest.fixture
def disc():
    y, x = np.mgrid[:200, :200]
    return (x - 100) ** 2 + (y - 100) ** 2 < 50**2


@pytest.fixture
def pixels(disc):
    colours = np.where(disc[..., None], (200, 30, 30), (30, 90, 200))
    noise = np.random.default_rng(0).integers(0, 20, colours.shape)
    return (colours + noise).astype(np.uint8)


def test_a_box_becomes_the_object(pixels, disc):
    wrong = (grab_cut(pixels, (40, 40, 160, 160)) > 0) != disc
    assert wrong.sum() < 0.05 * disc.sum()


def test_a_box_that_leaves_no_background_is_kept_whole(pixels):
    assert grab_cut(pixels, (-5, -5, 300, 300)).all()
