from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks import scenes
from benchmarks.crops import GOOD_OVERLAP, WHOLE, loss, overlap
from benchmarks.scanner import recompressed, scan_of, setting_of
from litfass.cropping import find_sheet
from litfass.demo import draw_poster
from litfass.images import resize
from litfass.images.crop import Crop

DESIGNS = 8
BLACK, WHITE, GREY = (0, 0, 0), (255, 255, 255), (128, 128, 128)
COLOURS = [(230, 20, 20), (20, 180, 40), (30, 40, 220), (0, 200, 220), (220, 30, 200), (240, 220, 0)]


@cache
def poster(design):
    return np.asarray(draw_poster(design % DESIGNS).image)


@cache
def scan(seed):
    return scan_of(poster(seed), seed)


def seeds_with_a_target(below):
    return [seed for seed in range(below) if setting_of(seed).kind != "bed only"]


def on_ground(ground, left=50, top=50, right=50, bottom=180):
    """A square of artwork, 500 pixels wide, and its box."""
    artwork = resize(poster(0)[300:600, 100:570] // 2 + 60, 500, 500)
    pixels = cv2.copyMakeBorder(artwork, top, bottom, left, right, cv2.BORDER_CONSTANT, value=ground)
    height, width = pixels.shape[:2]
    return pixels, Crop(left / width, top / height, 500 / width, 500 / height)


def add_title(pixels, ink):
    cv2.putText(pixels, "MINIMUM 1911", (55, 650), cv2.FONT_HERSHEY_DUPLEX, 2, ink, 4)


def add_blocks(pixels, ink):
    for number, colour in enumerate(COLOURS[:5]):
        cv2.rectangle(pixels, (50 + 100 * number, 600), (135 + 100 * number, 670), colour, -1)


def add_logos(pixels, ink):
    for number, colour in enumerate(COLOURS):
        x, width, height = 50 + 85 * number, (70, 45, 60)[number % 3], (40, 65)[number % 2]
        cv2.rectangle(pixels, (x, 600), (x + width, 600 + height), colour, -1)
        cv2.putText(pixels, "AG", (x + 3, 630), cv2.FONT_HERSHEY_SIMPLEX, 0.8, ink, 2)


def add_dots(pixels, ink):
    for number, colour in enumerate(COLOURS + COLOURS[:2]):
        cv2.circle(pixels, (80 + 62 * number, 630), 26, colour, -1)


def add_chart(pixels):
    for number, colour in enumerate(COLOURS):
        cv2.rectangle(pixels, (60 + 60 * number, 540), (119 + 60 * number, 600), colour, -1)


def add_wedge(pixels):
    for number in range(12):
        cv2.rectangle(pixels, (40 + 35 * number, 540), (74 + 35 * number, 600), (22 * number,) * 3, -1)


def add_ruler(pixels):
    pixels[540:575, 40:460] = (235, 200, 50)
    pixels[540:555, 44:460:8] = BLACK


def test_scans_with_a_chart_or_ruler_are_cropped():
    scans = [scan(seed) for seed in seeds_with_a_target(40)]
    good = [overlap(find_sheet(pixels) or WHOLE, sheet) >= GOOD_OVERLAP for pixels, sheet in scans]
    assert np.mean(good) >= 0.9


@pytest.mark.parametrize("bed", [BLACK, WHITE, GREY])
@pytest.mark.parametrize("add_target", [add_chart, add_wedge, add_ruler])
def test_a_strip_with_a_target_is_cut_off_any_side(bed, add_target):
    pixels, _ = on_ground(bed, 0, 0, 0, 125)
    add_target(pixels)
    sheets = [Crop(0, 0, 1, 0.8), Crop(0, 0, 0.8, 1), Crop(0, 0.2, 1, 0.8), Crop(0.2, 0, 0.8, 1)]
    for turns, sheet in enumerate(sheets):
        assert overlap(find_sheet(np.rot90(pixels, turns)) or WHOLE, sheet) > 0.95


def test_a_studio_scan_loses_chart_and_ruler():
    sheet = Crop(110 / 800, 20 / 1000, 670 / 800, 820 / 1000)
    assert overlap(find_sheet(scenes.with_chart(poster(0))), sheet) > 0.95


def test_a_title_stays_where_the_bed_has_the_colour_of_the_ground():
    sheet, _ = on_ground(BLACK)
    add_title(sheet, WHITE)
    strip = np.zeros((620, 600, 3), np.uint8)
    add_chart(strip)
    pixels = np.vstack([sheet, strip[520:]])
    assert loss(find_sheet(pixels), Crop(50 / 600, 50 / 830, 500 / 600, 605 / 830)) < 0.01


def test_a_sheet_off_centre_on_a_bare_bed_is_cropped():
    pixels, sheet = on_ground((25, 25, 25), 30, 90, 110, 40)
    assert overlap(find_sheet(pixels), sheet) > 0.95


@pytest.mark.parametrize("design", range(DESIGNS))
def test_a_clean_poster_stays_whole(design):
    assert find_sheet(poster(design)) is None
    assert find_sheet(recompressed(poster(design), 85)) is None


@pytest.mark.parametrize("ground", [BLACK, WHITE])
@pytest.mark.parametrize("bottom", [50, 180])
def test_a_posters_own_border_stays(ground, bottom):
    assert find_sheet(on_ground(ground, bottom=bottom)[0]) is None


@pytest.mark.parametrize(("ground", "ink"), [(BLACK, WHITE), (WHITE, BLACK)])
@pytest.mark.parametrize("add_print", [add_title, add_blocks, add_logos, add_dots])
def test_print_beneath_the_artwork_is_no_chart(ground, ink, add_print):
    pixels, _ = on_ground(ground)
    add_print(pixels, ink)
    assert find_sheet(pixels) is None


@pytest.mark.parametrize("shape", [(1, 1), (1, 1024), (1024, 1), (3, 7), (96, 96), (96, 1024), (1024, 97)])
def test_blank_and_noisy_pictures_of_any_size_stay_whole(shape):
    assert find_sheet(np.zeros((*shape, 3), np.uint8)) is None
    assert find_sheet(np.full((*shape, 3), 255, np.uint8)) is None
    assert find_sheet(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) is None


def test_a_crop_is_rounded_and_survives_jpeg():
    for seed in seeds_with_a_target(12):
        found = find_sheet(scan(seed)[0]) or WHOLE
        assert all(share == round(share, 4) and 0 <= share <= 1 for share in found)
        assert overlap(found, find_sheet(recompressed(scan(seed)[0], 85)) or WHOLE) >= GOOD_OVERLAP


def test_threads_agree_and_leave_the_pixels_alone():
    pictures = [scan(seed)[0].copy() for seed in range(8)]
    for pixels in pictures:
        pixels.flags.writeable = False
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find_sheet, pictures)) == [find_sheet(pixels) for pixels in pictures]
