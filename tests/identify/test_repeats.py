from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks import printings, scenes
from benchmarks.variants import on_wall
from litfass.demo import draw_poster
from litfass.identify import Impression, find_repeat, impression_of

VECTOR = np.ones(4, np.float32)
SCENES = {
    "table": lambda poster, random: printings.on_table(poster, design(3), random),
    "chart": lambda poster, random: printings.rescanned(scenes.with_chart(poster), random),
    "logo": lambda poster, random: on_wall(scenes.with_logo(poster), random),
    "frame": lambda poster, random: on_wall(printings.framed(poster, design(3)), random),
}


@cache
def design(number):
    return np.asarray(draw_poster(number).image)


@pytest.mark.parametrize("scene", SCENES)
def test_the_poster_makes_a_repeat_and_not_what_surrounds_it(scene):
    random = np.random.default_rng(0)
    first, second, third = (SCENES[scene](design(number), random) for number in (5, 2, 2))
    earlier = [impression_of(first, VECTOR), impression_of(second, VECTOR)]
    turned = impression_of(np.rot90(third), VECTOR)
    assert find_repeat(turned, earlier[:1]) is None
    assert find_repeat(turned, earlier) == 1


def test_an_impression_survives_as_bytes_and_may_have_any_vector():
    content = impression_of(design(2), np.arange(100_000, dtype=np.float32)).to_bytes()
    assert len(content) < 100_000
    assert Impression.from_bytes(content).to_bytes() == content
    new = impression_of(design(2), np.zeros(7, np.float32))
    assert find_repeat(new, [Impression.from_bytes(content)]) == 0
    for damaged in (b"", content[:-1], b"\xff" + content[1:]):
        with pytest.raises(ValueError, match="impression"):
            Impression.from_bytes(damaged)


def test_the_busiest_picture_has_a_small_impression():
    noise = np.random.default_rng(0).integers(0, 2, (400, 400, 1), np.uint8).repeat(3, axis=2) * 255
    assert len(impression_of(noise, np.ones(5000, np.float32)).to_bytes()) < 100_000


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900, 3), (300, 200, 3)])
def test_a_blank_photo_repeats_only_itself(shape):
    blank = impression_of(np.full(shape, 128, np.uint8), VECTOR)
    assert find_repeat(blank, []) is None
    assert find_repeat(blank, [replace(blank, vector=-blank.vector - 1)]) is None
    assert find_repeat(blank, [blank]) == 0
    assert find_repeat(impression_of(design(2), VECTOR), [blank]) is None
