import io
import os
import re
import shutil

import numpy as np
import pytest

import litfass
from benchmarks import scenes
from litfass.images import read_picture
from litfass.search.models import Models
from litfass.web import create_app


def ids(answer):
    return [result.id for result in answer.results]


@pytest.fixture(scope="module")
def photo(posters):
    return scenes.detail(read_picture(posters[1]).pixels, np.random.default_rng(1))


@pytest.fixture
def described(described_store):
    return litfass.Collection(described_store)


def test_after_a_match_the_results_follow_the_held_poster_and_no_network_runs(collection, photo, monkeypatch):
    monkeypatch.setattr(Models, "describer", None)
    answer = collection.search(photo, top=12)
    held = answer.matches[0].id
    assert answer.follows == [held]
    assert ids(answer) == [held, *ids(collection.search(item=held, top=11))]


def test_a_filter_that_rules_the_held_poster_out_keeps_the_ranking(collection, photo):
    held = collection.search(photo).matches[0]
    folder = next(one.path for one in collection.sample(40) if one.path[:4] != held.path[:4]).partition("/")[
        0
    ]
    answer = collection.search(photo, folder=folder)
    assert answer.matches == []
    assert ids(answer) == ids(collection.search(item=held.id, folder=folder))


def test_a_region_around_a_detail_ranks_by_that_detail(collection, posters):
    answer = collection.search(posters[1], region="0.1,0.3,0.6,0.5")
    assert [match.kind for match in answer.matches] == ["detail"]
    assert answer.follows == []


def test_every_upload_gets_its_verdict(collection, client, posters):
    stranger = litfass.images.encode_jpeg(np.random.default_rng(0).integers(0, 255, (200, 150, 3), np.uint8))
    assert collection.search(*posters[:12], stranger).verdicts == ["held"] * 12 + ["not-held"]
    files = [(io.BytesIO(content), "upload.jpg") for content in (posters[0].read_bytes(), stranger)]
    assert re.search(r"Picture 2:</strong>\s*No copy", client.post("/search", data={"image": files}).text)


def test_siglip_ranks_centred_unless_told_otherwise(described, posters):
    def distances(**query):
        return [result.distance for result in described.search(posters[9], **query).results]

    assert distances() == distances(descriptor="siglip2", centre=True)
    assert distances(centre=False) == distances(descriptor="siglip2") != distances()


@pytest.mark.parametrize("words", ["a pizza", "ein Hund", "asdfghjkl"])
def test_what_no_poster_shows_finds_nothing(described, described_store, words):
    answer = described.search(ask=words)
    assert (answer.results, answer.total, answer.word_hits) == ([], 0, 0)
    assert len(described.search(ask=words, loose=True).results) == 8
    page = create_app(store=described_store).test_client().get("/search", query_string={"ask": words})
    assert "No item seems to show this" in page.text


def test_word_hits_come_first_with_their_count_and_guesses_under_their_own_heading(described_store):
    page = create_app(store=described_store).test_client().get("/search?ask=flowers").text
    parts = ["1 item has these words", "Flowers in name only", "Items that may show this", '"label">5<']
    assert sorted(parts, key=page.index) == parts


def test_filters_count_what_the_search_box_found(described_store, store, tmp_path):
    shutil.copytree(
        described_store,
        store,
        copy_function=lambda old, new: (os.link if "models" in old else shutil.copy)(old, new),
    )
    (tmp_path / "creators.csv").write_text("file,creator\n" + "".join(f"{n},Maler {n}\n" for n in range(8)))
    litfass.index(store=store, metadata=tmp_path / "creators.csv")
    answer = litfass.Collection(store).search(ask="sailing boats", facets=True)
    assert 0 < answer.total == len(answer.results) < 8
    assert {entry.value for entry in answer.facets.columns["creator"]} == {
        one.metadata["creator"] for one in answer.results
    }


def test_any_creator_can_be_found_and_a_chosen_one_stays_listed(library):
    library.scan(*(f"{number}.png" for number in range(30)))
    rows = [f"{number},Maler {number}" for number in range(29)] + ["29,Kolo Möser"]
    library.index("\n".join(["file,creator", *rows]))

    def creators(**query):
        facets = library.collection().search(sort="added", facets=True, **query).facets
        assert facets.distinct["creator"] == 30
        return [entry.value for entry in facets.columns["creator"]]

    assert len(creators()) == 12
    assert creators(find="creator=moser") == ["Kolo Möser"]
    assert creators(find="creator=maler 2")[0] == "Maler 2"
    assert all(name in creators(creator=name) for name in ("Maler 0", "Maler 28", "Kolo Möser"))
    page = create_app(store=library.store).test_client().get("/search?find:creator=kolo").text
    assert 'value="creator=Kolo Möser"' in page


def test_a_dislike_moves_its_like_to_the_end_of_a_list_and_keeps_the_order(collection):
    listed = ids(collection.search(sort="added", top=40))
    disliked = listed.pop(3)
    nearest = ids(collection.search(item=disliked, top=1))[0]
    after = ids(collection.search(sort="added", unlike=disliked, top=40))
    positions = [listed.index(one) for one in after]
    (drop,) = np.flatnonzero(np.diff(positions) < 0)
    assert sorted(after) == sorted(listed)
    assert after.index(nearest) > drop > len(after) / 2


def test_a_lone_colour_keeps_its_share_on_the_page(client):
    assert "<span>Green 20%</span>" in client.get("/search?colour=3f8457:20").text


def test_the_pages_fold_copies_and_the_api_does_not(client):
    def tiles(address):
        return client.get(address).text.count('<li class="tile"')

    assert (tiles("/search?top=48"), tiles("/search?top=48&fold=0")) == (37, 40)
    assert len(client.get("/api/search?sort=date&top=48").json["results"]) == 40


def test_what_is_on_most_posters_is_found(reference, store, tmp_path):
    for file in sorted(reference("posters/film").iterdir())[:20]:
        shutil.copy(file, tmp_path)
    litfass.index(tmp_path, store=store, descriptors=["siglip2"], identify=False)
    collection = litfass.Collection(store)
    assert [
        text for text in ("a man", "ein Mann", "people", "a face") if not collection.search(text=text).results
    ] == []


def test_what_the_search_box_found_can_be_sorted(described):
    found = described.search(ask="sailing boats", sort="added").results
    assert [result.row for result in found] == sorted(
        (one.row for one in described.search(ask="sailing boats").results), reverse=True
    )
    assert len(found) > 1
