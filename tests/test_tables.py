import csv
import datetime
import io
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litfass.catalogue.dates import year_range
from litfass.errors import SourceError
from litfass.sources.file_names import FileNames
from litfass.sources.table import read_table

HEADER = ["Dateiname", "Titel", "Künstler", "Datum", "Signatur", "Druckerei"]
ROWS = [
    ["a.jpg", 'Der "große" Ball; Döbling, €5', "Löffler", "03.05.1912", "00417", "Berger"],
    ["b.jpg", "Zwei\nZeilen", "", "o. J.", "00418", ""],
]
EXPECTED = [
    (row[0], dict(zip(["title", "creator", "date", "identifier", "druckerei"], row[1:], strict=True)))
    for row in ROWS
]


def delimited(delimiter=",", rows=(HEADER, *ROWS), **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Hinweise zum Export"])
    sheet = book.create_sheet()
    for row in (
        ["Plakatsammlung"],
        [],
        HEADER,
        [*ROWS[0][:3], datetime.date(1912, 5, 3), 417, "Berger"],
        ROWS[1],
    ):
        sheet.append(row)
    sheet["D4"].number_format, sheet["E4"].number_format = "dd.mm.yyyy", "00000"
    book.save(content := io.BytesIO())
    return content.getvalue()


def read(tmp_path, content, *options):
    (tmp_path / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / "table", *options)


AS_SAVED = {
    "comma": delimited(),
    "German Excel": ("sep=;\r\n" + delimited(";")).encode("cp1252"),
    "UTF-8 with a mark": delimited(";", quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "Unicode text": delimited("\t").encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", delimited()),
    "title and empty rows": delimited(
        ";", [["Export, Stand 2026"], [], ["", ""], HEADER, [], ROWS[0], [""] * 6, HEADER, ROWS[1]]
    ),
    "stray spaces": delimited(",", [[f" {cell}\xa0" for cell in row] for row in (HEADER, *ROWS)]),
    "short rows": delimited(",", [HEADER, ROWS[0], ROWS[1][:-1]]),
    "JSON Lines": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("kind", AS_SAVED)
def test_every_way_of_saving_gives_the_same_rows(kind, tmp_path):
    table = read(tmp_path, AS_SAVED[kind])
    assert ([entry[1:] for entry in table.entries], table.problems) == (EXPECTED, [])


@given(
    st.lists(st.text('ab ,;\t|"\näß€', max_size=8).map(str.strip), min_size=2, max_size=2),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "cp1252", "utf-16"]),
)
def test_any_text_survives_any_delimiter_and_encoding(tmp_path_factory, cells, delimiter, encoding):
    content = delimited(delimiter, [["file", "title", "Künstler"], ["a.jpg", *cells]]).encode(encoding)
    (entry,) = read(tmp_path_factory.getbasetemp(), content).entries
    assert [entry.fields["title"], entry.fields["creator"]] == cells


def test_unknown_headers_and_encodings_can_be_named(tmp_path):
    content = "Skan;Tytuł\na.jpg;Łódź\n".encode("cp1250")
    with pytest.raises(SourceError, match="--column file=HEADER"):
        read(tmp_path, content)
    assert read(tmp_path, content, {"file": "skan", "title": "Tytuł"}, "cp1250").entries[0].fields == {
        "title": "Łódź"
    }


def test_broken_tables_are_refused_or_reported_by_line(tmp_path):
    with pytest.raises(SourceError, match="line 2 is never closed"):
        read(tmp_path, 'file,title\na.jpg,"Open\nb.jpg,Two\nc.jpg,"Three"\n')
    with pytest.raises(SourceError, match="line 2 is not one whole JSON object"):
        read(tmp_path, '{"file": "a"}\n[1]')
    assert [line for line, _ in read(tmp_path, "file,title\na.jpg,Wien, Graz\n,Nameless\n").problems] == [
        2,
        3,
    ]
    assert read(tmp_path, 'file\ttitle\na.jpg\t"Tosca" in Wien\n').entries[0].fields == {
        "title": '"Tosca" in Wien'
    }


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("BOX1\\Plakat Ä.TIF", ["box1/Plakat Ä.tif"]),
        (unicodedata.normalize("NFD", "plakat ä"), ["box1/Plakat Ä.tif"]),
        ("D:\\Scans\\box1\\001.jpg", ["box1/001.jpg"]),
        ("Plakat\xa0Ä.jpg", ["box1/Plakat Ä.tif"]),
        ("./box2//001", ["box2/001.jpg"]),
        ("001.jpg", ["box1/001.jpg", "box2/001.jpg"]),
        ("box3/001.jpg", []),
        ("P-12.3", ["P-12.3.jpg", "P-12.3.png"]),
        ("p-12.3.PNG", ["P-12.3.png"]),
        ("1.jpg", []),
    ],
)
def test_a_row_finds_its_file_or_all_that_it_could_mean(name, found):
    files = ["box1/Plakat Ä.tif", "box1/001.jpg", "box2/001.jpg", "P-12.3.jpg", "P-12.3.png"]
    assert [path for path, _ in FileNames((file, None) for file in files).find(name)] == found


@pytest.mark.parametrize(
    ("date", "years"),
    {
        "1914-1919": (1914, 1919), "[um 1912]": (1910, 1914), "ca. 1920": (1918, 1922), "1920er": (1920, 1929),
        "1920s": (1920, 1929), "03.05.1912": (1912, 1912), "1905-06-21": (1905, 1905), "1905-06": (1905, 1905),
        "19120503": (1912, 1912), "1914/15": (1914, 1915), "1914–18": (1914, 1918), "1899/00": (1899, 1900),
        "[192-?]": (1920, 1929), "19. Jh.": (1800, 1899), "o. J. [1933]": (1933, 1933), "o. J.": None, "3.5.12": None,
    }.items(),
)  # fmt: skip
def test_dates_as_typed_become_year_ranges(date, years):
    assert year_range(date) == years
