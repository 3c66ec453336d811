import pytest

TABLE = "Signatur;Titel\nP-7;Ball\n"


@pytest.mark.parametrize(
    "files",
    [
        ["P-7_r.jpg", "P-7_v.jpg"],
        ["P-7-front.jpg", "P-7-back.jpg"],
        ["P-7r.tif", "P-7v.tif"],
        ["P-7.jpg", "P-7_2.jpg", "P-7_10.jpg"],
        ["box/p_7_001.jpg", "box/p_7_002.jpg"],
        ["P-7_001_r.jpg", "P-7_001_v.jpg", "P-7_002_r.jpg"],
        ["P-7/1.jpg", "P-7/2.jpg", "P-7/10.jpg"],
        ["P-7/P-7_001.jpg", "P-7/P-7_002.jpg"],
        ["P-7/images/P-7_media/00000001.jpg", "P-7/images/P-7_media/00000002.jpg"],
        ["fronts/P-7_r.jpg", "backs/P-7_v.jpg"],
    ],
)
def test_a_shelf_mark_finds_its_pictures_in_order_and_no_others(library, files):
    others = ["P-70.jpg", "P-70_r.jpg", "P-71/1.jpg", "P-7a.jpg"]
    library.scan(*files, *others)
    report = library.index(TABLE)
    assert library.layout() == sorted([files, *([other] for other in others)])
    assert library.titles() == dict.fromkeys(files, "Ball") | dict.fromkeys(others)
    assert report.rows_skipped == []


@pytest.mark.parametrize("cell", ["a.jpg|b.jpg", '"a.jpg; b.jpg"', "a.jpg, b.jpg"])
def test_a_cell_can_name_several_files(library, cell):
    library.scan("a.jpg", "b.jpg", "c.jpg")
    library.index(f"file;title\n{cell};Zweiteiler\n")
    assert library.layout() == [["a.jpg", "b.jpg"], ["c.jpg"]]


def test_a_picture_that_comes_later_joins_its_object_which_keeps_its_id(library):
    library.scan("P-7_002.jpg")
    library.index(TABLE)
    object_id = library.pictures()["P-7_002.jpg"].object.id
    library.scan("P-7_001.jpg")
    library.nightly()
    assert library.layout() == [["P-7_001.jpg", "P-7_002.jpg"]]
    assert {item.object.id for item in library.pictures().values()} == {object_id}


def test_without_a_record_only_sides_are_grouped(library):
    library.scan("a_r.jpg", "a_v.jpg", "IMG_001.jpg", "IMG_002.jpg")
    library.index()
    assert library.layout() == [["IMG_001.jpg"], ["IMG_002.jpg"], ["a_r.jpg", "a_v.jpg"]]


def test_a_verso_shares_the_record_and_the_restriction_of_its_recto(library):
    library.scan("a_r.jpg", "a_v.jpg", "b_r.jpg", "b_v.jpg")
    library.index("file;title;gesperrt\na_r.jpg;Ball;\nb_r.jpg;Geheim;ja\n")
    assert library.titles() == {"a_r.jpg": "Ball", "a_v.jpg": "Ball"}


def test_a_shelf_mark_with_slashes_finds_its_own_file(library):
    library.scan("F_64_2005.jpg", "2005.jpg", "2006.jpg")
    library.index("Signatur;Titel\nF/64/2005;Markt\nF/64/2006;Fehlt\n")
    assert library.titles() == {"F_64_2005.jpg": "Markt", "2005.jpg": None, "2006.jpg": None}


def test_a_numbered_object_is_not_mistaken_for_a_page(library):
    library.scan("1/1.jpg", "1/2.jpg", "2/1.jpg", "2/2.jpg")
    library.index("Signatur;Titel;gesperrt\n1;Eins;\n2;Zwei;ja\n")
    assert library.titles() == {"1/1.jpg": "Eins", "1/2.jpg": "Eins"}


@pytest.mark.parametrize(
    "files",
    [
        ["master/P-7.tif", "media/P-7.jpg", "thumbs/P-7.jpg"],
        ["P-7.tif", "P-7.jpg"],
        ["P-7_master.jpg", "P-7_web.jpg"],
        ["P-7/master_P-7_media/1.tif", "P-7/P-7_media/1.jpg"],
    ],
)
def test_a_master_and_its_derivatives_are_one_picture(library, files):
    library.scan(files[0], scale=2)
    library.scan(*files[1:])
    report = library.index(TABLE)
    assert library.titles() == {files[0]: "Ball"}
    assert (report.added, report.derivatives) == (1, len(files) - 1)


def test_namesakes_of_like_formats_are_one_picture_only_if_they_look_alike(library):
    library.scan("a.png", art=1, scale=2)
    library.scan("a.jpg", art=1)
    library.scan("b.png", "b.jpg")
    library.index()
    assert library.public() == {"a.png", "b.png", "b.jpg"}


@pytest.mark.parametrize("table_comes_later", [False, True])
def test_namesakes_with_a_different_row_each_are_two_pictures(library, table_comes_later):
    library.scan("1.tif", "1.jpg")
    if table_comes_later:
        library.index()
    library.index("file;title\n1.tif;Eins\n1.jpg;Anders\n")
    assert library.titles() == {"1.tif": "Eins", "1.jpg": "Anders"}


def test_a_permalink_survives_its_master_joining_and_its_file_going(library):
    library.scan("P-7.jpg", "other.jpg")
    library.index()
    permalink = library.id_of("P-7.jpg")
    library.scan("P-7.tif", scale=2)
    library.nightly()
    assert library.id_of("P-7.tif") == permalink
    library.delete("P-7.jpg")
    assert library.nightly().removed == 0
    assert library.id_of("P-7.tif") == permalink


def test_a_permalink_survives_a_later_rescan(library):
    library.scan("P-7.jpg", "other.jpg")
    library.index()
    permalink = library.id_of("P-7.jpg")
    library.delete("P-7.jpg")
    library.nightly()
    library.scan("P-7.tif")
    library.nightly()
    assert library.id_of("P-7.tif") == permalink


def test_each_page_of_a_tiff_is_a_picture_of_one_object(library):
    library.scan("P-7.tif", pages=3)
    assert library.index(TABLE).added == 3
    assert library.layout() == [["P-7.tif#1", "P-7.tif#2", "P-7.tif#3"]]
    assert set(library.titles().values()) == {"Ball"}


def test_pages_keep_their_ids_through_a_move_and_a_rescan(library):
    library.scan("a.tif", pages=3)
    library.index()
    ids = [item.id for item in library.objects()[0]]
    library.move("a.tif", "b.tif")
    assert library.nightly().updated == 3
    library.scan("b.tif", pages=2)
    assert library.nightly().removed == 1
    assert [item.id for item in library.objects()[0]] == ids[:2]


def test_an_albums_pages_with_records_of_their_own_are_objects(library):
    library.scan("A-1/1.jpg", "A-1/2.jpg", "A-1/3.jpg")
    library.scan("book.tif", pages=3)
    library.index("file;title\nA-1;Album\nA-1/2.jpg;Ball\nbook.tif;Buch\nbook.tif#2;Zirkus\n")
    assert library.layout() == [
        ["A-1/1.jpg", "A-1/3.jpg"],
        ["A-1/2.jpg"],
        ["book.tif#1", "book.tif#3"],
        ["book.tif#2"],
    ]
    assert library.titles()["A-1/2.jpg"] == "Ball"
    assert library.titles()["book.tif#2"] == "Zirkus"


def test_an_albums_restriction_covers_pages_with_records_of_their_own(library):
    library.scan("A-1/1.jpg", "A-1/loose/2.jpg", "B.jpg")
    library.index("file;title;gesperrt\nA-1;Album;ja\nA-1/1.jpg;Ball;\nA-1/loose/2.jpg;Zirkus;\n")
    assert library.public() == {"B.jpg"}


def test_a_pattern_groups_other_layouts_and_finds_their_rows(library):
    files = ["x/links von P-7.jpg", "y/rechts von P-7.jpg"]
    library.scan(*files, "rechts von P-8.jpg")
    library.index(TABLE, group=r"von (P-\d+)")
    assert library.layout() == [["rechts von P-8.jpg"], files]
    assert library.titles()[files[1]] == "Ball"


def test_grouping_can_be_turned_off_and_on_again(library):
    library.scan("P-7_r.jpg", "P-7_v.jpg", "a.jpg")
    library.scan("a.tif", scale=2)
    library.index(TABLE)
    grouped = library.layout()
    library.nightly(group="none")
    assert library.layout() == [["P-7_r.jpg"], ["P-7_v.jpg"], ["a.jpg"], ["a.tif"]]
    assert library.titles()["P-7_v.jpg"] == "Ball"
    library.nightly(group="auto")
    assert library.layout() == grouped == [["P-7_r.jpg", "P-7_v.jpg"], ["a.tif"]]


def test_includes_and_excludes_are_remembered_and_can_be_taken_back(library):
    library.scan("a.tif", "b.jpg", "box/C.TIF", "box/Work/d.tif")
    library.index(include=["*.tif"], exclude=["work"])
    library.scan("e.jpg")
    library.nightly()
    assert library.public() == {"a.tif", "box/C.TIF"}
    library.nightly(include=["work"])
    assert library.public() == {"a.tif", "box/C.TIF", "box/Work/d.tif"}


def test_snapshots_and_caches_are_not_indexed(library):
    litter = [
        "@Recently-Snapshot/GMT+01",
        "~snapshot/daily",
        "CaptureOne/Cache",
        "@eaDir",
        "#recycle",
        ".@__thumb",
    ]
    library.scan("a.jpg", "snapshots/b.jpg", *(f"{folder}/c.jpg" for folder in litter))
    library.index()
    assert library.public() == {"a.jpg", "snapshots/b.jpg"}
