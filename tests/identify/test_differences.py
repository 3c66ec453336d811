from functools import cache

import numpy as np
import pytest

from benchmarks import printings, scenes
from benchmarks.variants import on_wall, placement
from litfass.demo import draw_poster
from litfass.identify import find_differences


@cache
def design(number, printing=0):
    return np.asarray(draw_poster(number, printing).image)


def differences(item, query):
    homography = placement(item, query)
    assert homography is not None
    return find_differences(item, query, homography)


@pytest.mark.parametrize("camera", [on_wall, printings.rescanned])
@pytest.mark.parametrize("number", [2, 5])
def test_only_the_changed_date_is_outlined(camera, number):
    random = np.random.default_rng(number)
    assert differences(design(number), camera(design(number), random)) == []

    outlines = differences(design(number), camera(design(number, 1), random))
    changed = np.argwhere((design(number) != design(number, 1)).any(axis=2))[:, ::-1]
    changed = changed / design(number).shape[1::-1]
    corners = np.concatenate(outlines)
    assert (corners > changed.min(axis=0) - 0.04).all()
    assert (corners < changed.max(axis=0) + 0.04).all()


@pytest.mark.parametrize("change", ["added", "overprinted"])
def test_a_line_is_found_whichever_picture_has_it(change):
    variant, _ = printings.reprinted(design(5), change, np.random.default_rng(0))
    assert differences(design(5), variant)
    assert differences(variant, design(5))


def test_folds_bends_shadows_and_charts_are_no_difference():
    random = np.random.default_rng(0)
    photo = on_wall(printings.worn(design(2), random), random)
    assert differences(design(2), photo) == []
    assert differences(scenes.with_chart(design(2)), photo) == []
    assert differences(design(2), scenes.with_chart(design(2))) == []


def test_what_the_query_does_not_show_is_no_difference():
    date_row = np.flatnonzero((design(2) != design(2, 1)).any(axis=(1, 2)))[0]
    above_date = design(2, 1)[: date_row - 2]
    scale = max(design(2).shape) / max(above_date.shape)
    assert find_differences(design(2), above_date, np.diag([scale, scale, 1])) == []


def test_pictures_with_nothing_to_compare_have_no_difference():
    blank = np.full((300, 200, 3), 200, np.uint8)
    far_away = np.array([(1, 0, 5), (0, 1, 5), (0, 0, 1)], float)
    assert find_differences(blank, blank, np.eye(3)) == []
    assert find_differences(design(2), design(2), far_away) == []
    for height, width in [(1, 1), (20, 900), (64, 64), (68, 900), (900, 68)]:
        strip = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
        assert find_differences(strip, strip, np.eye(3)) == []
