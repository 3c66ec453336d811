"""A restriction outlasts what happens to the files, and a release doesn't outlast its reason."""

import sqlite3
from contextlib import closing

import pytest

import litfass
from helpers import QUICK
from iiif_server import IiifServer
from library import artwork, touch

HEADER = "file,title,gesperrt\n"


@pytest.mark.parametrize(
    "then",
    [
        lambda library: library.delete("P-7_r.jpg"),
        lambda library: library.move("P-7_v.jpg", "backs/9.jpg"),
    ],
)
@pytest.mark.parametrize("by_row", [True, False])
def test_a_verso_stays_restricted_when_it_is_parted_from_its_recto(library, then, by_row):
    library.scan("a.jpg", "P-7_r.jpg")
    library.index(HEADER + f"P-7_r.jpg,S,{'ja' * by_row}\n")
    if not by_row:
        litfass.withhold(library.id_of("P-7_r.jpg"), store=library.store)
    library.scan("P-7_v.jpg")
    library.nightly()
    then(library)
    library.nightly()
    assert library.public() == {"a.jpg"}


def test_a_verso_that_comes_first_waits_for_its_rectos_row(library):
    library.scan("a.jpg", "P-7_v.jpg")
    library.index(HEADER + "P-7_r.jpg,S,ja\n")
    assert library.public() == {"a.jpg"}
    library.scan("P-7_r.jpg")
    library.nightly()
    library.index(HEADER + "P-7_r.jpg,S,\n")
    assert library.public() == {"a.jpg", "P-7_r.jpg", "P-7_v.jpg"}


def test_a_rescan_that_took_a_withheld_name_stays_hidden_under_another(library):
    library.scan("a.jpg", "s.jpg")
    library.index()
    litfass.withhold(library.id_of("s.jpg"), store=library.store)
    library.move("s.jpg", "old/s.jpg")
    library.scan("s.jpg")
    library.nightly()
    library.move("s.jpg", "t.jpg")
    library.nightly()
    assert library.public() == {"a.jpg"}


@pytest.mark.parametrize("in_one_run", [True, False])
def test_a_row_that_is_cleared_for_a_new_file_does_not_free_the_old_one(library, in_one_run):
    library.scan("s.jpg")
    library.index(HEADER + "s.jpg,Old,ja\n")
    library.move("s.jpg", "locked/17.jpg")
    library.scan("s.jpg")
    if not in_one_run:
        library.nightly()
    library.index(HEADER + "s.jpg,New,\n")
    assert library.titles() == {"s.jpg": "New"}
    library.index(HEADER + "s.jpg,New,\nlocked/17.jpg,Old,\n")
    assert library.titles() == {"s.jpg": "New", "locked/17.jpg": "Old"}


def test_renumbering_files_and_table_together_hides_no_neighbour(library):
    library.scan("p1.jpg", "p2.jpg", "p3.jpg")
    library.index(HEADER + "p1.jpg,A,\np2.jpg,S,ja\np3.jpg,C,\n")
    for number in (3, 2, 1):
        library.move(f"p{number}.jpg", f"p{number + 1}.jpg")
    library.index(HEADER + "p2.jpg,A,\np3.jpg,S,ja\np4.jpg,C,\n")
    assert library.titles() == {"p2.jpg": "A", "p4.jpg": "C"}
    library.index(HEADER + "p2.jpg,A,\np3.jpg,S,\np4.jpg,C,\n")
    assert len(library.public()) == 3


def test_a_takedown_by_id_holds_the_shelf_mark(library):
    library.scan("P-7.jpg", "P-8.jpg")
    library.index("Signatur,Titel\nP-7,Ball\nP-8,Zirkus\n")
    litfass.withhold(library.id_of("P-7.jpg"), store=library.store)
    library.delete("P-7.jpg")
    library.scan("P-7_r.tif", "P-7_v.tif")
    library.nightly()
    assert library.public() == {"P-8.jpg"}


def test_a_takedown_by_id_spares_other_objects_with_the_shelf_mark(library):
    library.scan("a.jpg", "b.jpg")
    library.index("Datei,Signatur,Titel\na.jpg,ohne,Ball\nb.jpg,ohne,Zirkus\n")
    litfass.withhold(library.id_of("a.jpg"), store=library.store)
    assert library.public() == {"b.jpg"}


def test_a_takedown_covers_the_names_that_a_row_would(library):
    library.scan("P-7.jpg", "P-7_Detail.jpg", "P-7-2.jpg", "P-70.jpg")
    library.index("Signatur,Titel\nP-7,Ball\nP-7-2,Zirkus\n")
    litfass.withhold("P-7", store=library.store)
    library.scan("P-7 (neu).jpg")
    library.nightly()
    assert library.public() == {"P-7-2.jpg", "P-70.jpg"}
    litfass.release("P-7", store=library.store)
    assert len(library.public()) == 5


def test_withholding_one_page_spares_the_page_that_has_a_derivative(library):
    library.scan("B.tif", art=1, pages=2, scale=2)
    library.scan("B.jpg", art=1)
    library.index()
    report = litfass.withhold("B.tif#2", store=library.store, picture_only=True)
    assert [change.path for change in report.restricted] == ["B.tif#2"]


def test_a_restricted_page_stays_hidden_when_a_page_is_put_before_it(library):
    library.scan("album.tif", art=1, pages=3)
    library.index(HEADER + "album.tif#2,S,ja\n")
    artwork(0).save(library.scans / "album.tif", save_all=True, append_images=list(map(artwork, [1, 2, 3])))
    touch(library.scans / "album.tif")
    library.nightly()
    assert library.public() == {"album.tif#1", "album.tif#4"}


@pytest.mark.parametrize("table_comes_first", [True, False])
def test_a_row_restricts_the_canvases_that_have_its_shelf_mark(library, table_comes_first):
    table = "Signatur,gesperrt\nP-7,ja\n"
    library.scan("a.jpg")
    library.index(table if table_comes_first else None)
    with IiifServer() as server:
        server.documents["/two-sided"]["metadata"].append({"label": "Signatur", "value": "P-7"})
        litfass.index(f"{server.base}/top", store=library.store, rate=1000, **QUICK)
        if not table_comes_first:
            library.index(table)
        server.shutdown()
    hidden = set(library.pictures("staff")) - library.public()
    assert [library.pictures("staff")[name].metadata["identifier"] for name in hidden] == ["P-7", "P-7"]
    library.index("Signatur,gesperrt\nP-7,\n")
    assert hidden <= library.public()


def test_a_damaged_row_stays_in_doubt_when_the_column_is_renamed(library):
    library.scan("a.jpg", "s.jpg")
    library.index(HEADER + "a.jpg,A,\ns.jpg,Title, with a comma,\n")
    library.index("file,title,Zugang\na.jpg,A,\ns.jpg,S,\n")
    assert library.public() == {"a.jpg"}
    library.index(HEADER + "a.jpg,A,\ns.jpg,S,\n")
    assert library.public() == {"a.jpg", "s.jpg"}


@pytest.fixture
def released(library):
    library.scan("a.jpg", "s.jpg")
    library.index(HEADER + "s,S,ja\n")
    litfass.release("s.jpg", store=library.store)
    library.index(HEADER + "s,Another title,ja\n")
    assert library.public() == {"a.jpg", "s.jpg"}
    return library


def test_a_release_does_not_overrule_a_restriction_that_comes_back(released):
    released.index(HEADER + "s,S,\n")
    released.index(HEADER + "s,S,ja\n")
    assert released.public() == {"a.jpg"}


def test_a_release_does_not_overrule_another_table(released):
    released.nightly(metadata=released.export("file,gesperrt\ns.jpg,ja\n", "legal.csv"))
    assert released.public() == {"a.jpg"}


def test_a_release_does_not_free_a_master_that_nobody_has_seen(released):
    released.scan("s.tif", scale=3)
    released.nightly()
    assert released.public() == {"a.jpg"}


def test_the_pages_of_a_group_share_one_restriction_however_many_rows_give_it(library):
    pages = [f"book_{number}.jpg" for number in range(12)]
    library.scan(*pages)
    library.index(HEADER + "".join(f"{page},Book,ja\n" for page in pages), group="book")
    with closing(sqlite3.connect(library.store / "catalogue.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM restrictions").fetchone() == (12,)


@pytest.mark.parametrize("files", [("Archiv/P-4.tif", "Nutzung/P-4.jpg"), ("P-4_pm.tif", "P-4_ac.jpg")])
def test_common_names_for_masters_and_access_copies_make_one_picture(library, files):
    library.scan(files[0], art=1, scale=2)
    library.scan(files[1], art=1)
    library.index("Signatur,Titel\nP-4,Ball\n")
    assert library.titles() == {files[0]: "Ball"}
