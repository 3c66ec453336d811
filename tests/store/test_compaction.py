import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import litfass
from helpers import WITH_KEYPOINTS, cli_json
from litfass.errors import StoreError
from litfass.indexing.maintenance import verify_store
from litfass.projection import lay_out
from litfass.store.compaction import Compaction


@pytest.fixture
def worn(source, store, posters):
    """A store with three retired rows."""
    shutil.copy(posters[7], source / "twin.jpg")
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    litfass.find_duplicates(store)
    lay_out(store)
    for name in ("0.jpg", "2.jpg"):
        (source / name).unlink()
    shutil.copy(posters[9], source / "4.jpg")
    litfass.index(store=store)
    return store


def answers(collection, source):
    answer = collection.search(source / "4.jpg", facets=True)
    return {
        "results": [result.to_json() for result in answer.results],
        "matches": [match.id for match in answer.matches],
        "words": collection.search(q="twin").to_json(),
        "previews": [collection.preview(result.id) for result in answer.results],
        "duplicates": [[item.id for item in group] for group in collection.duplicates()],
        "map": collection.view().map_positions(result.id for result in answer.results),
    }


def test_an_open_collection_answers_the_same_afterwards(worn, source):
    collection = litfass.Collection(worn)
    before = answers(collection, source)
    view = collection.view()
    assert cli_json("compact", "--store", worn)["rows"] == 3
    assert answers(collection, source) == before
    assert view.item(before["matches"][0]).path == "4.jpg"
    assert verify_store(worn, repair=False) == []
    assert cli_json("compact", "--store", worn) == {"rows": 0, "bytes": 0}


def test_the_matrices_shrink_and_row_n_still_belongs_to_item_row_n(worn, source):
    assert litfass.compact(worn).bytes > 0
    assert {len(np.load(file)) for file in worn.glob("matrices/*")} == {7}
    with closing(sqlite3.connect(worn / "catalogue.sqlite")) as db:
        rows = dict(db.execute("SELECT CAST(path AS TEXT), row FROM items WHERE row IS NOT NULL"))
    assert rows == {item.path: item.row for item in litfass.Collection(worn).sample(9)}


def test_indexing_goes_on_and_a_file_that_returns_gets_its_id_back(worn, source, posters, tmp_path):
    litfass.compact(worn)
    shutil.copy(posters[0], source / "back.jpg")
    litfass.index(store=worn)
    litfass.index(source, store=tmp_path / "clean", **WITH_KEYPOINTS)
    found, clean = (
        litfass.Collection(store).search(posters[0]).matches[0] for store in (worn, tmp_path / "clean")
    )
    assert (found.path, found.id) == ("back.jpg", clean.id)
    assert verify_store(worn, repair=False) == []


def test_an_interrupted_compaction_changes_nothing(worn, source, monkeypatch):
    before = answers(litfass.Collection(worn), source)
    with monkeypatch.context() as patched:
        patched.setattr(Compaction, "commit", None)
        with pytest.raises(TypeError):
            litfass.compact(worn)
    assert answers(litfass.Collection(worn), source) == before
    assert litfass.compact(worn).rows == 3


def test_damage_is_not_copied_under_a_new_checksum(worn):
    with next(worn.glob("matrices/colour*")).open("r+b") as file:
        file.seek(2000)
        file.write(b"\xff" * 8)
    with pytest.raises(StoreError, match="litfass verify"):
        litfass.compact(worn)
