"""Looking closely at an item, and choosing a region or an object."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.harness import serving_litfass
from browser.pages import touch
from helpers import WITH_KEYPOINTS
from library import Library

pytestmark = pytest.mark.browser
VIEWPORT = "OpenSeadragon.getViewer(document.querySelector('.tiles')).viewport"


@pytest.fixture(scope="module")
def library(posters, tmp_path_factory):
    """An object of two large scans."""
    library = Library(tmp_path_factory.mktemp("viewer"))
    for name, poster in zip(("P-1_r", "P-1_v", "P-2"), posters, strict=False):
        Image.open(poster).resize((2010, 2844)).save(library.scans / f"{name}.jpg")
    library.index(**WITH_KEYPOINTS)
    return library


@pytest.fixture(scope="module")
def address(library):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LITFASS_PUBLIC_PIXELS", "3000")
        with serving_litfass(library.store) as server:
            patch.undo()
            yield f"http://127.0.0.1:{server.port}/"


@pytest.fixture
def opened(visit, library):
    def open_viewer(**options):
        page = visit(f"items/{library.id_of('P-1_r.jpg')}", reduced_motion="reduce", **options)
        page.locator(".viewer.open").wait_for()
        return page

    return open_viewer


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def chosen_region(page):
    expect(page.locator(".chip").last).to_contain_text("1 region")
    return [
        float(share) for share in page.locator("[name=region]").input_value().partition(":")[2].split(",")
    ]


@pytest.mark.parametrize("device", ["wheel", "pinch", "keyboard", "button"])
def test_zooming_in_fetches_finer_tiles(opened, device):
    page = opened(phone=device == "pinch")
    whole = page.evaluate(f"{VIEWPORT}.getZoom()")
    x, y = centre_of(page.locator(".stage"))
    with page.expect_response(
        lambda response: "/iiif/" in response.url and "/full/" not in response.url and response.ok
    ):
        if device == "pinch":
            touch(page, *([(x - gap, y), (x + gap, y)] for gap in (10, 30, 60, 120)))
        page.mouse.move(x, y)
        for _ in range(0 if device == "pinch" else 8):
            if device == "wheel":
                page.mouse.wheel(0, -100)
                page.wait_for_timeout(60)
            elif device == "keyboard":
                page.locator(".openseadragon-canvas").press("+")
            else:
                page.get_by_role("button", name="Zoom in").click()
    assert page.evaluate(f"{VIEWPORT}.getZoom()") > 1.8 * whole
    page.get_by_role("button", name="Show the whole picture").click()
    assert page.evaluate(f"{VIEWPORT}.getZoom()") == pytest.approx(whole)


def test_the_viewer_pages_through_the_object_without_leaving_full_screen(opened, library):
    page = opened()
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator(".viewer:fullscreen")).to_be_visible()
    page.locator(".openseadragon-canvas").press("PageDown")
    page.wait_for_url(f"**/items/{library.id_of('P-1_v.jpg')}")
    expect(page.locator(".viewer.open:fullscreen .tools")).to_contain_text("2 / 2")
    expect(page.locator(".item dl")).to_contain_text("P-1_v.jpg")


def test_a_region_is_chosen_at_any_zoom(opened):
    page = opened()
    page.evaluate(f"{VIEWPORT}.fitBounds(new OpenSeadragon.Rect(0.2, 0.3, 0.2, 0.2), true) && 0")
    seen = page.evaluate(f"({{...{VIEWPORT}.getBounds()}})")
    page.get_by_role("button", name="Select a region").click()
    page.get_by_role("button", name="Search this region").click()
    tall = 2844 / 2010
    middle = [
        seen["x"] + seen["width"] / 4,
        (seen["y"] + seen["height"] / 4) / tall,
        seen["width"] / 2,
        seen["height"] / 2 / tall,
    ]
    assert chosen_region(page) == pytest.approx(middle, abs=0.005)


def test_without_tiles_or_javascript_the_preview_shows(visit, library):
    page = visit(f"items/{library.id_of('P-2.jpg')}", java_script_enabled=False)
    assert page.locator(".stage img").bounding_box()["height"] > 400


@pytest.mark.parametrize(
    ("device", "region"),
    [
        ("mouse", [0.1, 0.1, 0.5, 0.7]),
        ("keyboard", [0.275, 0.25, 0.5, 0.525]),
        ("tap", [0.25, 0.25, 0.5, 0.5]),
        ("drag", [0.45, 0.35, 0.5, 0.5]),
    ],
)
def test_a_region_is_drawn_or_the_offered_one_is_moved_and_accepted(visit, library, device, region):
    page = visit(f"search?item={library.id_of('P-2.jpg')}", phone=device in ("tap", "drag"))
    if device != "mouse":
        page.get_by_role("button", name="Select a region").click()
    page.locator(".croppable").scroll_into_view_if_needed()
    box = page.locator(".croppable").bounding_box()

    def at(x, y):
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    if device == "mouse":
        page.mouse.move(*at(0.1, 0.1))
        page.mouse.down()
        page.mouse.move(*at(0.6, 0.8), steps=3)
        page.mouse.up()
    elif device == "keyboard":
        for key in ("ArrowRight", "Shift+ArrowDown", "Enter"):
            page.keyboard.press(key)
    else:
        if device == "drag":
            touch(page, [at(0.5, 0.5)], [at(0.6, 0.55)], [at(0.7, 0.6)])
            assert page.locator(".croppable").bounding_box() == box
        page.touchscreen.tap(*at(0.6, 0.6))
    assert chosen_region(page) == pytest.approx(region, abs=0.01)
    expect(page.locator(".chip")).to_have_count(2)
