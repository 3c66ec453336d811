from dataclasses import replace

import pytest

import litfass
from helpers import QUICK, WITH_KEYPOINTS, cli, counts, ids_by_path
from iiif_server import FULL, SERVICES, IiifServer
from litfass.indexing import run
from litfass.sources.iiif import fetching
from litfass.store.writer import StoreWriter


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(fetching, "_FIRST_BACKOFF_SECONDS", 0.001)
    with IiifServer() as running:
        yield running
        running.shutdown()


def harvest(server, store, **options):
    return litfass.index(f"{server.base}/top", store=store, **{"rate": 1000, **WITH_KEYPOINTS, **options})


def test_nested_and_paged_collections_of_both_versions_are_harvested(server, store, posters):
    report = harvest(server, store, language="de")
    assert (report.added, report.failed) == (6, [])
    matches = [litfass.Collection(store).search(poster).matches[0] for poster in posters[:6]]
    assert matches[1].metadata == {
        "title": "Flugblatt (verso)",
        "creator": "A; B",
        "date": "1918",
        "attribution": "The Archive",
        "link": f"{server.base}/two-sided",
    }
    assert matches[3].metadata == {
        "title": "Plakat 3",
        "rights": "http://creativecommons.org/licenses/by/4.0/",
        "attribution": "The Library",
        "link": f"{server.base}/record/3",
    }
    assert (matches[0].width, matches[0].height) == FULL
    sizes = {path.split("/")[2]: path.split("/")[4] for _, path in server.requests if "/full/" in path}
    assert sizes == {"0": "723,", "1": "1005,", "2": "723,", "3": "1005,1422", "4": "600,"}


def test_a_rerun_fetches_no_image_and_follows_the_manifests(server, store):
    harvest(server, store)
    server.requests.clear()
    server.documents["/m2"]["label"] = {"en": ["Corrected"]}
    server.documents["/nested"]["items"].pop()
    assert counts(litfass.index(store=store)) == (0, 0, 5, 1)
    assert not [path for _, path in server.requests if "image" in path]
    assert litfass.Collection(store).search(q="corrected").total == 1


@pytest.mark.parametrize("down", ["/", "/page2", "/m3", "/two-sided"])
def test_an_outage_is_reported_and_removes_nothing(server, store, down):
    harvest(server, store)
    server.faults[down] = [(503, {})] * 99
    report = litfass.index(store=store, allow_mass_removal=True)
    assert (report.removed, len(ids_by_path(store))) == (0, 6)
    assert (down in report.failed[0].path, report.failed[0].reason) == (True, "the server answered 503")


def test_every_skipped_manifest_is_reported_and_only_http_is_fetched(server, store, posters):
    server.documents["/m2"] = {"type": "Manifest", "items": "nonsense"}
    server.faults["/m3"] = [(302, {"Location": posters[0].as_uri()})]
    server.documents["/m5"]["items"][0]["items"][0]["items"][0]["body"] = {
        "id": posters[0].as_uri(),
        "type": "Image",
    }
    del server.documents["/m4"]
    report = harvest(server, store)
    reasons = {failure.path.split("/")[1]: failure.reason for failure in report.failed}
    assert (report.added, sorted(reasons), "only http" in reasons["m5"]) == (
        2,
        ["m2", "m3", "m4", "m5"],
        True,
    )
    assert "only http" in cli("index", "ftp://127.0.0.1/top", "--store", store).stderr


def test_the_rate_and_retry_after_are_honoured(server, store):
    server.faults["/page1"] = [(429, {"Retry-After": "1"})]
    assert harvest(server, store, rate=20).added == 6
    refused, retried = (moment for moment, path in server.requests if path == "/page1")
    later = [moment for moment, _ in server.requests if moment >= retried]
    assert retried - refused >= 1
    assert later[-1] - later[0] >= (len(later) - 2) / 20


def test_an_interrupted_harvest_resumes_without_fetching_the_manifests_again(server, store, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(run, "add_files", None)
        with pytest.raises(TypeError):
            harvest(server, store)
    server.requests.clear()
    assert litfass.index(store=store).added == 6
    assert all(path.startswith(("/image", "/plain")) for _, path in server.requests)
    assert not list(store.glob("harvest*"))


def canvas(server, name, image):
    body = {"id": f"{server.base}/image/{image}/full/723,/0/default.jpg", "type": "Image"}
    page = {"type": "AnnotationPage", "items": [{"motivation": "painting", "body": body}]}
    return {"id": f"{server.base}/{name}", "type": "Canvas", "items": [page]}


@pytest.mark.parametrize("naming", ["{image}/canvas/c1", "canvas/{position}"])
def test_ids_and_decisions_survive_an_inserted_canvas(server, library, naming):
    def publish(*images):
        canvases = [
            canvas(server, naming.format(image=one, position=at), one) for at, one in enumerate(images)
        ]
        server.documents["/book"] = {"type": "Manifest", "label": {"none": ["Book"]}, "items": canvases}
        litfass.index(f"{server.base}/book", store=library.store, rate=1000, **QUICK)
        (pictures,) = library.objects("staff")
        return [item.id for item in pictures]

    first, second = publish(0, 2)
    library.nightly(withhold=[f"id={second}"])
    SERVICES[9] = SERVICES[0]
    try:
        inserted, *rest = publish(9, 0, 2)
    finally:
        del SERVICES[9]
    assert rest == [first, second]
    assert {item.id for item in library.pictures().values()} == {inserted, first}


def test_a_key_in_the_address_reaches_no_public_field(server, library):
    server.documents["/m2?apikey=hunter2"] = {**server.documents["/m2"], "homepage": []}
    litfass.index(f"{server.base}/m2?apikey=hunter2", store=library.store, rate=1000, **QUICK)
    (item,) = library.pictures().values()
    assert "/m2" in item.metadata["link"]
    assert "hunter2" not in str(item.to_json())


def test_a_label_that_restricts_can_vanish_from_a_harvest_without_lifting_anything(server, library):
    labelled = server.documents["/two-sided"]["metadata"]
    harvest(server, library.store, withhold=["Notiz=intern"])
    assert len(library.public()) == 4
    labelled[-1]["label"] = "Bemerkung"
    assert "'notiz'" in library.nightly().refused[0]
    assert len(library.public()) == 4
    labelled[-1] = {"label": "Notiz", "value": "frei"}
    assert len(library.nightly().released) == 2


def test_a_renamed_label_is_noticed_during_an_outage(server, library):
    harvest(server, library.store, withhold=["Notiz=intern"])
    server.documents["/two-sided"]["metadata"][-1]["label"] = "Bemerkung"
    del server.documents["/m3"]
    assert "'notiz'" in library.nightly().refused[0]
    assert len(library.public()) == 4


def test_a_label_is_not_missed_because_its_manifest_is_down(server, library):
    harvest(server, library.store, withhold=["Notiz=intern"])
    del server.documents["/two-sided"]
    assert not any("'notiz'" in refusal for refusal in library.nightly().refused)
    assert len(library.public()) == 4


@pytest.mark.parametrize("is_asked_first", [False, True])
def test_a_label_that_is_accepted_as_missing_keeps_its_restrictions(server, library, is_asked_first):
    labelled = server.documents["/two-sided"]["metadata"]
    harvest(server, library.store, withhold=["Notiz=intern"])
    labelled.pop()
    if is_asked_first:
        assert library.nightly().refused
    for report in (library.nightly(accept_missing=["Notiz"]), library.nightly()):
        assert (report.refused, report.released) == ([], [])
    assert len(library.public()) == 4
    labelled.append({"label": "Notiz", "value": "frei"})
    assert len(library.nightly().released) == 2


def test_a_label_that_format_1_kept_private_stays_so(server, library):
    harvest(server, library.store)
    with StoreWriter.open(library.store) as writer, writer.change() as change:
        (origin,) = writer.origins()
        change.import_records(replace(origin, apart=["fotograf"]), [], is_whole=False)
    server.documents["/m2"]["metadata"] = [{"label": "Fotograf", "value": "Geheim"}]
    library.nightly()
    assert not any("Geheim" in item.metadata.values() for item in library.pictures().values())
    library.nightly(public=["Fotograf"])
    assert any(item.metadata.get("fotograf") == "Geheim" for item in library.pictures().values())
