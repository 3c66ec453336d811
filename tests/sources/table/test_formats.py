import datetime
import gc
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litfass.errors import SourceError

from .files import book_of, delimited, saved

HEADER = ["Dateiname", "Titel", "Künstler", "Datum", "Signatur", "Druckerei"]
ROWS = [
    ["a.jpg", 'Der "große" Ball; Döbling, €5', "Löffler", "03.05.1912", "00417", "Berger"],
    ["b.jpg", "Zwei\nZeilen", "", "o. J.", "00418", ""],
]
KEYS = ["title", "creator", "date", "identifier", "druckerei"]
ALL = [HEADER, *ROWS]


def workbook():
    book = book_of(["Hinweise zum Export"])
    sheet = book.create_sheet()
    first = [*ROWS[0][:3], datetime.date(1912, 5, 3), 417, "Berger"]
    for row in (["Plakatsammlung"], [], HEADER, first, ROWS[1]):
        sheet.append(row)
    sheet["D4"].number_format = "dd.mm.yyyy"
    sheet["E4"].number_format = "00000"
    return saved(book)


AS_SAVED = {
    "comma": delimited(ALL),
    "German Excel": ("sep=;\r\n" + delimited(ALL, ";")).encode("cp1252"),
    "UTF-8 with a mark": delimited(ALL, ";", quoting=1).encode("utf-8-sig"),
    "Unicode text": delimited(ALL, "\t").encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", delimited(ALL)),
    "title and empty rows": delimited(
        [["Export, Stand 2026"], [], ["", ""], HEADER, [], ROWS[0], [""] * 6, HEADER, ROWS[1]], ";"
    ),
    "stray spaces": delimited([[f" {cell}\xa0\u200b" for cell in row] for row in ALL]),
    "empty columns": delimited([[*row, "", ""] for row in ALL]),
    "a separator after each row": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "Windows line breaks in cells": delimited(ALL, lineterminator="\n").replace("\n", "\r\n"),
    "JSON Lines": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("kind", AS_SAVED)
def test_every_way_of_saving_gives_the_same_rows(kind, read):
    table = read(AS_SAVED[kind])
    assert [row.name for row in table.rows] == ["a.jpg", "b.jpg"]
    assert [row.fields for row in table.rows] == [dict(zip(KEYS, row[1:], strict=True)) for row in ROWS]
    assert [row.flaw for row in table.rows] == ["", ""]
    assert table.problems == []
    assert table.headers == dict(zip(["file", *KEYS], HEADER, strict=True))


@given(
    st.lists(st.text('ab ,;\t|"\näß€', max_size=8).map(str.strip), min_size=2, max_size=2),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "cp1252", "utf-16"]),
)
def test_any_text_survives_any_delimiter_and_encoding(read, cells, delimiter, encoding):
    (row,) = read(
        delimited([["file", "title", "Künstler"], ["a.jpg", *cells]], delimiter).encode(encoding)
    ).rows
    assert [row.fields["title"], row.fields["creator"]] == cells


def test_quotation_marks_in_unquoted_tab_separated_text_are_the_texts_own(read):
    assert read('file\ttitle\na.jpg\t"Tosca" in Wien\n').rows[0].fields == {"title": '"Tosca" in Wien'}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \r\n", "it is empty"),
        (b"\xef\xbb\xbf", "it is empty"),
        (b"\xd0\xcf\x11\xe0 and so on", "old or encrypted Excel"),
        (b"PK\x03\x04 and so on", "not an .xlsx workbook"),
        ('[{"file": "a.jpg"}]', "JSON array"),
        ("a.jpg,Ball\nb.jpg,Zirkus\n", "no header names"),
        ('Kennung;Titel;Ort\nA-1;"Markt; Fuhrwerk, ";Graz\nA-2;Ball;Graz\n', "no header names"),
        ('Kennung;Name;Ort\nA-1;"Markt; Fuhrwerk, ";Graz\nA-2;Ball;Graz\n', "no header names"),
    ],
)
def test_what_is_no_table_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(SourceError, match=cause):
        read(content)
    assert gc.isenabled()
