import shutil

import pytest

from desk import TABLE, rows_of

ALL = [["P-1_r.png", "P-1_v.png"], ["P-2.png"], ["P-3.png"]]


def found(desk, **query):
    return sorted(result.path for result in desk.library.collection().search(**query).results)


def test_a_correction_is_shown_searched_filtered_and_counted_in_place_of_the_catalogues(desk):
    desk.correct("P-1_v.png", title="Redoute", date="um 1930", creator="Löffler; Moser")
    assert desk.library.titles()["P-1_r.png"] == "Redoute"
    for query in ({"q": "redoute"}, {"q": "loeffler P-1"}, {"year_from": 1930}, {"creator": "Moser"}):
        assert found(desk, **query) == ["P-1_r.png"]
    for query in ({"q": "ball"}, {"year_to": 1915}, {"creator": "Binder"}):
        assert found(desk, **query) == []
    facets = desk.visitor.get("/api/search?sort=date&facets=1").json["facets"]
    assert {one["value"] for one in facets["columns"]["creator"]} == {"Löffler", "Moser", "Klinger"}


def test_an_emptied_field_is_gone(desk):
    desk.correct("P-3.png", creator="")
    assert "creator" not in desk.library.pictures()["P-3.png"].metadata
    assert desk.listed("lacks=creator") == ["P-2.png", "P-3.png"]


def test_lettering_is_one_pictures_own(desk):
    desk.correct("P-1_v.png", machine_read_text="Druckerei\r\n Berger ")
    pictures = desk.library.pictures()
    assert pictures["P-1_v.png"].metadata["machine_read_text"] == "Druckerei\nBerger"
    assert "machine_read_text" not in pictures["P-1_r.png"].metadata
    assert found(desk, q="berger") == ["P-1_v.png"]


def test_a_private_column_stays_private_when_it_is_corrected(desk):
    desk.correct("P-2.png", schlagwort="Handel")
    assert found(desk, q="handel") == []
    assert desk.at("P-2.png", "record", {"field:spender": "x", "field:withheld": "x"}).status_code == 400
    desk.library.nightly(facets=["Schlagwort"])
    assert found(desk, facet="schlagwort=Handel") == ["P-2.png"]


def test_a_corrected_value_meets_a_rule_but_lifts_none(desk):
    desk.library.nightly(withhold=["Künstler=Klinger"])
    desk.correct("P-2.png", creator="Klinger")
    desk.correct("P-3.png", creator="Moser")
    assert desk.library.public() == {"P-1_r.png", "P-1_v.png"}
    desk.set_level("P-2.png", "public")
    assert "P-2.png" in desk.library.public()


@pytest.mark.parametrize(
    "event", ["import", "rescan", "rename", "compact", "rebuild", "export", "all", "all at once"]
)
def test_edits_outlive(desk, event, tmp_path):
    library = desk.library
    desk.correct("P-2.png", title="Herbstmesse")
    desk.at("P-2.png", "join", other="P-3")
    desk.at("P-1_v.png", "split")
    if event in ("rescan", "compact"):
        library.scan("P-2.png", "P-1_v.png")
    elif event == "rename":
        library.move("P-2.png", "box/P-2.png")
    elif event == "rebuild":
        (library.store / "catalogue.sqlite").unlink()
    elif event.startswith("all"):
        library.scan("P-2.png", "P-1_v.png")
        if event == "all":
            library.nightly()
            library.move("P-2.png", "box/P-2.png")
        (library.store / "catalogue.sqlite").unlink()
    elif event == "export":
        library.cli("decisions", "--export", tmp_path / "log.json")
        shutil.rmtree(library.store)
        library.cli("decisions", "--import", tmp_path / "log.json")
    library.index(TABLE.replace("Messe", "Mesze"))
    if event == "compact":
        library.cli("compact")
    moved = "box/" * (event in ("rename", "all")) + "P-2.png"
    assert library.layout() == sorted([["P-1_r.png"], ["P-1_v.png"], [moved, "P-3.png"]])
    assert library.titles()[moved] == "Herbstmesse"


def test_a_side_that_arrives_later_gets_its_objects_correction(desk):
    desk.correct("P-2.png", title="Herbstmesse")
    desk.library.scan("P-2_v.png")
    desk.library.nightly()
    assert desk.library.titles()["P-2_v.png"] == "Herbstmesse"


def test_a_form_from_before_a_colleagues_correction_doesnt_undo_it(desk):
    stale = {"was:title": "Zirkus", "was:date": "1925", "field:title": "Zirkus", "field:date": "1925"}
    desk.correct("P-3.png", title="Circus")
    desk.at("P-3.png", "record", stale | {"field:date": "1926"})
    page = desk.at(
        "P-3.png", "record", stale | {"field:title": "Varieté", "field:machine_read_text": "Heute"}
    )
    assert "wasn’t saved: Varieté" in page.text
    metadata = desk.library.pictures()["P-3.png"].metadata
    assert (metadata["title"], metadata["date"], metadata["machine_read_text"]) == ("Circus", "1926", "Heute")


@pytest.mark.parametrize(
    ("date", "said"), [("19188", "as 1952."), ("um 1912", "1910–1914"), ("Barock", "no year")]
)
def test_a_corrected_date_is_read_back(desk, date, said):
    assert said in desk.correct("P-3.png", date=date).text


def test_the_export_has_each_correction_in_force_and_says_what_the_catalogue_has_taken_over(desk):
    desk.correct("P-1_r.png", title="Bal")
    desk.correct("P-1_r.png", title="=Redoute", date="1913")
    desk.correct("P-3.png", title="Mistake")
    desk.undo()
    desk.library.index(TABLE.replace("1912", "1913"))
    rows = rows_of(desk.get("/staff/corrections.csv").text)
    columns = ("shelf_mark", "field", "catalogue", "corrected", "in_catalogue", "who")
    assert [[row[column] for column in columns] for row in rows] == [
        ["P-1", "title", "Ball", "'=Redoute", "no", "editor"],
        ["P-1", "date", "1913", "1913", "yes", "editor"],
    ]


def test_a_join_keeps_the_order_and_is_undone(desk):
    desk.at("P-3.png", "join", other="P-1")
    assert desk.library.layout() == [["P-2.png"], ["P-3.png", "P-1_r.png", "P-1_v.png"]]
    desk.undo()
    assert desk.library.layout() == ALL


@pytest.mark.parametrize(
    ("other", "problem"), [("P-9", "names no object"), ("P-1_v", "already"), ("", "names no")]
)
def test_a_join_with_nothing_says_so(desk, other, problem):
    assert problem in desk.at("P-1_r.png", "join", other=other).text
    assert desk.library.layout() == ALL


def test_a_joined_picture_without_a_record_shows_its_objects(desk):
    desk.library.scan("stray.png")
    desk.library.nightly()
    desk.at("stray.png", "join", other="P-3")
    assert desk.library.titles()["stray.png"] == "Zirkus"


def test_joined_pictures_share_the_stricter_level_also_one_that_comes_later(desk):
    desk.at("P-2.png", "join", other="P-4")
    desk.at("P-3.png", "join", other="P-1")
    desk.library.index(TABLE.replace("1925;", "1925;ja"))
    assert desk.library.public() == set()
    desk.set_level("P-2.png", "public")
    assert desk.library.public() == {"P-2.png", "P-4.png"}


def test_a_split_releases_nothing(desk):
    desk.set_level("P-1_r.png", "staff")
    desk.at("P-1_v.png", "split")
    assert desk.library.public() == {"P-2.png", "P-3.png"}
    desk.set_level("P-1_v.png", "public")
    assert desk.library.public() == {"P-1_v.png", "P-2.png", "P-3.png"}


@pytest.mark.parametrize(("taken", "left"), [("P-1_r.png", "P-1_v.png"), ("P-1_v.png", "P-1_r.png")])
def test_after_a_split_each_part_has_its_own_level(desk, taken, left):
    desk.at("P-1_v.png", "split")
    desk.set_level(taken, "staff")
    desk.library.nightly()
    assert desk.library.public() == {left, "P-2.png", "P-3.png"}


def test_a_side_that_returns_to_a_withheld_object_is_withheld(desk):
    desk.at("P-1_v.png", "split")
    desk.set_level("P-1_r.png", "staff")
    desk.undo(1)
    assert desk.library.public() == {"P-2.png", "P-3.png"}


def test_a_correction_stays_with_its_own_record_when_a_join_is_undone(desk):
    desk.at("P-2.png", "join", other="P-4")
    desk.correct("P-4.png", title="Geheim")
    rows = rows_of(desk.get("/staff/corrections.csv").text)
    assert [row["shelf_mark"] for row in rows if row["field"]] == ["P-4"]
    desk.undo(1)
    assert desk.library.titles()["P-2.png"] == "Messe"


@pytest.mark.parametrize("name", ["P-2.png", "P-4.png"])
def test_a_split_keeps_the_level_that_a_join_gave(desk, name):
    desk.at("P-2.png", "join", other="P-4")
    desk.at(name, "split")
    assert "P-2.png" not in desk.library.public()
    desk.set_level("P-2.png", "public")
    assert {"P-2.png", "P-4.png"} & desk.library.public() == {"P-2.png"}


def test_a_released_copy_shares_the_level_of_what_it_is_joined_to_and_no_other(desk):
    desk.library.copy("P-4.png", "twin.png")
    desk.library.nightly()
    desk.set_level("twin.png", "public")
    desk.at("twin.png", "join", other="P-3")
    assert {"twin.png", "P-3.png"} <= desk.library.public()
    desk.library.index(TABLE.replace("1925;", "1925;ja"))
    assert "twin.png" not in desk.library.public()


def test_a_level_passes_through_a_join_to_a_copy_and_outlasts_its_file_until_a_release(desk):
    desk.library.copy("P-2.png", "twin.png")
    desk.at("P-2.png", "join", other="P-4")
    desk.library.delete("P-4.png")
    desk.library.nightly()
    assert not {"P-2.png", "twin.png"} & desk.library.public()
    desk.set_level("P-2.png", "public")
    assert {"P-2.png", "twin.png"} <= desk.library.public()


def rebuild(library):
    (library.store / "catalogue.sqlite").unlink()
    library.index(TABLE)


def test_a_level_from_a_join_outlasts_an_older_release_the_other_file_and_a_rebuild(desk):
    desk.set_level("P-2.png", "staff")
    desk.set_level("P-2.png", "public")
    desk.at("P-2.png", "join", other="P-4")
    desk.library.delete("P-4.png")
    desk.library.nightly()
    assert "P-2.png" not in desk.library.public()
    rebuild(desk.library)
    assert "P-2.png" not in desk.library.public()


def test_neither_a_join_nor_a_split_lifts_what_a_correction_restricts(desk):
    desk.library.nightly(withhold=["Künstler=Binder"])
    desk.correct("P-2.png", creator="Binder")
    desk.correct("P-3.png", creator="Moser")
    desk.at("P-2.png", "join", other="P-3")
    assert desk.library.public() == set()
    desk.at("P-3.png", "split")
    assert desk.library.public() == set()


def test_a_rebuild_doesnt_take_one_identical_file_for_another(desk):
    library = desk.library
    library.copy("P-2.png", "A.png")
    library.nightly()
    desk.set_level("A.png", "staff")
    desk.set_level("P-2.png", "public")
    desk.correct("P-2.png", title="Herbstmesse")
    rebuild(library)
    assert "A.png" not in library.public()
    assert library.pictures("staff")["P-2.png"].title == "Herbstmesse"


def test_a_page_that_a_join_restricts_stays_hidden_when_the_pages_shift(desk):
    library = desk.library
    library.scan("album.tif", art=2, pages=3)
    library.nightly()
    desk.at("album.tif#2", "split")
    desk.at("album.tif#2", "join", other="P-4")
    assert "album.tif#3" in library.public()
    library.scan("album.tif", art=1, pages=4)
    library.nightly()
    assert "album.tif#3" not in library.public()
