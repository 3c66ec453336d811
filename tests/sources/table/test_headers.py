import pytest

from litfass.catalogue.fields import is_withholding, values_of
from litfass.errors import SourceError


def test_an_unknown_file_header_can_be_named(read):
    content = "Skan;Titel\na.jpg;Ball\n"
    with pytest.raises(SourceError, match="--column file=HEADER"):
        read(content)
    assert read(content, {"Datei": "skan"}).headers == {"file": "Skan", "title": "Titel"}


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"witheld": "Status"}, "no field 'witheld'.*'withheld'"),
        ({"withheld": "Staus"}, "no column 'Staus'.*'status'"),
        ({"withheld": "Status", "title": "status"}, "named for two fields"),
    ],
)
def test_a_mapping_that_names_nothing_is_an_error(read, mapping, message):
    with pytest.raises(SourceError, match=message):
        read("Datei;Status\na.jpg;ja\n", mapping)


def test_a_known_header_keeps_its_key_when_a_better_one_appears(read):
    known = read("Bild;Jahr;Sperre\na.jpg;1912;ja\n").headers
    table = read("Datei;Datum;gesperrt;Bild;Jahr;Sperre\nb.jpg;1.1.2020;;a.jpg;1912;ja\n", known=known)
    assert known.items() <= table.headers.items()
    assert table.rows[0].name == "a.jpg"
    assert any(map(is_withholding, table.headers.keys() - known.keys()))


def test_a_renamed_header_is_recognised_anew(read):
    assert (
        read("file,title\na.jpg,Ball\n", known={"file": "Datei", "title": "Titel"}).headers["title"]
        == "title"
    )


def test_a_mapped_header_may_vanish_and_no_other_takes_its_field(read):
    table = read("Datei;Titel\na.jpg;intern\n", {"title": "Name"}, known={"file": "Datei", "title": "Name"})
    assert table.rows[0].fields == {"titel": "intern"}


def test_the_mapped_file_header_may_not_vanish(read):
    with pytest.raises(SourceError, match="no column 'Skan'"):
        read("Datei;Titel\na.jpg;Ball\n", {"file": "Skan"}, known={"file": "Skan"})


def test_a_column_named_as_the_files_is_no_public_link(read):
    assert read("URL,Titel\nhttps://example.org/master/a.tif,Ball\n", {"file": "URL"}).rows[0].fields == {
        "title": "Ball"
    }


def test_values_that_are_also_headers_do_not_make_their_row_the_header(read):
    table = read(
        "Nr;Typ;Status\nP-1;Bild;gesperrt\nP-2;Scan;frei\n", names_picture={"P-1", "P-2"}.__contains__
    )
    assert [row.name for row in table.rows] == ["P-1", "P-2"]


@pytest.mark.parametrize(
    ("cell", "key"), [("signed lower left 1912", "signature"), ("P 1912/4", "identifier")]
)
def test_signature_is_the_identifier_only_if_it_holds_shelf_marks(read, cell, key):
    assert read(f"file,Signature\na.jpg,{cell}\n").rows[0].fields == {key: cell}


def test_a_dspace_export_gives_its_fields_from_all_languages(read):
    (row,) = read(
        "id,dc.contributor.author,dc.contributor.author[de],dc.contributor.other,dc.date.accessioned,"
        "dc.date.issued[],dc.identifier.uri,dc.title[de],dc.title[en_US],filename\n"
        '7,"Muster, E.||Roth, M.","Kurz, A.",Stifter,2020-01-01,1912,http://example.org/1/7,,Ball,a.jpg\n'
    ).rows
    assert values_of(row.fields["creator"]) == ["Muster, E.", "Roth, M.", "Kurz, A."]
    assert row.fields["title"] == "Ball"
    assert row.fields["date"] == "1912"
    assert row.fields["link"] == "http://example.org/1/7"


@pytest.mark.parametrize(("public", "withheld"), [("0", "yes"), ("", "yes"), ("false", "yes"), ("1", "")])
def test_an_item_that_omeka_does_not_show_is_withheld(read, public, withheld):
    content = f"Dublin Core:Title,Dublin Core:Creator,public,file\nBall,Muster^^Roth,{public},a.jpg\n"
    (row,) = read(content, known=read(content).headers).rows
    assert [value for key, value in row.fields.items() if is_withholding(key)] == [withheld]
    assert values_of(row.fields["creator"]) == ["Muster", "Roth"]


@pytest.mark.parametrize(
    ("header", "cells", "withheld"),
    [
        ("public", ["0", "1"], [True, False]),
        ("Is Public", ["False", "True"], [True, False]),
        ("Öffentlich", ["nein", "ja", "", "unklar"], [True, False, True, True]),
        ("public", ["adultes", "enfants", "no"], [False, False, True]),
        ("public", ["adultes", ""], [False, False]),
        ("Public Domain", ["False", "True"], [False, False]),
    ],
)
def test_a_no_under_public_withholds(read, header, cells, withheld):
    rows = read(f"file,{header}\n" + "".join(f"{n}.jpg,{cell}\n" for n, cell in enumerate(cells))).rows
    assert [any(cell for key, cell in row.fields.items() if is_withholding(key)) for row in rows] == withheld


@pytest.mark.parametrize(
    ("header", "cell"), [("URL", "https://example.org/p1.tif?token=a"), ("Photograph", "p1.jpg")]
)
def test_a_column_found_to_name_the_pictures_is_no_link_or_creator(read, header, cell):
    content = f"{header},Title\n{cell},Ball\n"
    table = read(content, names_picture=lambda name: "p1" in name)
    assert (table.rows[0].name, table.rows[0].fields) == (cell, {"title": "Ball"})
    assert read(content, known=table.headers) == table


@pytest.mark.parametrize(
    ("header", "cells", "field", "values"),
    [
        ("dc.date.created,dc.date.issued", [",1912"], "date", ["1912"]),
        ("Datierung,Jahr", [",1912", "um 1900,1901"], "date", ["1912", "um 1900"]),
        ("Signatur,Inventarnummer", [",P-1"], "identifier", ["P-1"]),
        ("dc.contributor.author,dc.creator", ["Roth,", ",Muster"], "creator", ["Roth", "Muster"]),
        ("Künstler,Fotograf", ["Roth,Kurz", ",Kurz"], "creator", ["Roth", ""]),
        ("Date Start,Date End", ["1900,1910", "1900,1900", "1900,"], "date", ["1900–1910", "1900", "1900"]),
        (
            "Datierung,Datierung von,Datierung bis",
            ["1905,1900,1910", ",1900,1910"],
            "date",
            ["1905", "1900–1910"],
        ),
        ("Creator", ["Vogel;Vogel", "Vogel; Roth"], "creator", ["Vogel", "Vogel; Roth"]),
    ],
)
def test_a_field_comes_from_the_columns_that_are_filled(read, header, cells, field, values):
    content = f"file,{header}\n" + "".join(f"{n}.jpg,{cell}\n" for n, cell in enumerate(cells))
    table = read(content)
    assert [row.fields[field] for row in table.rows] == values
    assert read(content, known=table.headers) == table


@pytest.mark.parametrize(
    "options",
    [{"known": {"creator": "Künstler", "urheber": "Urheber"}}, {"mapping": {"creator": "Künstler"}}],
)
def test_a_column_that_was_left_private_does_not_stand_in(read, options):
    (row,) = read("file,Künstler,Urheber\na.jpg,,Roth\n", **options).rows
    assert row.fields == {"creator": "", "urheber": "Roth"}


def test_numbered_creators_stay_several(read):
    (row,) = read("Datei;Künstler 1;Künstler 2;Datum;Datum\na.jpg;Muster;Roth;;2020\n").rows
    assert values_of(row.fields["creator"]) == ["Muster", "Roth"]
    assert row.fields["date"] == ""


@pytest.mark.parametrize(("qualifier", "date"), [("vor", "vor 1897"), ("laut Stifter", "1897")])
def test_a_date_gets_its_qualifier_but_no_note(read, qualifier, date):
    assert read(f"Datei;Datierung;Datierungszusatz\na.jpg;1897;{qualifier}\n").rows[0].fields["date"] == date


@pytest.mark.parametrize(
    "content",
    ["Bild;gesperrt;Bild\na.jpg;ja;b.jpg\n", "file;Signatur;file\n;P-1;\n", "x;x;Signatur\n;a.jpg;P-1\n"],
)
def test_repeated_headers_read_the_same_the_next_time(read, content):
    first = read(content, names_picture="a.jpg".__eq__)
    assert read(content, known=first.headers, names_picture="a.jpg".__eq__) == first


@pytest.mark.parametrize(
    ("cells", "dates"),
    [("4507 4508 20000", "1912-05-03 1912-05-04 1954-10-03"), ("1912 2500 3456", "1912 2500 3456")],
)
def test_short_serial_dates_count_only_among_their_kind(read, cells, dates):
    rows = read("file,date\n" + "".join(f"{cell}.jpg,{cell}\n" for cell in cells.split())).rows
    assert [row.fields["date"] for row in rows] == dates.split()
