"""An object shows once, by its best picture."""

import csv
import shutil

import pytest

import litfass
from helpers import WITH_KEYPOINTS, cli_json
from library import Library
from litfass.web import create_app

FILES = ["P-1_r", "P-1_v", "a/P-2_001", "b/P-2_002", "b/P-2_003", "P-3"]


@pytest.fixture(scope="module")
def held(posters, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("objects"))
    for name, poster in zip(FILES, [*posters[:4], posters[3], posters[5]], strict=True):
        (library.scans / name).parent.mkdir(exist_ok=True)
        shutil.copy(poster, library.scans / f"{name}.jpg")
    table = (
        "Signatur;Titel;Künstler;Jahr\nP-1;Ball;Binder;1912\nP-2;Album;Binder;1913\nP-3;Zirkus;Klinger;1914\n"
    )
    litfass.index(library.scans, store=library.store, metadata=library.export(table), **WITH_KEYPOINTS)
    litfass.find_duplicates(library.store)
    return library


def paths(items):
    return [item.path.removesuffix(".jpg") for item in items]


def test_a_search_by_picture_shows_each_object_by_its_nearest_picture(held, posters):
    answer = held.collection().search(posters[1])
    assert paths(answer.results)[0] == "P-1_v"
    assert sorted(result.object.pictures for result in answer.results) == [1, 2, 3]
    assert answer.total == len(held.collection()) == 3


def test_an_object_matches_once(held, posters):
    assert paths(held.collection().search(posters[3]).matches) == ["b/P-2_002"]


def test_pages_of_results_join_up(held, posters):
    whole = held.collection().search(posters[3]).results
    paged = [held.collection().search(posters[3], top=1, offset=offset) for offset in range(3)]
    assert [answer.results[0] for answer in paged] == whole
    assert [answer.more for answer in paged] == [True, True, False]


def test_browsing_shows_first_pictures_and_a_named_item_takes_its_object_along(held):
    assert paths(held.collection().search(sort="date").results) == ["P-1_r", "a/P-2_001", "P-3"]
    like = held.collection().search(item=held.id_of("P-1_v.jpg"))
    assert {result.metadata["title"] for result in like.results} == {"Album", "Zirkus"}


def test_an_object_unfolds_in_reading_order_or_by_distance(held, posters):
    one = held.id_of("b/P-2_003.jpg")
    unfolded = cli_json("search", "--object", one, "--store", held.store)
    assert [result["path"] for result in unfolded["results"]] == [f"{name}.jpg" for name in FILES[2:5]]
    assert unfolded["total"] == 3
    assert paths(held.collection().search(posters[3], object=one).results) == [*FILES[3:5], FILES[2]]


def test_facets_count_objects_as_choosing_them_would(held):
    facets = held.collection().search(sort="date", facets=True).facets
    counts = {(column, entry.value): entry.count for column, some in facets.columns.items() for entry in some}
    assert counts == {
        ("creator", "Binder"): 2,
        ("creator", "Klinger"): 1,
        ("folder", "a"): 1,
        ("folder", "b"): 1,
    }
    assert [bar.count for bar in facets.years] == [1, 1, 1]


def test_copies_within_one_object_are_no_duplicates(held):
    assert held.collection().duplicates() == []


def test_exports_list_an_object_once_and_its_page_shows_all_its_pictures(held):
    client = create_app(store=held.store).test_client()
    rows = list(csv.DictReader(client.get("/search.csv").data.decode("utf-8-sig").splitlines()))
    assert [(row["identifier"], row["pictures"]) for row in rows] == [("P-1", "2"), ("P-2", "3"), ("P-3", "")]
    assert len(client.get("/search.json").json["items"]) == 3
    page = client.get(f"/items/{held.id_of('b/P-2_002.jpg')}").text
    assert all(f"items/{held.id_of(f'{name}.jpg')}/thumbnail.jpg" in page for name in FILES[2:5])


def test_years_before_the_common_era_sort_and_filter(library):
    library.scan("a.jpg", "b.jpg", "c.jpg")
    library.index("file;date\na.jpg;\nb.jpg;1912\nc.jpg;300 BC\n")
    assert paths(library.collection().search(sort="date", facets=True).results) == ["c", "b", "a"]
    assert paths(library.collection().search(year_to=1000).results) == ["c"]
