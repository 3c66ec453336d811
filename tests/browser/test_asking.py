import csv
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import litfass
from benchmarks.harness import serving_litfass
from browser.pages import RESULTS, shown


def test_words_colours_and_feedback_refine_in_place_as_a_shareable_url(visit, collection):
    page = visit()
    page.get_by_label("Search words").fill("rings")
    page.keyboard.press("Enter")
    expect(page.locator(".why")).to_have_count(5)
    page.evaluate("window.stayed = true")
    page.get_by_label("Search words").fill("")
    page.locator("[name=new-colour]").fill("#21507f")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".chip")).to_have_count(1)
    by_colour = shown(page)
    assert by_colour == [result.id for result in collection.search(colour="21507f:50", fold=True).results]
    page.get_by_role("button", name="More like this").first.click()
    expect(page.locator(".chip")).to_have_count(2)
    page.get_by_role("button", name="Less like this").nth(3).click()
    expect(page.locator(".chip")).to_have_count(3)
    assert page.evaluate("window.stayed")
    assert shown(visit(page.url)) == shown(page) != by_colour

    page.locator(".chip button").first.click()
    expect(page.locator(".chip")).to_have_count(2)
    for chips in (3, 2, 1):
        page.go_back()
        expect(page.locator(".chip")).to_have_count(chips)
    assert shown(page) == by_colour


def test_a_description_finds_what_is_pictured(visit, described_store):
    with serving_litfass(described_store) as server:
        page = visit(site=f"http://127.0.0.1:{server.port}/", locale="de-AT")
        page.get_by_label("Suchwörter").fill("Segelboote")
        page.keyboard.press("Enter")
        expect(page.locator("#results h2")).to_have_text("Objekte, die das zeigen könnten", timeout=30_000)
        expect(page.locator("#results .label").first).to_have_text("1")


def test_several_uploads_can_be_added_and_removed(visit, posters):
    page = visit()
    page.locator("input[type=file]").first.set_input_files(posters[:2])
    expect(page.locator(".match h3")).to_contain_text(["generated-001", "generated-002"])
    page.get_by_label("Add a picture").set_input_files(posters[2])
    expect(page.locator(".chip")).to_have_count(3)
    for left in (2, 1):
        page.locator(".chip button").first.click()
        expect(page.locator(".chip")).to_have_count(left)
    expect(page.locator(f"{RESULTS} .label").first).to_have_text("generated-003")
    page.get_by_label("Start again with another picture").set_input_files(posters[5])
    expect(page.locator(f"{RESULTS} .label").first).to_have_text("generated-006")


def test_objects_are_outlined_and_picked_by_a_click(visit, photo_of_a_person):
    page = visit()
    page.locator("input[type=file]").first.set_input_files(photo_of_a_person)
    page.get_by_role("button", name="Find objects").click()
    expect(page.get_by_label("person").first).to_be_visible(timeout=180_000)
    outlines = page.locator(".object").count()
    page.locator(".object").last.dispatch_event("click")
    expect(page.locator(".chip").last).to_contain_text("1 region")
    expect(page.locator(".object.chosen")).to_have_count(1)
    expect(page.locator(".object")).to_have_count(outlines)


def test_the_visitors_list_is_kept_and_exported(visit):
    page = visit("search")
    kept = shown(page)[:2]
    for number in range(2):
        page.locator("[data-keep]").nth(number).click()
    page.get_by_role("link", name="My list (2)").click()
    expect(page.locator(".tile")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    assert [
        row["id"] for row in csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    ] == kept


def test_the_historic_posters_can_be_browsed_by_their_catalogue(visit, reference, store):
    folder = reference("posters/historic")
    assert (
        litfass.index(folder, store=store, metadata=folder / "metadata.csv", identify=False).described == 230
    )
    with serving_litfass(store) as server:
        page = visit(site=f"http://127.0.0.1:{server.port}/")
        page.get_by_role("link", name="Browse").click()
        expect(page.get_by_role("heading", name="230 items")).to_be_visible()
        page.locator(".histogram button").last.click()
        expect(page.get_by_role("heading", name="80 items")).to_be_visible()
        page.get_by_label("Search words").fill("maedchen")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="A. WOHLFELD").click()
        expect(page.locator(".chip")).to_have_count(2)
        page.get_by_role("link", name="Frauen und Mädchen!").click()
        expect(page.locator(".item dl")).to_contain_text("1914-1919")


@pytest.mark.parametrize(("scheme", "phone"), [("light", False), ("dark", True)])
def test_no_page_has_a_serious_accessibility_finding_or_overflows(visit, collection, posters, scheme, phone):
    item, page = collection.sample(1)[0].id, visit(color_scheme=scheme, phone=phone, bypass_csp=True)

    def check():
        violations = Axe().run(page).response["violations"]
        assert [
            (page.url, one["id"], one["nodes"][0]["html"])
            for one in violations
            if one["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    page.locator("input[type=file]").first.set_input_files(posters[10])
    expect(page.locator(".match").first).to_be_visible()
    check()
    for path in (
        "./",
        f"items/{item}",
        f"search?item={item}&colour=ff0000&ask=rings&lang=de",
        "duplicates",
        "map",
        f"list?id={item}",
        "nothing",
    ):
        page.goto(path, wait_until="networkidle")
        check()
