import json

import pytest
import xxhash

from .harvesting import pairs


def versions(listing):
    return {path: stamp.version for path, stamp in listing.files.items()}


def test_nested_and_paged_collections_of_both_versions_are_walked(site):
    listing = site.walk("/top")
    names = ["two-sided/canvas-0", "two-sided/canvas-1", *(f"m{n}/canvas-1" for n in (2, 3, 4, 5))]
    assert list(listing.files) == [f"{site.host}/{name}".encode() for name in names]
    assert listing.failures == {}


def test_a_plain_canvas_has_the_version_that_existing_stores_hold(site):
    addresses = [f"{site.base}/originals/0.tif", f"{site.base}/image/0"]
    stored = xxhash.xxh3_64_intdigest(json.dumps(addresses).encode()) >> 1
    assert site.walk("/two-sided").files[f"{site.host}/two-sided/canvas-0".encode()] == (0, stored)


def test_each_crop_and_rotation_has_another_version(site):
    selectors = [{}, {"region": "0,0,9,9"}, {"region": "0,0,9,8"}, {"rotation": "90"}, {"rotation": "!90"}]
    bodies = [{"type": "SpecificResource", "source": site.image("a"), "selector": one} for one in selectors]
    site.manifest([site.canvas(str(number), body) for number, body in enumerate(bodies)])
    assert len(set(versions(site.walk()).values())) == 5


@pytest.mark.parametrize("canvas_id", ["{}/canvas/c1", "the/same", ""])
def test_inserting_a_canvas_renames_none_whose_names_collide(site, canvas_id):
    canvases = [site.canvas(name, id=canvas_id.format(name)) for name in ("new", "a", "b", "c")]
    site.manifest(canvases[1:])
    before = versions(site.walk())
    site.manifest(canvases)
    assert len(before) == 3
    assert before.items() < versions(site.walk()).items()


def test_a_canvas_that_is_listed_twice_keeps_both_places(site):
    site.manifest([site.canvas("a"), site.canvas("a")])
    assert len(site.walk().files) == 2


def test_a_manifests_canvases_are_one_object_in_order(site):
    site.manifest([site.canvas("b", metadata=pairs(("Title", "album"), ("Note", "torn"))), site.canvas("a")])
    records = site.walk().records.values()
    assert [record[1:] for record in records] == [(f"{site.host}/m", 1), (f"{site.host}/m", 2)]


@pytest.mark.parametrize("label", ["Title", "Creator", "Date", "Signatur"])
def test_a_canvas_with_an_identity_of_its_own_is_an_object_by_itself(site, label):
    site.manifest([site.canvas("a", metadata=pairs((label, "1912"))), site.canvas("b")])
    assert [record.part_of for record in site.walk().records.values()] == ["", f"{site.host}/m"]


def test_addresses_without_a_scheme_take_their_documents(site):
    site.manifest([site.canvas("a")])
    document = json.dumps(site.server.documents["/m"]).replace("http://", "//")
    site.server.documents["/m"] = json.loads(document)
    site.collection([{"id": f"//{site.host}/m", "type": "Manifest"}])
    assert site.open_all("/c") == [None]


def test_a_malformed_canvas_fails_alone(site):
    broken = {"type": "SpecificResource", "source": site.image("a"), "selector": {"region": "left half"}}
    site.manifest([site.canvas("a", broken), None, {"id": "no/image"}, site.canvas("b")])
    listing = site.walk()
    assert list(listing.files) == [f"{site.host}/m/canvas-b".encode()]
    assert len(listing.failures) == 2


def test_an_interrupted_harvest_resumes_without_fetching_documents(site):
    site.source("/top").walk()
    site.server.requests.clear()
    assert len(site.walk("/top").files) == 6
    assert site.requested() == []
    assert not list(site.scratch.glob("harvest*"))
