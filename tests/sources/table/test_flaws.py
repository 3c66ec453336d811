"""A damaged row never passes for a sound one, since it may be the one that withholds."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litfass.errors import SourceError

from .files import delimited

HEADER = "Datei;Titel;gesperrt\n"


@pytest.mark.parametrize("line", ["p1.jpg;Ball; Fasching;ja", "p1.jpg;Ball; Fasching;"])
def test_a_row_with_an_extra_cell_is_shifted(read, line):
    (row,) = read(f"{HEADER}{line}\n").rows
    assert row.name == "p1.jpg"
    assert row.fields == {}
    assert row.unknown == ("title", "withheld")
    assert "more cells" in row.flaw


def test_extra_cells_with_values_are_shifted_however_many_rows_have_them(read):
    assert all(row.unknown for row in read(f"{HEADER}p1.jpg;a;;ja\np2.jpg;b;;ja\np3.jpg;c;;ja\n").rows)


def test_a_shifted_row_is_still_found_after_a_spreadsheet_has_padded_the_others(read):
    rows = read("Datei;Titel;gesperrt;\np1.jpg;Ball;;ja\np2.jpg;Zirkus;;\np3.jpg;Markt;;\n").rows
    assert [bool(row.flaw) for row in rows] == [True, False, False]


def test_a_last_column_that_most_rows_fill_needs_no_header(read):
    rows = read("Datei;Titel;\np1.jpg;Ball;alt\np2.jpg;Zirkus;neu\n").rows
    assert rows[0].fields == {"title": "Ball", "column 3": "alt"}


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("Titel,Datei,gesperrt\nBall, Fasching,p1.jpg,ja\n", "p1.jpg"),
        ("Titel,Signatur,gesperrt\nBall, Fasching,P-1,ja\n", "P-1"),
        ("Datei,gesperrt\nWien, 1900.jpg,ja\n", "Wien, 1900.jpg"),
        ("Titel,Datei,Signatur,gesperrt\nBall, Fasching,,P-1,ja\n", "P-1"),
        ("Titel,Datei,gesperrt\np1.jpg,ja\n", "p1.jpg"),
        ("gesperrt,Titel,Signatur\nja,P-1\n", "P-1"),
    ],
)
def test_a_shifted_row_names_every_file_that_it_could_mean(read, table, name):
    (row,) = read(table).rows
    assert name in row.names
    assert "withheld" in row.unknown


def test_a_short_row_keeps_what_it_has_but_not_its_restriction(read):
    row = read("Datei;gesperrt;Titel;Ort\np1.jpg;;Ball\np2.jpg;;Zirkus;\n").rows[0]
    assert row.fields == {"title": "Ball"}
    assert row.unknown == ("withheld", "ort")
    assert "fewer cells" in row.flaw


@pytest.mark.parametrize(
    ("lines", "flawed"),
    [
        ("a.jpg;Ball\nb.jpg;Zirkus;ja\n", []),
        ("a.jpg;Ball\nb.jpg;Zirkus\n", []),
        ("a.jpg;Ball\nb.jpg;Zirkus", ["b.jpg"]),
        ("a.jpg;Ball;ja\nb.jpg;Zirkus\n", ["b.jpg"]),
        ("a.jpg;Ball\nb.jpg;Zirkus;\n", ["a.jpg"]),
        ("a.jpg;Ball\n" * 16 + "b.jpg;Zirkus;\n", []),
    ],
)
def test_short_rows_are_sound_only_where_trimming_is_the_tables_habit(read, lines, flawed):
    rows = read(HEADER + lines).rows
    assert [row.name for row in rows if row.flaw] == flawed
    assert all(row.fields.keys() == {"title", "withheld"} for row in rows if not row.flaw)


@pytest.mark.parametrize(
    ("end", "key"), [("", "withheld"), ("\n", ""), ("\r", ""), ("\n ", ""), ("\n\x1a", "")]
)
def test_the_cell_that_an_unterminated_table_ends_in_is_named(read, end, key):
    assert read(f"{HEADER}p1.jpg;Ball;{end}").open_end == key


@pytest.mark.parametrize(
    "lines",
    [
        'a.jpg;"Open\nb.jpg;Two\nc.jpg;"Three"\n',
        'a.jpg;Ball;"',
        'a.jpg;"Ball;ja\n',
        'a.jpg;";\nb.jpg;";ja\n',
        'a.jpg;"Ball;\nb.jpg;Platte 12";ja\n',
    ],
)
def test_an_open_quotation_mark_is_refused(read, lines):
    with pytest.raises(SourceError, match="line 2 is never closed"):
        read(HEADER + lines)


def test_a_row_that_names_no_file_is_reported(read):
    assert read(f"{HEADER}a.jpg;Ball;\n;Nameless;\n").problems == [(3, "it names no file")]


def test_a_row_above_the_header_is_not_lost(read):
    row = read(f"p0.jpg;Ball;ja\n{HEADER}p1.jpg;Zirkus;\n").rows[0]
    assert row.names == ("p0.jpg",)
    assert "withheld" in row.unknown


def test_an_appended_table_with_other_columns_is_refused(read):
    with pytest.raises(SourceError, match="line 3 starts a table with other columns"):
        read(f"{HEADER}p1.jpg;Ball;\nDatei;gesperrt;Titel\np2.jpg;ja;\n")


ROWS = [["file", "title", "withheld"], ["a.jpg", "Ball", ""], ["secret.jpg", 'Zwei, "große"\nZeilen', "ja"]]
WHOLE = [
    delimited(ROWS),
    delimited(ROWS, ";", quoting=1),
    delimited(ROWS, "\t"),
    "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
]


@pytest.mark.parametrize("text", WHOLE)
def test_a_table_cut_off_anywhere_never_clears_its_last_row(read, text):
    content = text.encode()
    for end in range(content.index(b"secret.jpg") + len("secret.jpg"), len(content)):
        with contextlib.suppress(SourceError):
            table = read(content[:end])
            row = table.rows[-1]
            assert row.name == "secret.jpg"
            assert "withheld" in row.unknown or row.fields["withheld"] or table.open_end == "withheld"


@given(st.permutations(["file", "title", "withheld", "ort"]), st.integers(0, 4), st.sampled_from(["", "x"]))
def test_a_stray_cell_anywhere_never_clears_a_row(read, header, position, stray):
    cells = [{"file": "secret.jpg", "withheld": "ja"}.get(key, "") for key in header]
    cells.insert(position, stray)
    (row,) = read(delimited([header, cells])).rows
    assert "secret.jpg" in row.names
    assert "withheld" in row.unknown
