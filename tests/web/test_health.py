"""What the server and `status` say when the store or the last run is in trouble."""

import os
import shutil
import subprocess
import sys
import weakref

import pytest

import litfass
from helpers import WITH_KEYPOINTS, cli, cli_json, upload
from litfass.derivations.search_indexes import SearchIndexes
from litfass.errors import SourceError, StoreError
from litfass.web import create_app


@pytest.fixture
def served(source, store):
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    client = create_app(store=store).test_client()
    assert client.post("/search", data=upload(source / "0.jpg")).status_code == 200
    return client


@pytest.mark.parametrize("file", ["matrices/colour*", "indexes/*/points.npy"])
def test_a_mapped_file_that_is_cut_short_gives_503_until_it_is_repaired(served, source, store, file):
    os.truncate(next(store.glob(file)), 200)
    assert served.post("/api/search", data=upload(source / "0.jpg")).status_code == 503
    assert served.get("/healthz").status_code == 503
    cli("verify", "--store", store)
    assert served.post("/api/search", data=upload(source / "0.jpg")).json["matches"]
    assert served.get("/healthz").status_code == 200


def test_a_backup_can_be_restored_under_a_live_server(served, source, store, posters, tmp_path):
    backup = shutil.copytree(store, tmp_path / "backup")
    shutil.copy(posters[9], source / "new.jpg")
    litfass.index(store=store)
    assert "new" in served.get("/search").text
    shutil.copytree(backup, store, dirs_exist_ok=True)
    assert "8 items" in served.get("/search").text
    assert served.post("/api/search", data=upload(source / "0.jpg")).json["matches"][0]["path"] == "0.jpg"


@pytest.mark.parametrize("result", ["failed", "incomplete", "interrupted"])
def test_a_nightly_run_that_went_wrong_shows_until_one_succeeds(served, source, store, result):
    offline = source.rename(source.with_name("offline"))
    if result == "interrupted":
        dying = "import os, sys, litfass.sources as s; s.FolderSource.walk = lambda _: os._exit(9)\n"
        dying += "import litfass; litfass.index(store=sys.argv[1])"
        subprocess.run([sys.executable, "-c", dying, store])
    else:
        cli("index", "--store", store, *([source] if result == "failed" else []))
    assert cli_json("status", "--store", store)["last_run"]["result"] == result
    assert result in cli("status", "--store", store).stdout
    assert served.get("/healthz").json == {
        "status": "degraded",
        "items": 8,
        "last_run": result,
        "unfinished": [],
    }
    assert "litfass_last_run_failed 1.0" in served.get("/metrics").text
    offline.rename(source)
    litfass.index(store=store)
    assert served.get("/healthz").json["status"] == "ok"
    assert "litfass_last_run_failed 0.0" in served.get("/metrics").text


def test_a_failure_elsewhere_is_not_blamed_on_the_store(served, store, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LITFASS_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(SourceError, match="file/cache") as raised:
        litfass.index(store=store, descriptors=["efficientnet-b0"])
    assert not isinstance(raised.value, StoreError)


def test_while_the_keypoint_index_lags_no_poster_is_called_not_held(
    served, source, store, posters, monkeypatch
):
    shutil.copy(posters[9], source / "new.jpg")
    monkeypatch.setattr(SearchIndexes, "update", lambda *_: None)
    litfass.index(store=store)
    assert not served.post("/api/search", data=upload(posters[9])).json["identified"]
    assert "still being indexed" in served.post("/search", data=upload(posters[9])).text
    checked = cli("search", source, "--store", store).stdout
    assert "new.jpg,unknown" in checked
    assert "0.jpg,yes" in checked


def test_a_dropped_descriptors_model_is_let_go(source, store):
    litfass.index(source, store=store, descriptors=["lbp", "colour-histogram"], identify=False)
    collection = litfass.Collection(store)
    snapshot = collection.store.snapshot()
    loaded = weakref.ref(collection.models.describer(snapshot, snapshot.matrices["lbp"]))
    litfass.index(store=store, drop=["lbp"])
    collection.search(source / "0.jpg")
    assert loaded() is None
