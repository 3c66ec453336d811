import os
import shutil
import signal
import subprocess
import time

import pytest

import litfass
from benchmarks.harness import serving
from helpers import LITFASS, WITH_KEYPOINTS, cli, cli_json, upload
from litfass.errors import DescriptorError, OptionError, StoreBusyError
from litfass.indexing.options import IndexOptions
from litfass.indexing.run import run_index
from litfass.store.activity import current_activity
from litfass.store.giving_way import is_locked
from litfass.store.writer import StoreWriter
from litfass.web import create_app

LIGHT = {"siglip2": False, "ocr": False}


def unfinished(store):
    return [stage["stage"] for stage in litfass.Collection(store).status()["stages"]]


def offers(store):
    return {name for name, is_there in litfass.Collection(store).status()["offers"].items() if is_there}


def plan_only(source, store, **options):
    """What a full run leaves behind if it is killed before its first stage."""
    run_index(IndexOptions(source, store=store, full=True, **WITH_KEYPOINTS | options), stages=())


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.mark.networks
def test_a_full_run_gives_everything(source, store):
    report = cli_json("index", source, "--store", store, "--full", "--descriptor", "colour-histogram")
    assert report["stages_left_out"] == {}
    assert offers(store) == {"identify", "text", "colour", "lettering", "duplicates", "map"}
    assert unfinished(store) == []
    assert litfass.Collection(store).search(source / "1.jpg").descriptor == "siglip2"
    assert cli_json("verify", "--store", store)["damage"] == []


def test_a_plain_run_leaves_planned_stages_to_the_next_full_run(source, store, posters):
    plan_only(source, store, **LIGHT)
    shutil.copy(posters[9], source / "new.jpg")
    assert litfass.index(store=store).added == 1
    assert cli_json("verify", "--store", store)["damage"] == []
    assert unfinished(store) == ["duplicates", "map"]
    assert "Not complete yet: finding copies, the map." in create_app(store=store).test_client().get("/").text

    litfass.index(store=store, full=True)
    assert unfinished(store) == []
    assert offers(store) == {"identify", "colour", "duplicates", "map"}
    assert "Not complete" not in create_app(store=store).test_client().get("/").text


def test_a_stage_stays_off_until_it_is_switched_on(source, store):
    litfass.index(source, store=store, full=True, map=False, duplicates=False, **LIGHT | WITH_KEYPOINTS)
    litfass.index(store=store, full=True)
    assert offers(store) == {"identify", "colour"}
    litfass.index(store=store, duplicates=True)
    assert offers(store) == {"identify", "colour", "duplicates"}


def test_a_stage_without_its_model_says_so_and_the_rest_go_on(source, store, monkeypatch):
    def no_hub(*_):
        raise DescriptorError("the hub is out of reach")

    monkeypatch.setattr("litfass.indexing.stages.add_descriptor", no_hub)
    (source / "7.jpg").unlink()
    report = litfass.index(source, store=store, full=True, map=False, **WITH_KEYPOINTS)
    assert report.stages_left_out == {"siglip2": "the hub is out of reach"}
    assert "lettering" in offers(store)
    assert "the hub is out of reach" in cli("status", "--store", store).stdout
    assert create_app(store=store).test_client().get("/healthz").json["unfinished"] == []


@pytest.mark.networks
def test_an_interrupted_siglip_stage_resumes_and_costs_a_plain_run_nothing(
    source, store, posters, monkeypatch
):
    append = StoreWriter.append

    def append_and_stop(writer, files, vectors, **options):
        append(writer, files, {key: rows[:3] for key, rows in vectors.items()}, **options)
        raise KeyboardInterrupt

    litfass.index(source, store=store, **WITH_KEYPOINTS)
    with monkeypatch.context() as patch:
        patch.setattr(StoreWriter, "append", append_and_stop)
        with pytest.raises(KeyboardInterrupt):
            litfass.index(store=store, siglip2=True)
    (stage,) = litfass.Collection(store).status()["stages"]
    shutil.copy(posters[9], source / "new.jpg")
    litfass.index(store=store)
    assert litfass.Collection(store).status()["stages"] == [stage | {"total": 9}]
    assert litfass.Collection(store).search(source / "1.jpg").descriptor == "colour-histogram"

    litfass.index(store=store, siglip2=True)
    for file in source.iterdir():
        first = litfass.Collection(store).search(file, identify=False).results[0]
        assert (first.path, first.distance) == (file.name, 0)


def test_while_files_are_still_to_come_no_poster_is_called_not_held(source, store, posters, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    litfass.index(source, store=store, **WITH_KEYPOINTS)
    shutil.copy(posters[9], source / "new.jpg")
    with monkeypatch.context() as patch:
        patch.setattr("litfass.indexing.run.add_files", killed)
        with pytest.raises(KeyboardInterrupt):
            litfass.index(store=store)
    answer = litfass.Collection(store).search(posters[9], posters[1])
    assert (answer.verdicts, answer.identified, answer.unfinished) == (
        ["unknown", "held"],
        False,
        ["pictures"],
    )
    assert (
        "No copy" not in create_app(store=store).test_client().post("/search", data=upload(posters[9])).text
    )

    (source / "broken.jpg").write_text("no picture")
    litfass.index(store=store)
    assert litfass.Collection(store).search(posters[9], posters[20]).verdicts == ["held", "not-held"]


def test_the_default_descriptor_can_be_chosen_and_must_exist(library):
    library.scan("a.png", "b.png")
    library.index(default_descriptor="palette")
    library.nightly()
    assert library.collection().search(library.scans / "a.png").descriptor == "palette"
    with pytest.raises(OptionError, match="did you mean 'palette'"):
        library.nightly(default_descriptor="pallete")
    library.nightly(default_descriptor="auto")
    assert library.collection().search(library.scans / "a.png").descriptor == "colour-histogram"


def test_a_second_indexer_is_refused_at_once(library):
    library.scan("a.png")
    library.index()
    with StoreWriter.open(library.store), pytest.raises(StoreBusyError):
        library.nightly()


def test_a_server_answers_while_it_indexes_and_gives_way_to_a_table(posters, tmp_path, store):
    (source := tmp_path / "many").mkdir()
    for number, poster in enumerate(posters[:20]):
        shutil.copy(poster, source / f"{number}.jpg")
    (tmp_path / "table.csv").write_text("file,withheld\n3,yes\n")
    litfass.index(source, store=store, **WITH_KEYPOINTS)

    with serving(*LITFASS, "serve", source, "--store", store, "--no-siglip2", "--no-map") as server:
        wait_for(lambda: "lettering" in offers(store))
        assert server.client.json("/healthz")["unfinished"] == ["ocr"]
        assert litfass.index(store=store, metadata=tmp_path / "table.csv").withheld == 1
        assert server.client.json("/healthz")["items"] == 19
        wait_for(lambda: server.client.json("/healthz")["unfinished"] == [])
        assert server.client.json("/api/search?q=lakeside")["results"][0]["why"] == ["lettering"]


def test_serving_a_folder_without_pictures_fails_with_the_cause(tmp_path, store):
    (tmp_path / "empty").mkdir()
    done = subprocess.run(
        [*LITFASS, "serve", tmp_path / "empty", "--store", store], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 1
    assert "no pictures" in done.stderr


def test_a_map_that_cannot_be_made_holds_no_other_stage_up(library):
    library.scan("a.png", "b.png")
    report = library.index(descriptors=["spatial-chromatic"], full=True, siglip2=False)
    assert list(report.stages_left_out) == ["map"]
    assert "lettering" in offers(library.store)
    assert library.nightly(descriptors=["lbp"], full=True).stages_left_out == {}


def test_files_that_failed_before_count_as_still_to_come_once_they_can_be_read(library, monkeypatch):
    library.scan("a.png", "b.png", "c.png")
    whole = {name: (library.scans / name).read_bytes() for name in ("b.png", "c.png")}
    for name in whole:
        (library.scans / name).write_bytes(b"half")
    library.index()
    for name, content in whole.items():
        (library.scans / name).write_bytes(content)

    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("litfass.derivations.protocol._COMMIT_ITEMS", 1)
    monkeypatch.setattr("litfass.indexing.adding._Pace.keep", stop)
    with pytest.raises(KeyboardInterrupt):
        library.nightly()
    assert unfinished(library.store) == ["pictures"]


def test_killing_a_servers_whole_group_leaves_no_indexer(demo, store):
    command = [*LITFASS, "serve", demo, "--store", store, "--port", "0", "--no-siglip2", "--no-map"]
    with subprocess.Popen(command, process_group=0, stderr=subprocess.DEVNULL) as server:
        wait_for(lambda: (activity := current_activity(store)) and activity.stage == "ocr")
        os.killpg(server.pid, signal.SIGKILL)
    wait_for(lambda: not is_locked(store / "writer.lock"))
    assert unfinished(store) == ["ocr"]
