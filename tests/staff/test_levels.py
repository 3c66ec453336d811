import re
import shutil

import pytest

import litfass
from desk import TABLE, Desk
from helpers import WITH_KEYPOINTS
from litfass.images import encode_jpeg, read_picture
from litfass.staff import worker
from litfass.store.writer import StoreWriter

LEVELS = ["public", "thumbnail", "reading-room", "staff"]
MANY = [f"{number:02}.png" for number in range(30)]


def levels(library):
    return {name: item.level for name, item in library.pictures("staff").items()}


def put(desk, name, role="editor", **body):
    headers = {"Authorization": f"Bearer {desk.accounts.issue(role, 'token')}"}
    return desk.visitor.put(f"/api/items/{desk.library.id_of(name)}/access", headers=headers, **body)


@pytest.mark.parametrize("gesperrt", ["", "ja"])
@pytest.mark.parametrize("name", ["P-1_v.png", "P-4.png"])
def test_an_object_goes_from_any_level_to_any_other(desk, name, gesperrt):
    desk.library.index(TABLE.replace("1912;", f"1912;{gesperrt}"))
    for first in LEVELS:
        for level in (level for second in LEVELS for level in (first, second)):
            assert put(desk, name, json={"level": level}).json["level"] == level
            assert {own for path, own in levels(desk.library).items() if path[:3] == name[:3]} == {level}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("how", ["split", "rename"])
def test_a_picture_that_has_left_a_withheld_object_stays_withheld_whatever_becomes_of_that(desk, how, level):
    desk.set_level("P-1_r.png", "staff")
    if how == "split":
        desk.at("P-1_v.png", "split")
    else:
        desk.library.move("P-1_v.png", "P-9.png")
        desk.library.nightly()
    desk.at("P-1_r.png", "level", new_level=level, reason="another")
    found = levels(desk.library)
    assert (found["P-1_r.png"], found.get("P-1_v.png") or found["P-9.png"]) == (level, "staff")


def test_the_release_of_a_renamed_side_leaves_the_side_that_kept_the_shelf_mark(desk):
    library = desk.library
    desk.set_level("P-1_r.png", "staff")
    (library.store / "catalogue.sqlite").unlink()
    library.index(TABLE)
    library.move("P-1_r.png", "other.png")
    library.nightly()
    assert ["other.png"] in library.layout("staff")
    desk.set_level("other.png", "public")
    assert library.public() == {"other.png", "P-2.png", "P-3.png"}


def test_withholding_never_loosens_a_takedown(desk):
    desk.set_level("P-2.png", "staff")
    assert "release --level" in desk.library.cli("withhold", "P-2", "--level", "thumbnail").stderr
    assert "P-2.png" not in desk.library.public()


def test_a_release_that_comes_back_knows_that_its_restriction_has_ended_meanwhile(desk):
    desk.set_level("P-4.png", "public")
    desk.set_level("P-4.png", "staff")
    desk.library.index(TABLE.replace(";ja;", ";;"))
    desk.library.index(TABLE)
    desk.undo()
    assert "P-4.png" not in desk.library.public()


def test_a_double_click_needs_one_undo(desk):
    for _ in range(2):
        desk.set_level("P-2.png", "staff")
    desk.undo()
    assert "P-2.png" in desk.library.public()


def test_the_api_refuses_with_the_cause(desk):
    path = f"/api/items/{desk.library.id_of('P-2.png')}/access"
    assert desk.visitor.put(path, json={"level": "staff"}).status_code == 401
    assert put(desk, "P-2.png", "viewer", json={"level": "staff"}).status_code == 403
    assert desk.client("editor").put(path, json={"level": "staff"}).status_code == 403
    for body, cause in [
        ('{"level": "secret"}', "reading-room"),
        ("level=staff", "JSON"),
        ("{}", "level"),
        ("", "JSON"),
    ]:
        response = put(desk, "P-2.png", data=body)
        assert (response.status_code, cause in response.json["error"]["message"]) == (400, True)
    assert "P-2.png" in desk.library.public()


def test_a_takedown_holds_at_once_while_an_indexer_has_the_store(desk):
    item_id = desk.library.id_of("P-2.png")
    with StoreWriter.open(desk.library.store) as writer, writer.change() as change:
        change.derive_all()
        change.derive()
        desk.set_level("P-2.png", "staff")
        assert desk.visitor.get(f"/items/{item_id}/thumbnail.jpg").status_code == 404


def test_a_level_needs_a_reason_and_is_logged_with_who_and_why(desk):
    assert "a reason is needed" in desk.at("P-2.png", "level", new_level="staff", reason=" ").text
    desk.at("P-2.png", "level", new_level="staff", reason="<the heirs>")
    assert re.search(r"editor.*Staff only.*&lt;the heirs&gt;", desk.get("/staff/log").text, re.DOTALL)
    assert "by editor" in desk.library.cli("status", "--restricted").stdout


def test_undoing_goes_back_to_what_was_before_and_can_itself_be_undone(desk):
    desk.set_level("P-4.png", "thumbnail")
    desk.set_level("P-4.png", "public")
    seen = []
    for position in (0, 1, 0):
        desk.undo(position)
        seen.append(levels(desk.library)["P-4.png"])
    assert seen == ["thumbnail", "staff", "thumbnail"]


def test_a_takedown_from_the_command_line_is_in_the_log_and_can_be_undone(desk):
    desk.library.cli("withhold", "P-1", "P-2")
    desk.undo()
    assert desk.library.public() == {"P-1_r.png", "P-1_v.png", "P-2.png", "P-3.png"}


def test_undoing_twice_is_undoing_once(desk):
    batch = re.search(r'name="batch" value="(\w+)"', desk.set_level("P-4.png", "public").text)[1]
    desk.post("/staff/log/undo", batch=batch)
    assert "undone already" in desk.post("/staff/log/undo", batch=batch).text
    assert "P-4.png" not in desk.library.public()


def test_a_search_changes_exactly_its_objects(desk):
    desk.set_levels("creator=Klinger", "reading-room")
    assert desk.listed("level=reading-room") == ["P-3.png", "P-4.png"]
    desk.undo()
    assert desk.listed("level=restricted") == ["P-4.png"]


@pytest.mark.parametrize("level", LEVELS[:3])
def test_a_search_lifts_no_restriction_unless_it_is_told_to(desk, level):
    desk.set_level("P-2.png", "staff")
    desk.library.cli("withhold", "P-1_v.png", "--picture-only")
    assert "2 are more restricted" in desk.set_levels("", level, lift=False).text
    staying = dict.fromkeys(["P-1_v.png", "P-2.png", "P-4.png"], "staff")
    assert levels(desk.library) == staying | dict.fromkeys(["P-1_r.png", "P-3.png"], level)


def test_a_page_from_before_a_colleagues_takedown_doesnt_lift_it(desk):
    desk.set_level("P-2.png", "staff")
    page = desk.at("P-2.png", "level", was_level="public", new_level="thumbnail", reason="in copyright")
    assert "has just been restricted" in page.text
    assert "P-2.png" not in desk.library.public()


@pytest.mark.parametrize("name", ["P-2", "p-2", '"P-2"', "P-2.png"])
def test_a_shelf_mark_or_file_name_finds_only_its_object(desk, name):
    desk.library.index(TABLE.replace("Zirkus", "2. Zirkus"))
    assert desk.listed(f"q={name}") == ["P-2.png"]


def test_a_search_that_has_since_found_more_releases_nothing(desk):
    digest = re.search(r'name="digest" value="(\w+)"', desk.get("/staff/objects?level=staff").text)[1]
    desk.set_level("P-2.png", "staff")
    page = desk.post(
        "/staff/objects?level=staff", digest=digest, new_level="public", reason="all clear", lift="on"
    )
    assert "nothing was changed" in page.text
    assert desk.listed("level=staff") == ["P-2.png", "P-4.png"]


def test_a_page_past_the_end_of_a_list_is_its_last(desk):
    assert len(desk.listed("offset=200000")) == 4


def test_an_object_is_found_by_its_id_or_address(desk):
    assert desk.listed(f"q=https://posters.example/items/{desk.library.id_of('P-4.png')}") == ["P-4.png"]


@pytest.fixture
def many(library, monkeypatch):
    """Enough objects to become one subject, beside one that no search finds."""
    monkeypatch.setattr("litfass.staff.background.start", lambda store: None)
    library.scan(*MANY, "other.png")
    library.index(table_of())
    return Desk(library)


def table_of(withheld=()):
    return "file;Titel;gesperrt\n" + "".join(f"{name};Serie;{'ja' * (name in withheld)}\n" for name in MANY)


@pytest.mark.parametrize("level", LEVELS[1:])
def test_many_objects_and_then_one_of_them_go_from_level_to_level(many, level):
    many.set_levels("q=serie", level)
    for other in LEVELS:
        many.set_level(MANY[0], other)
        assert levels(many.library) == dict.fromkeys(MANY, level) | {MANY[0]: other, "other.png": "public"}
    for other in LEVELS:
        many.set_levels("q=serie", other)
        assert levels(many.library) == dict.fromkeys(MANY, other) | {"other.png": "public"}


def test_a_takedown_of_many_follows_rescans_renames_copies_and_a_rebuild(many):
    library = many.library
    many.set_levels("q=serie", "staff")
    library.scan(MANY[0])
    library.move(MANY[1], "renamed.png")
    library.copy(MANY[2], "copy.png")
    library.delete(MANY[3])
    library.scan(MANY[3].replace("png", "tif"))
    library.nightly()
    assert library.public() == {"other.png"}
    library.move(MANY[0], "rescanned and renamed.png")
    (library.store / "catalogue.sqlite").unlink()
    library.index()
    assert library.public() == {"other.png"}


def test_a_release_of_many_frees_no_rescan_and_ends_for_each_picture_by_itself(many):
    library = many.library
    library.index(table_of(MANY))
    many.set_levels("q=serie", "public")
    library.scan(MANY[0])
    library.index(table_of(set(MANY) - {MANY[1]}))
    library.index(table_of(MANY))
    assert library.public() == {*MANY[2:], "other.png"}


def test_a_takedown_of_many_pages_leaves_their_albums_other_pages(library, monkeypatch):
    monkeypatch.setattr("litfass.staff.background.start", lambda store: None)
    library.scan("album.tif", pages=24)
    rows = "".join(
        f"album.tif#{page};{'Serie' if page > 1 else 'Umschlag'} {page}\n" for page in range(1, 25)
    )
    library.index("file;Titel\n" + rows)
    Desk(library).set_levels("q=serie", "staff")
    assert library.public() == {"album.tif#1"}


@pytest.mark.parametrize("count", [1, 11])
def test_verified_copies_go_too_without_a_run(library, posters, monkeypatch, count):
    monkeypatch.setattr("litfass.staff.background.start", worker.work)
    monkeypatch.setattr(worker, "_LINGER_SECONDS", 0.2)
    for number, poster in enumerate(posters[:count]):
        shutil.copy(poster, library.scans / f"serie {number}.jpg")
    (library.scans / "copy.jpg").write_bytes(encode_jpeg(read_picture(posters[count - 1]).pixels[10:-10], 60))
    shutil.copy(posters[20], library.scans / "other.jpg")
    litfass.index(library.scans, store=library.store, **WITH_KEYPOINTS)
    Desk(library).set_levels("q=serie", "staff")
    assert library.public() == {"other.jpg"}


def test_the_restricted_are_listed_with_their_reasons_in_german_too(desk):
    desk.library.copy("P-4.png", "twin.png")
    desk.library.index(TABLE)
    page = desk.get("/staff/objects?level=staff&lang=de").text
    assert "withheld=ja, Zeile 5 von table.csv" in page
    assert "Ein Exemplar des beschränkten Bildes P-4.png" in page


def test_what_a_search_left_stricter_has_its_level_once_the_record_lifts_its_own(desk):
    desk.set_levels("", "reading-room", lift=False)
    desk.library.index(TABLE.replace(";ja;", ";;"))
    assert set(levels(desk.library).values()) == {"reading-room"}


def test_a_withheld_page_stays_hidden_when_the_pages_shift(library):
    library.scan("album.tif", art=2, pages=3)
    library.index()
    litfass.withhold(library.id_of("album.tif#2"), store=library.store, picture_only=True)
    assert library.public() == {"album.tif#1", "album.tif#3"}
    library.scan("album.tif", art=1, pages=4)
    library.nightly()
    assert "album.tif#3" not in library.public()
