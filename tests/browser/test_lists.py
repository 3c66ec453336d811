"""The visitor's list, and the list of duplicates."""

import pytest
from PIL import Image
from playwright.sync_api import expect

import litfass
from benchmarks.harness import serving_litfass
from browser.pages import RESULTS
from helpers import WITH_KEYPOINTS
from library import Library

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def library(posters, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("lists"))
    library.scan(*(f"single/{number}.png" for number in range(5)))
    library.scan(*(f"box{number}/100-{number}.png" for number in range(55)), art=1)
    library.index(**WITH_KEYPOINTS, identify=True, group="none")
    litfass.find_duplicates(library.store)
    return library


@pytest.fixture(scope="module")
def address(library):
    with serving_litfass(library.store) as server:
        yield f"http://127.0.0.1:{server.port}/"


@pytest.fixture
def kept(visit):
    page = visit("search?folder=single")
    for number in range(3):
        page.locator("[data-keep]").nth(number).click()
    page.get_by_role("link", name="My list (3)").click()
    expect(page.locator(".tile")).to_have_count(3)
    return page


def test_a_double_click_removes_one_item_which_can_be_brought_back(kept):
    kept.get_by_role("button", name="Keep in my list").first.dblclick()
    expect(kept.locator("#list-count")).to_have_text("(2)")
    assert kept.get_by_role("link", name="More like these").get_attribute("href").count("item=") == 2
    kept.get_by_role("button", name="Undo").click()
    expect(kept.locator("#list-count")).to_have_text("(3)")


def test_a_list_that_cannot_be_fetched_says_so_and_is_tried_again(kept):
    kept.route(
        "**/list",
        lambda route: route.fulfill(status=503) if route.request.method == "POST" else route.continue_(),
    )
    kept.reload()
    expect(kept.get_by_role("alert")).to_contain_text("Your list is safe")
    expect(kept.get_by_text("empty")).to_be_hidden()
    kept.unroute("**/list")
    kept.get_by_role("button", name="Try again").click()
    expect(kept.locator(".tile")).to_have_count(3)


def test_a_withheld_item_leaves_a_note_and_the_count_until_it_returns(kept, library):
    item_id = kept.locator(".tile").first.get_attribute("data-id")
    litfass.withhold(item_id, store=library.store)
    kept.reload()
    expect(kept.get_by_text("1 item of your list isn’t available")).to_be_visible()
    expect(kept.locator("#list-count")).to_have_text("(2)")
    litfass.release(item_id, store=library.store)
    kept.reload()
    expect(kept.locator("#list-count")).to_have_text("(3)")


def test_the_list_follows_a_second_tab(kept, address):
    other = kept.context.new_page()
    other.goto(f"{address}search?folder=single")
    other.locator("[data-keep]").nth(4).click()
    expect(kept.locator(".tile")).to_have_count(4)


def test_duplicates_are_told_apart_shown_whole_and_never_said_to_be_none(visit):
    page = visit("duplicates?page=9")
    expect(page.locator(".tile")).to_have_count(48)
    expect(page.locator(".tile").first).to_contain_text("box0/100-0.png")
    page.get_by_role("link", name="Show all of them").click()
    expect(page.locator(".tile")).to_have_count(55)


def test_a_replaced_file_shows_its_new_picture(visit, library, posters):
    page = visit("search?q=single+4")
    picture = page.locator(f"{RESULTS} img").first
    expect(picture).to_have_js_property("naturalHeight", 64)
    Image.open(posters[0]).save(library.scans / "single/4.png")
    library.nightly()
    page.reload()
    expect(picture).to_have_js_property("naturalHeight", 400)
