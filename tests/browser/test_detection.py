"""Finding objects, with a detector whose answer is known."""

import threading
import time

import numpy as np
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from browser.pages import searched, shown
from litfass.segmentation import FoundObject, background
from litfass.web import create_app
from litfass.web.context import site_of

pytestmark = pytest.mark.browser


class Detector:
    """It finds a small person within a large one, slowly."""

    calls = 0

    def __call__(self, pixels):
        self.calls += 1
        time.sleep(0.3)
        small, large, corner = np.zeros((3, *pixels.shape[:2]), np.uint8)
        small[300:500, 250:400] = large[100:800, 100:600] = corner[:40, :40] = 1
        return [
            FoundObject("person", 0.9, small),
            FoundObject("person", 0.8, large),
            FoundObject("dog", 0.8, corner),
        ]


@pytest.fixture(scope="module")
def app(demo_store):
    return create_app(store=demo_store, segmenter="detr")


@pytest.fixture(scope="module")
def address(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()


def test_objects_change_nothing_until_one_is_picked(visit, app, collection, monkeypatch):
    monkeypatch.setattr(site_of(app).collection.models, "segmenter", detector := Detector())
    item = collection.sample(1)[0].id
    page = visit(f"search?item={item}", locale="de")
    before = shown(page)
    with searched(page):
        page.get_by_role("button", name="Motive erkennen").dblclick()
    assert shown(page) == before
    assert f"item={item}" in page.url
    expect(page.locator(".objects label")).to_have_text(["Person 1", "Person 2", "Hund"])

    page.get_by_text("Person 2", exact=True).last.hover()
    expect(page.locator(".object.lit")).to_have_attribute("data-object", "1")
    small = page.locator("[data-object='0']").bounding_box()
    with searched(page):
        page.mouse.click(small["x"] + small["width"] / 2, small["y"] + small["height"] / 2)
    expect(page.get_by_label("Person 1")).to_be_checked()
    assert detector.calls == 1
    picked = shown(page)
    page.reload()
    expect(page.get_by_label("Person 1")).to_be_checked()
    assert shown(page) == picked != before


def test_a_detector_that_hangs_times_out_and_the_results_stay(visit, collection, monkeypatch):
    monkeypatch.setattr(background, "TIMEOUT_SECONDS", 0.01)
    page = visit(f"search?item={collection.sample(1)[0].id}")
    before = shown(page)
    page.get_by_role("button", name="Find objects").click()
    expect(page.locator("#status")).to_contain_text("took too long", timeout=60_000)
    assert shown(page) == before
