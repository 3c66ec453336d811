import pytest
from playwright.sync_api import expect

from benchmarks.harness import serving_litfass
from browser.pages import RESULTS, choose


def test_a_match_can_be_overlaid_and_leads_the_similar_posters(visit, posters):
    page = visit()
    choose(page, posters[1])
    expect(page.locator(RESULTS)).to_have_count(24)
    expect(page.locator("#similar")).to_have_text("Items like “generated-002”")
    expect(page.get_by_role("heading", name="The collection holds this item")).to_be_visible()
    overlay = page.locator(".warped").first
    expect(overlay).to_have_css("opacity", "0")
    page.get_by_label("Overlay your picture").first.check()
    page.get_by_label("Opacity").first.fill("80")
    expect(overlay).to_have_css("opacity", "0.8")


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_a_picture_can_be_dropped_or_pasted(visit, posters, event):
    page = visit("duplicates")
    page.evaluate(
        """([bytes, event]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "poster.jpg"));
            document.dispatchEvent(event === "drop"
                ? new DragEvent(event, {dataTransfer: data}) : new ClipboardEvent(event, {clipboardData: data}));
        }""",
        [list(posters[2].read_bytes()), event],
    )
    expect(page.locator(".match").first.locator("h3")).to_have_text("generated-003")


def test_more_results_load_in_place_and_survive_back(visit, posters):
    page = visit()
    page.get_by_label("Show").select_option("12")
    choose(page, posters[0])
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(RESULTS)).to_have_count(24)
    assert len(set(page.locator(RESULTS).evaluate_all("tiles => tiles.map(tile => tile.dataset.id)"))) == 24
    page.locator(RESULTS).nth(15).locator("> a").click()
    expect(page.locator(".plate img")).to_be_visible()
    page.go_back()
    expect(page.locator(RESULTS)).to_have_count(24)
    page.get_by_label("Show", exact=False).first.select_option("6")
    expect(page.locator(RESULTS)).to_have_count(6)


def test_upload_and_more_work_without_javascript(visit, posters):
    page = visit(java_script_enabled=False)
    choose(page, posters[0])
    page.locator("form.upload").get_by_role("button", name="Search").click()
    expect(page.get_by_role("heading", name="The collection holds this item")).to_be_visible()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(RESULTS)).to_have_count(37)  # Three reprints are folded.


@pytest.mark.parametrize("scripted", [True, False])
def test_an_upload_over_the_limit_is_explained(visit, demo_store, tmp_path, monkeypatch, scripted):
    monkeypatch.setenv("LITFASS_MAX_UPLOAD_MB", "1")
    (tmp_path / "huge.jpg").write_bytes(bytes(30_000_000))
    with serving_litfass(demo_store) as server:
        page = visit(site=f"http://127.0.0.1:{server.port}/", java_script_enabled=scripted)
        choose(page, tmp_path / "huge.jpg")
        if not scripted:
            page.locator("form.upload").get_by_role("button", name="Search").click()
        expect(page.locator("body")).to_contain_text("larger than the limit of 1 MB")


def test_the_keyboard_reaches_a_poster_and_more_like_it(visit):
    page = visit()
    for target in (".tile > a", ".item .primary"):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", target):
                break
        with page.expect_navigation():
            page.keyboard.press("Enter")
    expect(page.locator(RESULTS)).to_have_count(24)


def test_a_phone_offers_its_camera_and_shows_posters_uncropped(visit):
    page = visit(phone=True)
    expect(page.get_by_text("Take a photo")).to_be_visible()
    image = page.locator(".tile img").first
    image.scroll_into_view_if_needed()
    box = image.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(670 / 948, abs=0.01)
