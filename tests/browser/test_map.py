import re
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.harness import serving_litfass
from clusters import CLUSTERS

MARKS = ".map-marks a"
ITEMS = ".map-items a"
LABELS = ".map-labels button"
BOXES = """elements => elements.map(element => ({
  ...element.getBoundingClientRect().toJSON(), id: element.href?.split("/").at(-1),
}))"""
# Whether each element's middle is painted opaquely. Dots, placeholders and dimmed pictures are translucent.
OPAQUE = """elements => elements.map(element => {
  const canvas = document.querySelector("canvas"), origin = canvas.getBoundingClientRect();
  const { x, y, width, height } = element.getBoundingClientRect();
  const centre = [x + width / 2 - origin.x, y + height / 2 - origin.y].map(value => value * devicePixelRatio);
  return canvas.getContext("2d").getImageData(...centre, 1, 1).data[3] === 255;
})"""


@pytest.fixture(scope="module")
def address(clusters):
    with serving_litfass(clusters.store) as server:
        yield f"http://127.0.0.1:{server.port}/"


@pytest.fixture(scope="module")
def folders(clusters):
    return {item.id: path.partition("/")[0] for path, item in clusters.pictures().items()}


def rested(page):
    page.wait_for_function("() => document.querySelector('.map')?.ariaBusy === 'false'")
    return page


def press(page, name):
    page.get_by_role("button", name=name).first.click(force=True)
    rested(page)


def boxes(page, selector):
    return page.locator(selector).evaluate_all(BOXES)


def are_painted(page, selector):
    painted = page.locator(selector).evaluate_all(OPAQUE)
    return bool(painted) and all(painted)


def overlapping(page):
    def overlap(one, other):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        return across > 0 and down > 0

    return [pair for pair in combinations(boxes(page, ".map li > *"), 2) if overlap(*pair)]


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def view(page):
    return page.evaluate("history.state.view")


@pytest.mark.parametrize("phone", [False, True])
def test_it_opens_with_pictures_in_every_cluster_and_names_that_cover_none(visit, folders, phone):
    page = rested(visit("map", phone=phone))
    assert {folders[box["id"]] for box in boxes(page, ITEMS)} == set(CLUSTERS)
    assert are_painted(page, ITEMS)
    names = page.get_by_role("list", name="Regions in view").get_by_role("button").all_inner_texts()
    assert {"Circus", "Klinger", "Wahl"} <= set(names)
    assert overlapping(page) == []


def test_show_on_the_map_marks_the_results(visit):
    page = visit("search?folder=circus")
    results = page.locator("#results > li").evaluate_all("tiles => tiles.map(tile => tile.dataset.id)")
    page.get_by_role("link", name="Show on the map").click()
    assert {box["id"] for box in boxes(rested(page), MARKS)} == set(results)
    assert are_painted(page, MARKS)


def test_one_marked_item_is_drawn_at_every_zoom_and_opens_itself(visit, clusters, folders):
    tiles = [clusters.collection().view().map_tile(1, x, y) for x in range(2) for y in range(2)]
    overview = {picture["id"] for tile in tiles for picture in tile["pictures"]}
    item_id = min(folders.keys() - overview)
    page = rested(visit(f"map?highlight={item_id},unknown", reduced_motion="reduce"))
    expect(page.get_by_text("1 of the chosen items isn’t on the map.")).to_be_visible()
    for name in ("Show the whole map", "1 marked item", "Zoom in"):
        press(page, name)
        assert are_painted(page, MARKS)
    page.mouse.click(*centre(*boxes(page, MARKS)))
    expect(page).to_have_url(re.compile(f"/items/{item_id}$"))


def test_two_hundred_marked_items_are_all_drawn_apart_even_on_a_phone(visit, folders):
    page = rested(visit(f"map?highlight={','.join(folders)}", phone=True))
    assert [box["id"] for box in boxes(page, MARKS)] == list(folders)[:200]
    assert are_painted(page, MARKS)
    assert overlapping(page) == []


def test_zooming_in_never_ends_on_a_blank_panel_and_can_be_reset(visit):
    page = rested(visit("map", reduced_motion="reduce"))
    first = view(page)
    for _ in range(7):
        press(page, "Zoom in")
        assert any(page.locator(ITEMS).evaluate_all(OPAQUE))
    assert view(page)["scale"] >= 8 * first["scale"]
    press(page, "Show the whole map")
    assert view(page) == first


def test_an_empty_view_offers_the_way_back(visit):
    page = rested(visit("map", reduced_motion="reduce"))
    page.evaluate("history.replaceState({view: {x: 0, y: 0, scale: 200000}}, '')")
    page.reload()
    expect(page.get_by_text("There are no items here.")).to_be_visible()
    page.locator("#map-empty button").click()
    assert are_painted(rested(page), ITEMS)
    expect(page.locator("#map-empty")).to_be_hidden()


def test_a_lost_network_is_reported_and_leaves_no_holes(visit):
    page = rested(visit("map", reduced_motion="reduce"))
    page.context.set_offline(True)
    page.locator(LABELS).first.click()
    expect(page.get_by_text("Parts of the map couldn’t be loaded.")).to_be_visible()
    assert page.locator(ITEMS).count()
    page.context.set_offline(False)
    rested(page)
    expect(page.locator("#map-failed")).to_be_hidden()
    press(page, "Show the whole map")
    assert are_painted(page, ITEMS)


@pytest.mark.parametrize("by_button", [False, True])
def test_thumbnails_that_failed_are_fetched_again(visit, by_button):
    page = visit("healthz")
    page.route("**/thumbnail.jpg", lambda route: route.fulfill(status=503))
    if by_button:
        # Without the long timers, only the button can bring the pictures back.
        page.add_init_script("const own = setTimeout; setTimeout = (f, ms) => (ms < 1000 ? own(f, ms) : 0)")
    page.goto("map")
    expect(page.locator("#map-failed")).to_be_visible()
    page.unroute_all(behavior="wait")
    if by_button:
        page.get_by_role("button", name="Load them again").click()
    assert are_painted(rested(page), ITEMS)


def test_ctrl_click_opens_a_tab(visit):
    page = rested(visit("map"))
    box = boxes(page, ITEMS)[0]
    with page.context.expect_page() as opened:
        page.locator(ITEMS).first.click(modifiers=["ControlOrMeta"])
    expect(opened.value).to_have_url(re.compile(f"/items/{box['id']}$"))
    assert page.url.endswith("/map")


def test_dragging_a_picture_pans_the_wheel_zooms_and_back_returns_to_the_view(visit):
    page = rested(visit("map"))
    first = view(page)
    x, y = centre(boxes(page, ITEMS)[0])
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y, steps=2)
    page.mouse.up()
    assert view(rested(page))["x"] == pytest.approx(first["x"] - 40 / first["scale"])
    page.mouse.wheel(0, -400)
    page.wait_for_function("scale => history.state.view.scale > 2 * scale", arg=first["scale"])
    left = view(rested(page))
    page.locator(ITEMS).first.press("Enter")
    page.wait_for_url("**/items/*")
    page.go_back()
    assert view(rested(page)) == left


def test_a_pinch_zooms_and_a_tap_opens(visit, folders):
    page = rested(visit(f"map?highlight={min(folders)}", phone=True))
    first = view(page)
    x, y = centre(*boxes(page, MARKS))
    session = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 20), ("touchMove", 30), ("touchMove", 45), ("touchEnd", 0)):
        fingers = [{"x": x - reach, "y": y}, {"x": x + reach, "y": y}] if reach else []
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function("scale => history.state.view.scale > 1.5 * scale", arg=first["scale"])
    rested(page).locator(MARKS).tap()
    expect(page).to_have_url(re.compile(f"/items/{min(folders)}$"))


def test_the_keyboard_moves_zooms_and_resets(visit):
    page = rested(visit("map", reduced_motion="reduce"))
    first = view(page)
    page.locator("canvas").press("ArrowRight")
    assert view(rested(page))["x"] > first["x"]
    page.keyboard.press("+")
    assert view(rested(page))["scale"] == 2 * first["scale"]
    page.keyboard.press("Home")
    assert view(rested(page)) == first


@pytest.mark.parametrize(("scheme", "phone"), [("light", False), ("dark", True)])
def test_it_has_no_serious_accessibility_fault(visit, folders, scheme, phone):
    page = visit(f"map?lang=de&highlight={min(folders)},unknown", color_scheme=scheme, phone=phone)
    press(rested(page), "Ganze Karte zeigen")
    assert page.locator(LABELS).count()
    violations = Axe().run(page).response["violations"]
    assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
