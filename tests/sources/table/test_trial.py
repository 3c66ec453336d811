import csv
import json

import pytest

from litfass.sources.table import read_table

from .files import delimited


def among(names):
    stems = {str(name).lower() for name in names}
    return lambda name: name.rpartition("/")[2].lower().removesuffix(".jpg") in stems or name.lower() in stems


def table_of(header, row, count=40):
    return delimited([header, *map(row, range(1, count + 1))])


def marks(numbers):
    return [f"P-{number}" for number in numbers]


def test_the_column_that_names_the_pictures_is_found(read):
    table = read(table_of(["Ort", "Kennung"], lambda n: ["Wien", f"P-{n}"]), names_picture=among(marks([7])))
    assert table.headers["file"] == "Kennung"
    assert table.rows[6].names == ("P-7",)


def test_a_few_pictures_are_found_in_a_long_table(read):
    content = table_of(["Ort", "Kennung"], lambda n: ["Wien", f"P-{n}"], 5000)
    assert read(content, names_picture=among(marks(range(3010, 3030)))).headers["file"] == "Kennung"


def test_the_identifier_replaces_a_file_column_that_finds_nothing_and_stays_the_identifier(read):
    content = table_of(["Bild", "Signatur"], lambda n: ["ja", f"P-{n}"])
    table = read(content, names_picture=among(marks(range(30))))
    assert table.rows[0].name == "P-1"
    assert table.rows[0].fields == {"bild": "ja", "identifier": "P-1"}
    assert read(content, known=table.headers) == table


@pytest.mark.parametrize("header", ["Signatur", "Kennung"])
@pytest.mark.parametrize("first", [1, 101])
def test_running_numbers_do_not_beat_a_shelf_mark(read, header, first):
    content = table_of(["Nr", header], lambda n: [first + n - 1, f"P-{n}"])
    assert read(content, names_picture=among([*range(200), *marks(range(6))])).rows[0].name == "P-1"


def test_running_numbers_name_the_pictures_if_nothing_else_does(read):
    content = table_of(["Nr", "Signatur"], lambda n: [n, f"P-{n}"])
    assert read(content, names_picture=among(range(200))).headers["file"] == "Nr"


def test_coincidences_do_not_replace_a_column_whose_pictures_are_still_to_come(read):
    content = table_of(["Datei", "Thema", "Höhe"], lambda n: [f"neu{n}.jpg", f"Ball {n}", 60 + n % 5])
    assert read(content, names_picture=among(["Ball 3", *range(100)])).headers["file"] == "Datei"


def test_a_known_file_column_is_not_tried_again(read):
    content = table_of(["Datei", "Kennung"], lambda n: [f"neu{n}.jpg", f"P-{n}"])
    table = read(content, known={"file": "Datei"}, names_picture=among(marks(range(40))))
    assert table.headers["file"] == "Datei"


@pytest.mark.parametrize(
    ("name", "column", "fields"),
    [
        ("carnegie.jsonl", "accession_number", "title creator date identifier link"),
        ("carnegie.jsonl", "id", "title creator date identifier link"),
        ("moma.csv", "MoMANumber", "title creator date link"),
        ("moma.csv", "ObjectID", "title creator date link"),
        ("museum-leipzig.csv", "Bildnummer", "title creator date identifier link"),
        ("museum-leipzig.csv", "Inventar-Nr.", "title creator date identifier link"),
        ("nypl.csv", "UUID", "title date link"),
        ("nypl.csv", "Database ID", "title date link"),
        ("stadtarchiv-leipzig.csv", "Archivsignatur", "title creator date identifier rights link"),
        ("stadtarchiv-leipzig.csv", "URL Datei", "title creator date identifier rights link"),
    ],
)
def test_real_exports_find_their_pictures_unaided(reference, name, column, fields):
    path = reference("catalogues") / name
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, delimiter=";" if "leipzig" in name else ",")
        records = list(map(json.loads, file) if name.endswith(".jsonl") else reader)
    cells = [record[column] for record in records]
    names_picture = among(cell.removesuffix(".jpg").rpartition("/download/")[2] for cell in cells)
    table = read_table(path, names_picture=names_picture)
    assert len(table.rows) == len(records)
    assert all(names_picture(row.names[0]) and not row.flaw for row in table.rows)
    assert set(fields.split()) <= table.headers.keys()
