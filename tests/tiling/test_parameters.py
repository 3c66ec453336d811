import pytest

from litfass.errors import QueryError, UnsupportedError
from litfass.images import Size
from litfass.tiling.information import image_information
from litfass.tiling.parameters import MAX_AREA, parse_request

FULL = Size(300, 200)
HUGE = Size(20_000, 25_000)


def parse(path, full=FULL):
    return parse_request(full, *path.split("/"))


@pytest.mark.parametrize(
    ("path", "region", "size"),
    [
        ("full/max", (0, 0, 300, 200), (300, 200)),
        ("full/^max", (0, 0, 300, 200), (300, 200)),
        ("square/100,", (50, 0, 200, 200), (100, 100)),
        ("125,15,200,200/max", (125, 15, 175, 185), (175, 185)),
        ("pct:41.6,7.5,40,70/,70", (125, 15, 120, 140), (60, 70)),
        ("full/pct:50", (0, 0, 300, 200), (150, 100)),
        ("full/225,100", (0, 0, 300, 200), (225, 100)),
        ("full/!225,100", (0, 0, 300, 200), (150, 100)),
        ("0,199,300,1/30,", (0, 199, 300, 1), (30, 1)),
    ],
)
def test_regions_and_sizes(path, region, size):
    request = parse(f"{path}/0/default.jpg")
    assert request.region == region
    assert request.size == size


@pytest.mark.parametrize(
    "path",
    [
        *(
            f"{region}/max/0/default.jpg"
            for region in ("300,0,5,5", "0,0,0,5", "-1,0,5,5", "pct:nan,0,1,1", "1,2,3")
        ),
        *(
            f"full/{size}/0/default.jpg"
            for size in ("full", "301,", "0,", "5,0", "pct:101", "9" * 5000 + ",", "²,")
        ),
        *(f"full/max/{rotation}/default.jpg" for rotation in ("45", "-90", "450", "!")),
        *(f"full/max/0/{name}" for name in ("default", "default.tif", "sepia.jpg")),
    ],
    ids=lambda path: path[:30],
)
def test_what_is_malformed_or_out_of_bounds_is_refused(path):
    with pytest.raises(QueryError):
        parse(path)


def test_nothing_is_enlarged():
    with pytest.raises(UnsupportedError):
        parse("full/^301,/0/default.jpg")


def test_a_huge_output_is_refused():
    with pytest.raises(QueryError):
        parse("full/10000,/0/default.jpg", HUGE)


@pytest.mark.parametrize("size", ["max", "!15000,15000"])
def test_a_size_without_exact_sides_keeps_to_the_limit(size):
    width, height = parse(f"full/{size}/0/default.jpg", HUGE).size
    assert 0.99 * MAX_AREA < width * height <= MAX_AREA


def test_every_size_that_is_offered_can_be_had():
    for size in image_information("", HUGE)["sizes"]:
        parse(f"full/{size['width']},{size['height']}/0/default.jpg", HUGE)
