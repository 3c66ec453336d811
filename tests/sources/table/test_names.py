import pytest

from .files import delimited


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("a.jpg|b.jpg", ["a.jpg", "b.jpg"]),
        ("a.jpg || b.jpg", ["a.jpg", "b.jpg"]),
        ("P-1; P-2;", ["P-1", "P-2"]),
        ("a.jpg; b.jpg", ["a.jpg", "b.jpg"]),
        ("a.jpg\nb.jpg", ["a.jpg", "b.jpg"]),
        ("Plakat 1.JPG, Plakat 2.tif c.png", ["Plakat 1.JPG", "Plakat 2.tif", "c.png"]),
        ("Wien; Graz, 1900.jpg", ["Wien; Graz, 1900.jpg"]),
        ("P 12, Bl. 3", ["P 12, Bl. 3"]),
        ("D:\\Scans\\a%20b#2.jpg", ["D:\\Scans\\a%20b#2.jpg"]),
        ("https://example.org/Gro%C3%9F%20A.jpg?key=1;b#top", ["https://example.org/Groß A.jpg"]),
        (
            "http://example.org/a.jpg?v=1, http://example.org/b",
            ["http://example.org/a.jpg", "http://example.org/b"],
        ),
    ],
)
def test_a_cell_gives_each_file_that_it_names(read, cell, names):
    (row,) = read(delimited([["file", "title"], [cell, "Ball"]])).rows
    assert list(row.names) == names
    assert row.name == cell


def test_numbered_file_columns_all_name_files(read):
    assert read("Bild 1;Bild 2;Titel\na.jpg;b.jpg;Ball\n").rows[0].names == ("a.jpg", "b.jpg")


def test_the_identifier_stands_in_for_an_empty_file_cell(read):
    assert read("Datei;Signatur\n;P-7\n").rows[0].names == ("P-7",)


def test_rows_for_the_pages_of_one_file_name_their_page(read):
    rows = read("Datei;Seite\nalbum.tif;1\nalbum.tif;S. 02\nalbum.tif;\nplate.tif;17\n").rows
    assert [row.name for row in rows] == ["album.tif#1", "album.tif#2", "album.tif", "plate.tif"]
    assert [row.names for row in rows] == [(row.name,) for row in rows]
