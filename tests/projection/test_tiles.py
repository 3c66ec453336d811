import shutil
import threading
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

import litfass
from clusters import CLUSTERS, PER_CLUSTER
from litfass.errors import StoreError
from litfass.search import map_subjects
from litfass.search.map_tiles import MapTiles
from litfass.search.map_vocabulary import SUBJECTS
from litfass.web import create_app


def pictures_at(view, zoom):
    return [
        one for x, y in product(range(2**zoom), repeat=2) for one in view.map_tile(zoom, x, y)["pictures"]
    ]


def labels_at(view, zoom, language="en"):
    addresses = product(range(2**zoom), repeat=2)
    return [one for x, y in addresses for one in view.map_labels(zoom, x, y, language)["labels"]]


def names(view, language="en"):
    return {label["text"] for zoom in range(3) for label in labels_at(view, zoom, language)}


def test_regions_are_named_by_what_is_distinctive_and_public(clusters):
    """Not by a filing folder, a stop word, a word that all titles have, or a private column."""
    assert names(clusters.collection().view()) - {"1920–1929"} == {"Circus", "Klinger", "Wahl", "1923"}


def test_a_name_lies_on_its_cluster(clusters):
    view = clusters.collection().view()
    tiles = MapTiles.of(view)
    folders = {"Circus": "circus", "Klinger": "scans", "Wahl": "box_7"}
    for label in labels_at(view, 1):
        (nearest,) = view.items_at([np.linalg.norm(tiles.positions - label["at"], axis=1).argmin()])
        assert nearest.path.startswith(folders.get(label["text"], "0042"))


def test_restricted_items_name_nothing_for_the_public(clusters, tmp_path):
    store = shutil.copytree(clusters.store, tmp_path / "store")
    public = litfass.Collection(store)
    assert "Klinger" in names(public.view())
    litfass.withhold(
        *(item.id for path, item in clusters.pictures().items() if path.startswith("scans/")), store=store
    )
    assert "Klinger" not in names(public.view())
    assert "Klinger" in names(public.view("staff"))
    assert "Klinger" not in create_app(store=store).test_client().get("/map/0/0/0/labels.json").text


@pytest.mark.parametrize("zoom", range(4))
def test_every_object_is_stood_for_once_and_no_two_pictures_share_a_cell(clusters, zoom):
    pictures = pictures_at(clusters.collection().view(), zoom)
    assert sum(picture["count"] for picture in pictures) == PER_CLUSTER * len(CLUSTERS)
    cells = []
    for picture in pictures:
        side = 2 ** (zoom + 3 - picture["level"])
        cells += product(*(range(start * side, (start + 1) * side) for start in picture["cell"]))
    assert len(set(cells)) == len(cells)


def test_a_picture_stays_when_zooming_in(clusters):
    view = clusters.collection().view()
    coarse, fine = ({picture["id"] for picture in pictures_at(view, zoom)} for zoom in (1, 2))
    assert coarse < fine


def test_a_tile_beyond_the_map_is_not_found(clusters):
    client = create_app(store=clusters.store).test_client()
    for address in ("0/1/0", "2/0/4", "14/0/0", f"{10**30}/0/0"):
        assert client.get(f"/map/{address}.json").status_code == 404
        assert client.get(f"/map/{address}/labels.json").status_code == 404


@pytest.fixture
def seeing(clusters, monkeypatch):
    """A collection whose text tower waits to be let go, and takes "flowers" for the first yellow picture."""
    collection = clusters.collection()
    snapshot = collection.view().snapshot
    record = snapshot.matrices["colour-histogram"]
    yellow = snapshot.matrix(record)[clusters.pictures()["0042/0.png"].row]
    nothing = np.zeros_like(yellow)
    encoder = SimpleNamespace(
        encode=lambda phrase: yellow / (yellow @ yellow) if phrase == "flowers" else nothing,
        gibberish=nothing,
    )
    may_load = threading.Event()
    monkeypatch.setattr(map_subjects, "text_descriptor", lambda _: record)
    monkeypatch.setattr(collection.models, "text_encoder", lambda *_: may_load.wait(10) and encoder)
    return collection, may_load


def encoded(collection):
    map_subjects.subject_vectors(collection.view().snapshot, collection.models).result()
    return collection.view()


def test_no_request_waits_for_the_subjects_which_come_in_the_visitors_language(seeing):
    collection, may_load = seeing
    assert collection.view().map_labels(0, 0, 0)["provisional"]
    assert "Flowers" not in names(collection.view())
    may_load.set()
    view = encoded(collection)
    assert not view.map_labels(0, 0, 0)["provisional"]
    assert names(view) - names(view, "de") == {"Flowers"}
    assert names(view, "de") - names(view) == {"Blumen"}


def test_the_map_does_without_a_text_tower_that_fails(seeing, monkeypatch):
    def fail(*_):
        raise StoreError("damaged")

    collection, _ = seeing
    monkeypatch.setattr(collection.models, "text_encoder", fail)
    tile = encoded(collection).map_labels(0, 0, 0)
    assert tile["labels"]
    assert not tile["provisional"]


def test_no_two_subjects_have_one_name():
    assert len({one.english for one in SUBJECTS}) == len({one.german for one in SUBJECTS}) == len(SUBJECTS)
