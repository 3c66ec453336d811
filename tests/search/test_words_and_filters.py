import csv
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import litfass
from helpers import QUICK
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
    return litfass.index(source, store=store, metadata=file, **QUICK, **options)


@pytest.fixture(scope="module")
def catalogued(posters, tmp_path_factory):
    (source := tmp_path_factory.mktemp("catalogued") / "source").mkdir()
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
def test_words_find_their_spellings_and_compounds(catalogued, words, found):
    assert numbers(catalogued.search(q=words)) == found


@given(st.text(max_size=30))
def test_any_text_is_just_text(catalogued, words):
    assert catalogued.search(q=f"{words} unfindable").results == []


def test_filters_apply_before_the_top_n_of_any_query(catalogued, posters):
    assert numbers(catalogued.search(posters[0], top=1, creator="Binder", q="anleihe")) == [3]
    assert numbers(catalogued.search(year_from=1914, year_to=1914, sort="-date")) == [1, 0]
    assert numbers(catalogued.search(colour="ffffff", facet="thema=Geld", folder="box1", year_to=2000)) == [1]
    assert numbers(catalogued.search(sort="date"))[:4] == [0, 1, 2, 4]
    assert numbers(catalogued.search(facet=["thema=Geld", "thema=Verkehr"], sort="date")) == [0, 1, 3]


def test_facet_counts_are_what_choosing_them_gives(catalogued):
    facets = catalogued.search(creator="Binder", facets=True).facets
    assert {entry.value: entry.count for entry in facets.columns["creator"]} == {
        "Binder": 2,
        "Klinger, Julius": 2,
        "Lebend": 1,
    }
    assert {entry.value: entry.count for entry in facets.columns["thema"]} == {"Sport": 1, "Geld": 1}
    for bar in catalogued.search(sort="date", facets=True).facets.years:
        assert catalogued.search(year_from=bar.year_from, year_to=bar.year_to).total == bar.count


def test_catalogue_text_stays_text_in_pages_and_exports(catalogued):
    client = create_app(store=catalogued.store.path, public_url="https://example.org/plakate").test_client()
    pages = [client.get(f"/items/{item.id}").text for item in catalogued.search(sort="date", top=3).results]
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
