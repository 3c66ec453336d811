"""Each of the staff's daily tasks, in a real browser against a real server."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import litfass
from benchmarks.harness import serving_litfass
from desk import PASSWORD, add_users, rows_of
from helpers import WITH_KEYPOINTS
from library import Library
from litfass.demo import draw_poster
from litfass.images import encode_jpeg, read_picture
from litfass.store import queries
from litfass.store.staff.donations import Donations

pytestmark = pytest.mark.browser
TABLE = """Signatur;Titel;Künstler;Jahr;gesperrt
P-0;Ball;Binder;1912;
P-1;Messe;Binder;1913;
P-2;Hetze;Klinger;1938;ja
P-3;Zirkus;Moser;1925;
P-4;Tanz;Moser;1926;
P-5;Kino;Löffler;1927;
P-9;Verschollen;;;
"""


@pytest.fixture(scope="module")
def library(posters, tmp_path_factory):
    """Each test changes other objects. The first two posters have an undescribed copy each."""
    library = Library(tmp_path_factory.mktemp("staff"))
    for number, poster in enumerate(posters[:6]):
        shutil.copy(poster, library.scans / f"P-{number}.jpg")
    for number, poster in enumerate(posters[:2]):
        (library.scans / f"copy {number}.jpg").write_bytes(encode_jpeg(read_picture(poster).pixels[12:]))
    (library.scans / "torn.jpg").write_text("no picture")
    litfass.index(library.scans, store=library.store, metadata=library.export(TABLE), **WITH_KEYPOINTS)
    litfass.find_duplicates(library.store)
    add_users(library.store)
    return library


@pytest.fixture(scope="module")
def address(library):
    with serving_litfass(library.store) as server:
        yield f"http://127.0.0.1:{server.port}/"


@pytest.fixture
def work(visit):
    """Open a page, by way of the login that it asks for."""

    def open_page(path, name="editor", **options):
        page = visit(path, **options)
        page.locator("[name=name]").fill(name)
        page.locator("[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.locator("[name=password][autocomplete=current-password]")).to_have_count(0)
        return page

    return open_page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return rows_of(download.value.path().read_text())


def test_a_takedown_in_german_on_a_phone_is_logged_and_undone(work, library):
    page = work(f"staff/items/{library.id_of('P-3.jpg')}", phone=True, locale="de-AT")
    page.get_by_label("Neue Zugangsstufe").select_option(label="Nur intern")
    page.locator("#access").get_by_label("Begründung").fill("Die Erben widersprechen")
    press(page, "Stufe ändern")
    expect(page.locator("#access")).to_contain_text("Entschieden von editor")
    assert "P-3.jpg" not in library.public()
    page.get_by_role("link", name="Protokoll").click()
    expect(page.locator(".log li").first).to_contain_text("Die Erben widersprechen")
    press(page, "Zurücknehmen")
    expect(page.locator(".notice")).to_contain_text("zurückgenommen")
    assert "P-3.jpg" in library.public()


@pytest.mark.parametrize("javascript", [True, False])
def test_a_visitors_search_has_its_levels_changed(work, library, javascript):
    page = work("staff/", java_script_enabled=javascript)
    page.goto("search?creator=Moser")
    page.get_by_role("link", name="Levels of these results").click()
    page.get_by_text("Change the level of all").click()
    page.get_by_label("New level").select_option(label="Reading room")
    page.get_by_label("Reason").fill("In copyright")
    press(page, "Change 2 objects")
    expect(page.locator(".listed .level")).to_have_text(["Reading room"] * 2)
    assert not {"P-3.jpg", "P-4.jpg"} & library.public()
    press(page, "Undo")
    expect(page.locator(".listed .level")).to_have_text(["Public"] * 2)


def test_a_record_is_corrected_and_exported_and_objects_are_joined_and_split(work, library):
    page = work(f"staff/items/{library.id_of('P-5.jpg')}")
    page.get_by_label("Title").fill("Lichtspiele")
    page.get_by_label("Lettering").fill("Heute\nim Kino")
    press(page, "Save corrections")
    expect(page.locator("h1")).to_have_text("Lichtspiele")
    page.get_by_label("Another object’s").fill("P-4")
    press(page, "Join")
    page.get_by_role("link", name="Picture 2 of 2").click()
    press(page, "Split this picture off")
    expect(page.locator(".sheets")).to_have_count(0)
    page.get_by_role("link", name="Log", exact=True).click()
    rows = downloaded(page, "Download the corrections")
    assert [row["corrected"] for row in rows if row["shelf_mark"] == "P-5"][:2] == [
        "Lichtspiele",
        "Heute\nim Kino",
    ]


def test_a_suggestion_is_accepted_from_the_list_with_one_click(work, library):
    page = work("staff/")
    page.get_by_role("link", name="Undated").click()
    row = page.locator(".listed > li", has_text="copy 0")
    expect(row.locator(".suggestion").first).to_contain_text("A verified copy says so")
    row.get_by_role("button", name="Accept: Date 1912").click()
    expect(row.locator(".suggestion").first).to_contain_text("Accepted")
    assert library.pictures()["copy 0.jpg"].metadata == {"date": "1912"}


def test_duplicates_are_reviewed_by_keyboard(work, library):
    page = work("staff/duplicates")
    expect(page.locator(".copies > li").first).to_contain_text("P-0.jpg")
    for keys, left in (("2c", 1), ("r", 0), ("u", 1)):
        page.wait_for_load_state()
        page.keyboard.type(keys)
        expect(page.get_by_role("link", name=f"To review ({left})")).to_be_visible()
    assert [group[0].path for group in library.collection().duplicates()] == ["copy 0.jpg", "P-1.jpg"]


def test_a_donation_is_checked_decided_printed_exported_and_deleted(work, library, posters, tmp_path):
    shutil.copy(posters[2], tmp_path / "a.jpg")
    draw_poster(700).image.save(tmp_path / "b.jpg")
    draw_poster(700).image.rotate(4).save(tmp_path / "c.jpg")
    (tmp_path / "Thumbs.db").write_text("clutter")
    page = work("staff/donations")
    page.get_by_label("Name of the donation").fill("Nachlass Berger")
    press(page, "Start a donation")
    page.wait_for_load_state()
    page.locator("input[type=file]").set_input_files(sorted(tmp_path.iterdir()))
    rows = page.locator("#rows > li")
    expect(rows.locator(".finding")).to_have_text(["Held", "New", "New"], timeout=30_000)
    expect(rows.first).to_contain_text("P-2 Hetze Staff only")
    expect(rows.last).to_contain_text("Repeats photo 2")

    page.context.set_offline(True)
    rows.first.get_by_label("Decline").check()
    expect(rows.first.locator("output")).to_contain_text("tried again")
    page.context.set_offline(False)
    rows.first.get_by_label("Note").fill("We have it")
    page.keyboard.press("Enter")
    expect(rows.first.locator("form:not([data-unsaved]) output")).to_have_text("Saved")
    assert Axe().run(page).response["violations"] == []
    page.emulate_media(media="print")
    assert rows.first.locator("form").inner_text().split() == ["Decline", "We", "have", "it"]
    page.emulate_media(media="screen")
    page.get_by_label("Verdict").select_option(label="New")
    expect(rows.filter(visible=True)).to_have_count(2)
    assert [row["decision"] for row in downloaded(page, "Download as CSV")] == ["decline", "", ""]
    page.get_by_text("Delete this donation").click()
    press(page, "Delete for good")
    expect(page.locator(".notice")).to_contain_text("deleted")


def test_a_server_goes_on_with_the_donation_that_a_restart_interrupted(library, posters, visit, tmp_path):
    store = shutil.copytree(library.store, tmp_path / "store")
    donations = Donations(store)
    number = donations.create("Interrupted", "editor")
    donations.add_photos(number, [("a.jpg", posters[0].read_bytes())])
    donations.take_waiting(1)
    with serving_litfass(store):
        page = visit("staff/login")
        for _ in range(300):
            if donations.has_waiting():
                page.wait_for_timeout(100)
    assert [photo.verdict for photo in donations.photos(number)] == ["held"]


def test_an_admin_adds_a_user_who_changes_their_password_and_signs_out(work):
    page = work("staff/users", "admin")
    page.locator("#new-user").get_by_label("Name").fill("Berta")
    page.locator("#new-user").get_by_label("Password").fill(PASSWORD)
    press(page, "Add user")
    expect(page.locator(".notice")).to_contain_text("Berta can now sign in")
    page = work("staff/", "berta")
    page.get_by_role("link", name="Berta").click()
    page.get_by_label("Current password").fill(PASSWORD)
    for field in page.get_by_label("New password").all():
        field.fill("another password")
    press(page, "Change password")
    expect(page.locator(".notice")).to_contain_text("has been changed")
    press(page, "Sign out")
    page.goto("search?q=hetze")
    expect(page.locator("#results > li")).to_have_count(0)


@pytest.mark.parametrize("options", [{"phone": True, "locale": "de"}, {"color_scheme": "dark"}], ids=str)
def test_each_page_is_accessible_and_fits_the_screen(work, library, options):
    page = work("staff/", "admin", **options)
    item = f"items/{library.id_of('copy 1.jpg')}"
    for path in (
        "",
        "objects?lacks=date",
        item,
        "log",
        "duplicates",
        "donations",
        "users",
        "failed-files",
        "unmatched-rows",
    ):
        page.goto(f"staff/{path}")
        assert [(path, one["id"]) for one in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], path


def test_a_crop_is_drawn_on_the_scan_and_the_vectors_follow(work, library):
    item_id = library.id_of("P-5.jpg")
    page = work(f"staff/items/{item_id}")
    box = page.locator(".scan").bounding_box()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.1 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 0.6 * box["height"])
    page.mouse.up()
    page.get_by_role("button", name="Save crop").click()
    expect(page.get_by_role("status").first).to_contain_text("The crop is saved")
    assert library.collection().item(item_id).crop == pytest.approx([0.2, 0.1, 0.5, 0.5], abs=0.01)
    for _ in range(300):
        if not queries.crops_due(library.collection().view().snapshot):
            break
        page.wait_for_timeout(100)
    else:
        pytest.fail("the vectors didn't follow")
