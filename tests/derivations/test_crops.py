import numpy as np
import pytest
from PIL import Image

import litfass
from benchmarks.scanner import scan_of
from desk import Desk
from helpers import QUICK, cli_json
from litfass.images import read_picture
from litfass.indexing.maintenance import apply_crops
from litfass.nearest import compressed

SEED = 2  # A colour chart and a ruler, on felt.


@pytest.fixture
def scanned(library, posters, monkeypatch):
    """A poster as it is, the same on a scanner's bed, and two others."""
    monkeypatch.setattr("litfass.staff.background.start", lambda store: None)
    scan, library.truth = scan_of(read_picture(posters[1]).pixels, SEED)
    Image.fromarray(scan).save(library.scans / "scan.png")
    for name, number in (("clean", 1), ("other", 2), ("third", 5)):
        Image.open(posters[number]).save(library.scans / f"{name}.png")
    return library


def distance_to_clean(library, **query):
    results = library.collection().search(item=library.id_of("clean.png"), identify=False, **query).results
    return next(result.distance for result in results if result.path == "scan.png")


def shape(jpeg):
    picture = read_picture(jpeg)
    return pytest.approx(picture.width / picture.height, abs=0.02)


def test_a_scan_is_searched_and_shown_as_its_sheet_and_stays_viewable_whole(scanned):
    scanned.index(identify=True)
    collection = scanned.collection()
    scan, clean = (scanned.pictures()[name] for name in ("scan.png", "clean.png"))
    assert scan.crop == pytest.approx(scanned.truth, abs=0.03)
    assert clean.crop is None
    assert scan.sheet_size[0] / scan.sheet_size[1] == shape(collection.preview(scan.id, "thumbnail"))
    assert scan.width / scan.height == shape(collection.preview(scan.id))
    first = collection.search(scanned.scans / "scan.png", identify=False).results[0]
    assert (first.path, first.distance) == ("scan.png", 0)
    assert {match.path for match in collection.search(scanned.scans / "clean.png").matches} == {
        "clean.png",
        "scan.png",
    }


def test_an_existing_store_gains_crops_and_can_lose_them_again(scanned):
    scanned.index(crop=False)
    ids = {name: item.id for name, item in scanned.pictures().items()}
    uncropped = distance_to_clean(scanned)
    assert scanned.pictures()["scan.png"].crop is None

    running = scanned.collection()
    running.search(item=ids["clean.png"], centre=True)
    scanned.nightly(crop=True)
    assert distance_to_clean(scanned) < uncropped / 2
    assert running.search(item=ids["clean.png"], centre=True) == scanned.collection().search(
        item=ids["clean.png"], centre=True
    )
    assert {name: item.id for name, item in scanned.pictures().items()} == ids
    assert cli_json("verify", "--store", scanned.store)["damage"] == []
    assert len(list(scanned.store.glob("matrices/*"))) == 2

    scanned.nightly(crop=False)
    assert distance_to_clean(scanned) == pytest.approx(uncropped, abs=0.1)


def test_a_staff_crop_shows_at_once_reaches_the_vectors_and_can_be_undone(scanned):
    scanned.index()
    found = scanned.pictures()["scan.png"].crop
    cropped = distance_to_clean(scanned)
    desk = Desk(scanned)
    assert "Scan left whole" in desk.at("scan.png", "crop", whole="1").text
    assert scanned.pictures()["scan.png"].crop is None
    apply_crops(scanned.store)
    assert distance_to_clean(scanned) > 2 * cropped

    desk.undo()
    scanned.nightly()
    assert scanned.pictures()["scan.png"].crop == found
    assert distance_to_clean(scanned) == pytest.approx(cropped, abs=0.1)


def test_a_staff_crop_outlives_a_rebuild_but_not_a_rescan(scanned, posters):
    scanned.index()
    Desk(scanned).at("other.png", "crop", left="10", top="20", right="30", bottom="0")
    for file in scanned.store.glob("[cp]*.sqlite"):
        file.unlink()
    scanned.index()
    assert scanned.pictures()["other.png"].crop == [0.1, 0.2, 0.6, 0.8]
    Image.open(posters[7]).save(scanned.scans / "other.png")
    scanned.nightly()
    assert scanned.pictures()["other.png"].crop is None


@pytest.mark.parametrize("left", ["96", "-1", "nan", "inf", "", "links"])
def test_impossible_margins_change_nothing(scanned, left):
    scanned.index()
    page = Desk(scanned).at("other.png", "crop", left=left, top="0", right="0", bottom="0")
    assert "Nothing was changed" in page.text
    assert scanned.pictures()["other.png"].crop is None


def test_the_search_index_follows_a_changed_crop(scanned, monkeypatch):
    monkeypatch.setattr(compressed, "FEWEST_ROWS", 2)
    litfass.index(scanned.scans, store=scanned.store, crop=False, **QUICK | {"descriptors": ["gabor"]})
    before = scanned.collection().view().snapshot.matrices["gabor"].parts
    scanned.nightly(crop=True)
    snapshot = scanned.collection().view().snapshot
    record = snapshot.matrices["gabor"]
    assert [part[1:] for part in record.parts] == [part[1:] for part in before] == [(0, 4)]
    assert record.parts != before
    assert np.array_equal(np.load(scanned.store / record.file), snapshot.matrix(record))


def test_the_public_sees_no_more_than_400_pixels_of_a_cropped_thumbnail_picture(scanned):
    scanned.index("file,level\nscan,low\n", access=["level=low:thumbnail"])
    scan = scanned.pictures()["scan.png"]
    sheet, whole = (
        read_picture(scanned.collection().preview(scan.id, size)) for size in ("thumbnail", "preview")
    )
    assert max(whole.width, whole.height) == 400
    assert sheet.width == pytest.approx(scan.crop[2] * whole.width, abs=2)
