import numpy as np
import pytest

from litfass.nearest import DISTANCES


def distance(name, row, query):
    return DISTANCES[name](np.array([row]), np.array(query))[0]


def test_intersection_is_the_share_that_a_row_lacks():
    assert distance("intersection", [0.5, 0.5, 0], [0.2, 0.3, 0.5]) == pytest.approx(0.5)


def test_spatial_chromatic_counts_place_and_spread_alike():
    # One colour, moved across half the diagonal and spread twice as wide: (0.5 + 0.5) / 2.
    moved = [1, 0.75, 0.75, 0.2]
    assert distance("spatial-chromatic", moved, [1, 0.25, 0.25, 0.1]) == pytest.approx(0.5, abs=1e-4)


def test_the_palette_distance_is_how_far_colour_must_move():
    # A quarter of the picture must go from black to white.
    mostly_black = [0, 0, 0, 0.75, 100, 0, 0, 0.25]
    half_black = [0, 0, 0, 0.5, 100, 0, 0, 0.5]
    assert distance("palette", mostly_black, half_black) == pytest.approx(0.25)
