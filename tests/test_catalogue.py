import csv
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import litfass
from helpers import cli, cli_json, ids_by_path, upload
from litfass.errors import SourceError
from litfass.projection import lay_out
from litfass.web import create_app

TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Thema;Spender;Link
0;Straßenbahn nach Döbling;Klinger, Julius;[um 1912];007;frei;Verkehr;Geheimrat;javascript:alert(1)
1;Zeichnet Kriegsanleihe!;Klinger, Julius;1914-1919;008;frei;"Krieg; Geld";;https://example.org/8
2;=Doeblinger Bad <b>;Binder;1920er;009;frei;Sport;;
3;Anleihe;Binder;o. J.;010;frei;Geld;;
4;Noch geschützt;Lebend;1999;011;Geschützt;Sport;;
"""


def build(source, store, table=TABLE, **options):
    (file := source.parent / "katalog.csv").write_text(table, encoding="cp1252")
    return litfass.index(source, store=store, metadata=file, **options)


@pytest.fixture(scope="module")
def library(posters, tmp_path_factory):
    (source := tmp_path_factory.mktemp("library") / "source").mkdir()
    for number in range(8):
        (source / f"box{number % 2}").mkdir(exist_ok=True)
        shutil.copy(posters[number], source / f"box{number % 2}" / f"{number}.jpg")
    build(source, source.parent / "store", facets=["Thema"])
    return litfass.Collection(source.parent / "store")


def numbers(answer):
    return [int(result.path[-5]) for result in answer.results]


@pytest.mark.parametrize(
    ("words", "found"),
    {
        "Strassenbahn": [0], "STRASSENBAHN döbling": [0], "Döbling": [0, 2], "Doebling": [0, 2], "Dobling": [0, 2],
        "anleihe": [3, 1], "bahn": [0], "klinger krieg": [1], "007": [0], 'kriegs* "anleihe': [1], "title:NEAR(bad)": [],
        "Geheimrat": [], "?!": [],
    }.items(),
)  # fmt: skip
def test_words_find_their_spellings_and_compounds(library, words, found):
    assert numbers(library.search(q=words)) == found


@given(st.text(max_size=30))
def test_any_text_is_just_text(library, words):
    assert library.search(q=f"{words} unfindable").results == []


def test_filters_apply_before_the_top_n_of_any_query(library, posters):
    assert numbers(library.search(posters[0], top=1, creator="Binder", q="anleihe")) == [3]
    assert numbers(library.search(year_from=1914, year_to=1914, sort="-date")) == [1, 0]
    assert numbers(library.search(colour="ffffff", facet="thema=Geld", folder="box1", year_to=2000)) == [1]
    assert numbers(library.search(sort="date"))[:4] == [0, 1, 2, 4]
    assert numbers(library.search(facet=["thema=Geld", "thema=Verkehr"], sort="date")) == [0, 1, 3]


def test_facet_counts_are_what_choosing_them_gives(library):
    facets = library.search(creator="Binder", facets=True).facets
    assert {entry.value: entry.count for entry in facets.columns["creator"]} == {
        "Binder": 2,
        "Klinger, Julius": 2,
        "Lebend": 1,
    }
    assert {entry.value: entry.count for entry in facets.columns["thema"]} == {"Sport": 1, "Geld": 1}
    for bar in library.search(sort="date", facets=True).facets.years:
        assert library.search(year_from=bar.year_from, year_to=bar.year_to).total == bar.count


def test_extra_columns_are_private_until_published(source, store):
    build(source, store)
    collection = litfass.Collection(store)
    assert collection.search(q="007").results[0].metadata.keys() == {
        "title",
        "creator",
        "date",
        "identifier",
        "rights",
        "link",
    }
    cli("index", "--store", store, "--public", "Spender")
    assert collection.search(q="geheimrat").results[0].metadata["spender"] == "Geheimrat"
    cli("index", "--store", store, "--private", "spender")
    assert collection.search(q="geheimrat").results == []
    with pytest.raises(SourceError, match="no column 'Recht'"):
        litfass.index(store=store, withhold=["Recht=geschützt"])


def test_a_withheld_item_appears_nowhere(source, store, posters):
    shutil.copy(posters[4], source / "twin.jpg")
    build(source, store)
    hidden = ids_by_path(store)["4.jpg"]
    litfass.find_duplicates(store)
    lay_out(store)
    client = create_app(store=store).test_client()
    lists = [
        "/",
        "/search",
        "/search?ask=noch",
        "/duplicates",
        "/duplicates.csv",
        "/search.csv",
        "/search.json",
        f"/list?id={hidden}",
    ]
    lists += [f"/map?highlight={hidden}", "/api/search?sort=date&facets=1"]
    assert all(hidden in client.get(path).text for path in lists)

    assert litfass.index(store=store, withhold=["Rechte=geschützt"]).withheld == 1
    tiles = [f"/map/3/{x}/{y}.json" for x in range(8) for y in range(8)]
    for response in (*map(client.get, lists + tiles), client.post("/api/search", data=upload(posters[4]))):
        shown = response.text.partition("<footer")[0]  # The language link there repeats the address.
        assert (response.status_code, hidden in shown, "Lebend" in shown) == (200, False, False)
    for path in (
        "/items/{}",
        "/items/{}/thumbnail.jpg",
        "/items/{}/preview.jpg",
        "/api/items/{}",
        "/api/search?item={}",
    ):
        assert client.get(path.format(hidden)).status_code == 404
    litfass.index(store=store, release=["rights=Geschützt"])
    assert client.get(f"/items/{hidden}").status_code == 200


def test_a_row_waits_for_its_picture_and_withholds_it_from_the_start(source, store, posters):
    report = build(source, store, "file;title;gesperrt\nlater;Später;\nsecret;Geheim;ja\n")
    assert (report.rows_skipped[0].line, report.rows_skipped[0].reason) == (
        2,
        "there is no picture named later",
    )
    (source.parent / "katalog.csv").unlink()
    shutil.copy(posters[8], source / "Later.jpg")
    shutil.copy(posters[9], source / "secret.jpg")
    assert litfass.index(store=store).withheld == 1
    assert [result.path for result in litfass.Collection(store).search(q="spaeter").results] == ["Later.jpg"]


def test_doubtful_rows_describe_nothing_but_still_withhold(source, store, posters):
    shutil.copy(posters[8], source / "0.png")
    report = build(source, store, "file;title;withheld\n0;Welches?;x\n1;Eins;\n1;Anders;\n2;Zwei;\n2;Zwei;\n")
    assert ([problem.line for problem in report.rows_skipped], report.described, report.withheld) == (
        [2, 3, 4],
        1,
        2,
    )
    assert [item.metadata for item in litfass.Collection(store).sample(9) if item.metadata] == [
        {"title": "Zwei"}
    ]


def test_importing_again_updates_without_embedding_and_follows_a_rename(source, store):
    build(source, store)
    stamps = {file: file.stat().st_mtime_ns for file in store.glob("matrices/*")}
    (source.parent / "katalog.csv").write_text(
        TABLE.replace("Anleihe;Binder", "Lotterie;"), encoding="utf-16"
    )
    assert cli_json("index", "--store", store)["described"] == 5
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}
    (source / "3.jpg").rename(source / "moved.jpg")
    litfass.index(store=store)
    (result,) = litfass.Collection(store).search(q="lotterie").results
    assert (result.path, "creator" in result.metadata) == ("moved.jpg", False)


def test_catalogue_text_stays_text_in_pages_and_exports(library):
    client = create_app(store=library.store.path, public_url="https://example.org/plakate").test_client()
    pages = [client.get(f"/items/{item.id}").text for item in library.search(sort="date", top=3).results]
    assert [
        'href="javascript' in pages[0],
        'href="https://example.org/8"' in pages[1],
        "<b>" in pages[2],
    ] == [False, True, False]
    (row,) = csv.DictReader(client.get("/search.csv?q=bad").data.decode("utf-8-sig").splitlines())
    assert (row["title"], row["identifier"]) == ("'=Doeblinger Bad <b>", "009")
    (canvas,) = client.get("/search.json?q=bad").json["items"]
    assert (
        canvas["items"][0]["items"][0]["body"]["id"]
        == f"https://example.org/plakate/items/{row['id']}/preview.jpg"
    )


def test_lettering_is_read_once_found_and_marked_as_machine_read(source, store, posters, monkeypatch):
    for number in range(3, 8):
        (source / f"{number}.jpg").unlink()
    litfass.index(source, store=store, ocr=True)
    shutil.copy(posters[3], source / "3.jpg")
    litfass.index(store=store)
    collection = litfass.Collection(store)
    assert (numbers(collection.search(q="lakeside sailing")), numbers(collection.search(q="pattern"))) == (
        [1],
        [3],
    )
    (result,) = collection.search(q="pattern").results
    assert result.why == ["lettering"]
    assert "Read by a machine" in create_app(store=store).test_client().get(f"/items/{result.id}").text
    monkeypatch.setattr("rapidocr.RapidOCR", None)
    assert litfass.index(store=store).unchanged == 4


def test_a_row_that_found_its_picture_doesnt_describe_a_later_namesake(source, store, posters):
    build(source, store, "file;title\n0.jpg;Erstes\nlater.jpg;Zweites\n")
    for number, path in enumerate(("a/later.jpg", "b/later.jpg", "c/0.jpg"), 8):
        (source / path).parent.mkdir()
        shutil.copy(posters[number], source / path)
        litfass.index(store=store)
    assert {item.path for item in litfass.Collection(store).sample(11) if item.metadata} == {
        "0.jpg",
        "a/later.jpg",
    }
