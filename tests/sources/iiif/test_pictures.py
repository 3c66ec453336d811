import pytest

from iiif_server import FULL, Card
from litfass.errors import ImageError

from .harvesting import UPRIGHT, corners, decoded


def size(picture):
    return picture.width, picture.height


def test_each_kind_of_service_is_asked_for_about_the_working_size(site):
    source = site.source("/top")
    pictures = [decoded(source.open(path)) for path in source.walk().files]
    assert [size(picture) for picture in pictures[:5]] == [FULL] * 5
    asked = {path.split("/")[2]: path.split("/")[4] for path in site.requested("/full/")}
    assert asked == {"0": "723,", "1": "1005,", "2": "723,", "3": "1005,1422", "4": "600,"}


@pytest.mark.parametrize("level", [0, 1])
def test_image_api_1_is_asked_for_native_quality(site, level):
    site.manifest([site.canvas("1", site.image("a", Card(400, 600, version=1, level=level)))])
    assert corners(site.picture()) == UPRIGHT


@pytest.mark.parametrize("stated", [(None, None), (300, 400), (683, 1024), (4000, 6000)])
def test_the_size_comes_from_the_service_and_not_from_the_manifest(site, stated):
    site.manifest([site.canvas("1", site.image("a", width=stated[0], height=stated[1]), width=20, height=30)])
    picture = site.picture()
    assert size(picture) == (2000, 3000)
    assert picture.pixels.shape[0] > 1000


def test_a_server_whose_manifests_are_right_is_asked_for_one_description(site):
    site.manifest([site.canvas(name, site.image(name)) for name in "abc"])
    assert site.open_all("/m") == [None] * 3
    assert len(site.requested("info.json")) == 1


def test_a_level_0_server_with_only_small_sizes_gives_its_full_image(site):
    site.manifest(
        [site.canvas("1", site.image("a", Card(800, 1000, level=0, sizes=((80, 100), (240, 300)))))]
    )
    assert site.picture().pixels.shape[:2] == (1000, 800)


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize(
    ("selector", "expected_size", "colours"),
    [
        ({"region": "400,0,400,500"}, (400, 500), ["green"] * 4),
        ({"region": "pct:0,50,100,50"}, (800, 500), ["blue", "yellow"] * 2),
        ({"region": "400,500,9000,9000"}, (400, 500), ["yellow"] * 4),
        ({"region": "square"}, (800, 800), UPRIGHT),
        ({"type": "FragmentSelector", "value": "xywh=percent:0,0,50,50"}, (400, 500), ["red"] * 4),
        ({"rotation": "90"}, (1000, 800), ["blue", "red", "yellow", "green"]),
        ({"rotation": 180}, (800, 1000), UPRIGHT[::-1]),
        ({"rotation": "!0"}, (800, 1000), ["green", "red", "yellow", "blue"]),
        ({"region": "0,0,800,500", "rotation": "270"}, (500, 800), ["green", "green", "red", "red"]),
    ],
)
def test_a_selector_crops_and_turns_the_picture(site, level, selector, expected_size, colours):
    image = site.image("a", Card(800, 1000, level=level))
    site.manifest([site.canvas("1", {"type": "SpecificResource", "source": image, "selector": selector})])
    picture = site.picture()
    assert size(picture) == expected_size
    assert corners(picture) == colours


def test_a_style_turns_the_picture(site):
    canvas = site.canvas("1", {"type": "SpecificResource", "source": site.image("a"), "styleClass": "turned"})
    canvas["items"][0]["items"][0]["stylesheet"] = {"value": ".turned { transform: rotate(-90deg); }"}
    site.manifest([canvas])
    assert corners(site.picture()) == ["green", "yellow", "red", "blue"]


@pytest.mark.parametrize(
    "ending", ["/0,0,1000,1500/max/0/default.jpg", "/full/max/0/default.jpg#xywh=0,0,1000,1500"]
)
def test_a_region_in_the_images_own_address_counts(site, ending):
    site.manifest([site.canvas("1", site.image("a", id=f"{site.base}/cards/a{ending}"))])
    picture = site.picture()
    assert size(picture) == (1000, 1500)
    assert corners(picture) == ["red"] * 4


def test_a_region_outside_the_image_is_refused(site):
    body = {"type": "SpecificResource", "source": site.image("a"), "selector": {"region": "5000,0,10,10"}}
    site.manifest([site.canvas("1", body)])
    with pytest.raises(ImageError, match="outside its image"):
        site.picture()


def test_an_inset_is_not_taken_for_the_page(site):
    canvas = site.canvas("1", site.image("page"))
    inset = {
        "motivation": "painting",
        "body": site.image("inset", Card(50, 50)),
        "target": "1#xywh=9,9,50,50",
    }
    canvas["items"][0]["items"].insert(0, inset)
    site.manifest([canvas])
    assert size(site.picture()) == (2000, 3000)


@pytest.mark.parametrize("status", [404, 500, 504, 200])
def test_the_manifests_address_is_tried_when_scaling_fails(site, status):
    site.manifest([site.canvas("1", site.image("a", Card(400, 600)))])
    site.server.faults[r"/cards/a/full/\d"] = [(status, {})] * 99
    assert corners(site.picture()) == UPRIGHT
