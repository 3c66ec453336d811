"""The form, the address, the history and the results on screen are always one search."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.pages import RESULTS, choose, searched, shown

pytestmark = pytest.mark.browser
GONE = "The picture of this search is gone"


@pytest.fixture
def uploaded(visit, posters):
    page = visit()
    page.get_by_label("Show").select_option("12")
    with searched(page):
        choose(page, posters[1])
    return page


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    return [
        row["id"] for row in csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    ]


def test_reload_shows_an_uploads_results_and_sends_no_post(uploaded):
    before = shown(uploaded)
    methods = []
    uploaded.on("request", lambda request: methods.append(request.method))
    uploaded.reload(wait_until="networkidle")
    assert shown(uploaded) == before
    assert set(methods) == {"GET"}
    with searched(uploaded):
        uploaded.get_by_role("button", name="Show more").click()
    assert shown(uploaded)[:12] == before


@pytest.mark.parametrize("has_upload", [True, False])
def test_all_that_was_shown_is_reloaded_downloaded_and_put_on_the_map(visit, uploaded, has_upload):
    page = uploaded if has_upload else visit("search?colour=21507f&top=12")
    with searched(page):
        page.get_by_role("button", name="Show more").click()
    everything = shown(page)
    assert len(everything) == 24
    page.reload()
    expect(page.locator(RESULTS)).to_have_count(24)
    assert shown(page) == downloaded(page) == everything
    assert page.get_by_role("link", name="Show on the map").get_attribute("href").split("=")[1].replace(
        "%2C", ","
    ) == ",".join(everything)


def test_what_is_typed_but_not_searched_changes_neither_more_nor_the_download(uploaded):
    before = shown(uploaded)
    uploaded.get_by_label("Search words").fill("rings")
    assert downloaded(uploaded) == before
    with searched(uploaded):
        uploaded.get_by_role("button", name="Show more").click()
    assert shown(uploaded)[:12] == before
    assert "rings" not in uploaded.url


def test_back_during_a_slow_show_more_gives_the_earlier_search(visit):
    page = visit("search?top=6")
    earlier = shown(page)
    with searched(page):
        page.get_by_role("button", name="More like this").first.click()
    held = []
    page.route(lambda url: "item=" in url, lambda route: held.append(route))
    page.get_by_role("button", name="Show more").click()
    with searched(page):
        page.go_back()
    held[0].continue_()
    page.wait_for_timeout(300)
    assert shown(page) == earlier


def test_the_language_link_keeps_the_search_and_back_keeps_the_language(uploaded):
    with searched(uploaded):
        uploaded.get_by_role("button", name="rings").first.click()
    before = shown(uploaded)
    assert uploaded.title().startswith("Your picture, rings")
    with searched(uploaded):
        uploaded.get_by_role("link", name="Deutsch").click()
    for _ in range(2):
        assert shown(uploaded) == before
        assert uploaded.title().startswith("Ihr Bild, rings")
        expect(uploaded.locator("html")).to_have_attribute("lang", "de")
        expect(uploaded.get_by_role("link", name="Stöbern")).to_be_visible()
        expect(uploaded.locator(".score").first).to_contain_text("0,")
        with searched(uploaded):
            uploaded.go_back()


def test_without_javascript_the_language_button_keeps_the_upload(visit, posters):
    page = visit(java_script_enabled=False)
    choose(page, posters[1])
    page.locator("form.upload").get_by_role("button", name="Search").click()
    before = shown(page)
    page.get_by_role("button", name="Deutsch").click()
    expect(page.locator(".chip")).to_have_text("Ihr Bild")
    assert shown(page) == downloaded(page) == before


def test_an_upload_is_gone_after_half_an_hour_also_by_way_of_back(visit, posters):
    page = visit()
    page.clock.install()
    page.reload()
    with searched(page):
        choose(page, posters[1])
    page.locator(f"{RESULTS} > a").first.click()
    page.wait_for_url("**/items/*")
    page.clock.fast_forward("29:00")
    page.go_back()
    expect(page.locator(".match").first).to_be_visible()
    page.go_forward()
    page.clock.fast_forward("02:00")
    page.go_back()
    expect(page.get_by_role("heading", name=GONE)).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0
    assert "data:image" not in page.content() + str(page.evaluate("history.state"))


def test_an_upload_is_forgotten_on_request_and_unknown_to_another_tab(uploaded):
    other = uploaded.context.new_page()
    other.goto(uploaded.url + "&colour=21507f")
    other.get_by_role("link", name="Search without it").click()
    expect(other.locator(".chip")).to_have_text("Blue 100%")

    expect(uploaded.locator("footer")).to_contain_text("stays in this tab for half an hour")
    uploaded.get_by_role("button", name="Forget my pictures now").click()
    expect(uploaded.get_by_role("heading", name=GONE)).to_be_visible()
    assert uploaded.evaluate("sessionStorage.length") == 0


def test_a_refused_file_is_named_and_blocks_nothing_afterwards(uploaded, posters, tmp_path):
    before = shown(uploaded)
    with (tmp_path / "huge.jpg").open("wb") as huge:
        huge.truncate(109_000_000)
    (tmp_path / "notes.jpg").write_text("no picture")
    adding = uploaded.get_by_label("Add a picture")
    for name, message in (("huge.jpg", "larger than the limit"), ("notes.jpg", "isn’t a picture")):
        adding.set_input_files(tmp_path / name)
        expect(uploaded.locator("#status")).to_contain_text(f"{name}: ")
        expect(uploaded.locator("#status")).to_contain_text(message)
    uploaded.context.set_offline(True)
    adding.set_input_files(posters[2])
    expect(uploaded.locator("#status")).to_contain_text(f"{posters[2].name}: The server can’t be reached")
    assert shown(uploaded) == before

    uploaded.context.set_offline(False)
    with searched(uploaded):
        uploaded.get_by_role("button", name="Show more").click()
    adding.set_input_files(posters[2])
    expect(uploaded.locator(".chip")).to_have_count(2)


def test_errors_are_in_german(visit, tmp_path):
    (tmp_path / "leer.jpg").touch()
    page = visit(locale="de-AT")
    choose(page, tmp_path / "leer.jpg")
    expect(page.locator("#status")).to_have_text("leer.jpg: Die Datei ist leer.")
    page.goto("search?year_from=1918&year_to=1915")
    expect(page.locator(".lead")).to_have_text("Das erste Jahr darf nicht nach dem letzten liegen.")


def test_a_shared_search_outlives_an_item_and_survives_a_101st(visit, collection):
    item = collection.sample(1)[0].id
    page = visit(f"search?item=aaaaaaaaaaaa&item={item}&region=aaaaaaaaaaaa:0,0,.5,.5")
    expect(page.locator(".verdict")).to_contain_text("1 item that this search named isn’t available")
    assert shown(page) == shown(visit(f"search?item={item}"))
    page.goto("search?" + f"item={item}&" * 101)
    expect(page.locator(".verdict")).to_contain_text("100 items at most")
    expect(page.locator(RESULTS)).to_have_count(24)


def test_the_focus_stays_on_a_filter_and_the_language_link_is_near(visit):
    page = visit("search")
    for _ in range(8):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.hreflang") == "de":
            break
    else:
        pytest.fail("the language link is far away")
    for control, key in (
        (".facet[value='folder=rings']", "Enter"),
        ("[name=fold]", "Space"),
        ("[name=new-share]", "Enter"),
    ):
        page.goto("search")
        page.locator(control).focus()
        with searched(page):
            page.keyboard.press(key)
        expect(page.locator("#filters :focus")).to_have_count(1)


@pytest.mark.parametrize("scripted", [True, False])
def test_enter_adds_a_colour_and_adding_it_again_only_changes_its_share(visit, scripted):
    page = visit("search", java_script_enabled=scripted)
    for share in ("30", "40"):
        page.get_by_label("Share in percent").fill(share)
        page.keyboard.press("Enter")
        expect(page.locator(".chip")).to_have_text([f"Red {share}%"])
    expect(page.get_by_role("button", name="Remove: Red 40%")).to_be_visible()


def test_folded_counts_agree_and_lead_to_the_copies(visit, collection):
    original, reprint = collection.duplicates()[0]
    page = visit(f"search?folder={original.path.partition('/')[0]}")
    tiles = len(shown(page))
    expect(page.locator(".heading").first).to_contain_text(f"{tiles} items")
    expect(page.locator(".heading .note").first).to_have_text("and 1 copy")
    page.get_by_role("link", name="and 1 copy").click()
    expect(page.locator("[aria-labelledby=copies]")).to_contain_text(f"{reprint.path} · {reprint.width}")


def test_on_a_phone_nothing_shifts_and_the_open_filters_leave_the_results_in_sight(visit, posters):
    page = visit(phone=True)
    with searched(page):
        choose(page, posters[1])
    page.add_init_script(
        "window.shift = 0; new PerformanceObserver((list) => list.getEntries().forEach((one) => (shift += one.value)))"
        ".observe({type: 'layout-shift', buffered: true})"
    )
    page.reload(wait_until="networkidle")
    expect(page.locator(".match").first).to_be_visible()
    assert page.evaluate("shift") < 0.02
    assert page.locator(".score").first.bounding_box()["height"] < 25

    page.goto("search?colour=21507f")
    page.get_by_text("Filters and options").click()
    page.locator(".asking").evaluate("box => box.scrollIntoView()")
    assert page.locator(RESULTS).first.bounding_box()["y"] < page.viewport_size["height"] - 100


def test_a_results_page_is_under_150_kb_without_its_pictures(visit, collection):
    page = visit(f"search?item={collection.sample(1)[0].id}")
    sizes = page.evaluate(
        "performance.getEntries().filter((one) => one.initiatorType && one.initiatorType !== 'img').map((one) => one.decodedBodySize)"
    )
    assert 50_000 < sum(sizes) < 150_000


@pytest.mark.parametrize("scripted", [True, False])
def test_enter_adds_words_to_an_upload(visit, posters, scripted):
    page = visit(java_script_enabled=scripted)
    choose(page, posters[1])
    if not scripted:
        page.locator("form.upload").get_by_role("button", name="Search").click()
    expect(page.locator(".chip")).to_have_count(1)
    page.get_by_label("Search words").fill("rings")
    page.keyboard.press("Enter")
    expect(page).to_have_title("rings, Your picture · Litfass")


def test_an_items_neighbours_refine_its_search(visit, collection):
    item = collection.sample(1)[0].id
    page = visit(f"items/{item}")
    neighbour = shown(page)[0]
    page.get_by_role("button", name="Less like this").first.click()
    page.wait_for_url(f"**/search?item={item}&unlike={neighbour}")


def test_an_answer_on_its_way_does_not_undo_forgetting(uploaded):
    uploaded.route(lambda url: "upload=" in url, lambda route: None, times=1)
    uploaded.get_by_role("button", name="Show more").click()
    with uploaded.expect_event("requestfailed"):
        uploaded.evaluate("addEventListener('beforeunload', (event) => event.preventDefault())")
        uploaded.once("dialog", lambda dialog: dialog.dismiss())  # The page stays, as during a slow reload.
        uploaded.get_by_role("button", name="Forget my pictures now").click(no_wait_after=True)
    assert uploaded.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize(
    ("change", "is_outdated"),
    [
        ("0", False),
        ("document.body.dataset.audience = 'staff'", True),
        ("document.cookie = 'lang=de'", True),
    ],
)
def test_a_page_that_the_browser_has_kept_is_loaded_again_if_outdated(visit, change, is_outdated):
    page = visit("search")
    page.route(
        "**/search", lambda route: route.fulfill(status=204)
    )  # A reload then leaves the page as it is.
    page.evaluate(f"{change}; dispatchEvent(new PageTransitionEvent('pageshow', {{persisted: true}}))")
    expect(page.locator(RESULTS)).to_have_count(0 if is_outdated else 24)


def test_with_storage_blocked_a_picture_can_still_be_searched(visit, posters):
    page = visit()
    page.add_init_script(
        "for (const name of ['sessionStorage', 'localStorage'])"
        " Object.defineProperty(window, name, {get() { throw new DOMException('', 'SecurityError'); }})"
    )
    page.reload()
    with searched(page):
        choose(page, posters[1])
    with searched(page):
        page.get_by_role("button", name="Show more").click()
    assert len(shown(page)) > 24
    page.get_by_role("button", name="Keep in my list").first.click()
    expect(page.locator("#status")).to_contain_text("not to let the site keep a list")


def test_failures_leave_the_form_and_the_history_in_step_with_the_results(visit):
    page = visit("search?top=6")
    with searched(page):
        page.locator("select[name=top]").select_option("12")
    page.context.set_offline(True)
    page.locator("select[name=top]").select_option("48")
    expect(page.locator("select[name=top]")).to_have_value("12")
    page.go_back()
    expect(page.locator(RESULTS)).to_have_count(0)
    page.context.set_offline(False)
    page.go_forward()
    expect(page.locator(RESULTS)).to_have_count(12)


def test_a_mistyped_number_stops_only_its_own_button(visit):
    page = visit("search?top=6")
    page.get_by_label("Share in percent").fill("0")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_label("Share in percent")).to_be_focused()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(RESULTS)).to_have_count(12)


def test_a_picture_that_is_chosen_again_joins_the_rest_of_its_search(visit, posters):
    page = visit("search?upload=0123456789&colour=21507f")
    choose(page, posters[1])
    expect(page.locator(".chip")).to_contain_text(["Your picture", "Blue"])
