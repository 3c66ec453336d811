import datetime

import pytest

from litfass.errors import SourceError

from .files import book_of, saved

HEADER = ["Datei", "Titel", "gesperrt"]
CALCULATED = (b'fullCalcOnLoad="1"', b"")


def test_merged_cells_fill_their_range(read):
    book = book_of(["Plakate"], HEADER, ["p1.jpg", "Serie", "ja"], ["p2.jpg"], ["p3.jpg"])
    for area in ("A1:C1", "B3:B4", "C3:C4"):
        book.active.merge_cells(area)
    rows = read(saved(book)).rows
    assert [row.fields for row in rows[:2]] == [{"title": "Serie", "withheld": "ja"}] * 2
    assert rows[2].fields == {"title": "", "withheld": ""}


def test_escaped_characters_are_restored(read):
    book = book_of(HEADER, ["p1.jpg", "Großer Ball_x000D_\nim Saal", "ja_x000D_\n"])
    assert read(saved(book)).rows[0].fields == {"title": "Großer Ball\nim Saal", "withheld": "ja"}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (b'<c r="C2"><f>B2</f><v/></c>', "no saved value"),
        (b'<c r="C2" t="str"><f>B2</f></c>', "no saved value"),
        (b'<c r="C2"><f>B2</f><v>0</v></c>', "no saved value"),
        (b'<c r="C2" t="e"><f>B2</f><v>#N/A</v></c>', "#N/A"),
    ],
)
def test_a_cell_without_a_value_is_unknown(read, cell, cause):
    book = book_of(HEADER, ["p1.jpg", "Ball", 7])
    (row,) = read(saved(book, (b'<c r="C2" t="n"><v>7</v></c>', cell))).rows
    assert row.fields == {"title": "Ball"}
    assert row.unknown == ("withheld",)
    assert cause in row.flaw


@pytest.mark.parametrize(("kind", "value"), [("str", "ja"), ("str", ""), ("n", "0")])
def test_a_formula_gives_its_saved_value(read, kind, value):
    cell = f'<c r="C2" t="{kind}"><f>B2</f><v>{value}</v></c>'.encode()
    book = book_of(HEADER, ["p1.jpg", "Ball", 7])
    (row,) = read(saved(book, (b'<c r="C2" t="n"><v>7</v></c>', cell), CALCULATED)).rows
    assert row.fields["withheld"] == value


def test_a_merged_formula_without_a_value_is_unknown_in_all_its_rows(read):
    book = book_of(HEADER, ["p1.jpg", "Ball", "=B2"], ["p2.jpg"])
    book.active.merge_cells("C2:C3")
    assert [row.unknown for row in read(saved(book)).rows] == [("withheld",)] * 2


def test_a_hyperlink_gives_its_web_address_in_the_link_column_only(read):
    book = book_of(
        ["Datei", "Titel", "Link"],
        ["p1.jpg", "Ball", "Katalog"],
        ["p2.jpg", "Zirkus", '=HYPERLINK("https://example.org/2","Katalog")'],
        ["p3.jpg", "Markt", "Katalog"],
    )
    book.active["B2"].hyperlink = book.active["C2"].hyperlink = "https://example.org/1"
    book.active["C4"].hyperlink = "file://server/intern/3.doc"
    rows = read(saved(book)).rows
    assert [row.fields["link"] for row in rows] == [
        "https://example.org/1",
        "https://example.org/2",
        "Katalog",
    ]
    assert rows[0].fields["title"] == "Ball"


def test_hidden_rows_and_columns_count(read):
    book = book_of(HEADER, ["p1.jpg", "Ball", "ja"])
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["C"].hidden = True
    assert read(saved(book)).rows[0].fields["withheld"] == "ja"


@pytest.mark.parametrize(("shown", "text"), [("yyyy", "2070-06-30"), ("mm.yy", "30.06.2070")])
def test_an_embargos_date_stays_whole_however_it_is_shown(read, shown, text):
    book = book_of(["Datei", "Gesperrt bis"], ["p1.jpg", datetime.date(2070, 6, 30)])
    book.active["B2"].number_format = shown
    assert read(saved(book)).rows[0].fields == {"embargo": text}


def test_rows_of_all_sheets_have_all_columns(read):
    book = book_of(["Datei", "Titel"], ["p1.jpg", "Ball"])
    second = book.create_sheet()
    second.append(["Status", "Datei"])
    second.append(["ja", "p2.jpg"])
    rows = read(saved(book), {"withheld": "Status"}).rows
    assert [row.fields for row in rows] == [
        {"title": "Ball", "withheld": ""},
        {"title": "", "withheld": "ja"},
    ]


def test_a_sheet_that_withholds_but_names_no_files_is_reported(read):
    book = book_of(HEADER, ["p1.jpg"])
    second = book.create_sheet("Sperrliste")
    second.append(["Kennung", "gesperrt"])
    second.append(["P-1", "ja"])
    assert "Sperrliste is left out" in read(saved(book)).problems[0][1]


def test_a_damaged_sheet_is_refused(read):
    with pytest.raises(SourceError, match="the sheet Sheet is damaged"):
        read(saved(book_of(HEADER), (b"</sheetData>", b"")))
