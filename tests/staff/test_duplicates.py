import re
import shutil

import pytest

import litfass
from desk import Desk, rows_of
from helpers import WITH_KEYPOINTS
from litfass.images import encode_jpeg, read_picture


@pytest.fixture(params=["identical", "verified"])
def desk(request, library, posters):
    """Three copies of one poster."""
    for number, name in enumerate("abc"):
        pixels = read_picture(posters[0]).pixels[number * 8 :]
        content = posters[0].read_bytes() if request.param == "identical" else encode_jpeg(pixels)
        (library.scans / f"{name}.jpg").write_bytes(content)
    shutil.copy(posters[1], library.scans / "other.jpg")
    litfass.index(library.scans, store=library.store, **WITH_KEYPOINTS)
    litfass.find_duplicates(library.store)
    return Desk(library)


def review(desk, verdict, best="a", apart=""):
    ids = re.findall(r'name="id" value="(\w+)"', desk.get("/staff/duplicates").text)
    apart = [desk.library.id_of(f"{name}.jpg") for name in apart]
    return desk.post(
        "/staff/duplicates", id=ids, verdict=verdict, best=desk.library.id_of(f"{best}.jpg"), apart=apart
    )


def groups(desk):
    return ["".join(item.path[0] for item in group) for group in desk.library.collection().duplicates()]


def test_the_best_copy_leads_its_group_and_stands_for_it(desk):
    assert "No group is left" in review(desk, "confirm", best="c").text
    assert groups(desk) == ["cab"]
    assert [row["review"] for row in rows_of(desk.get("/duplicates.csv").text)] == [
        "best",
        "confirmed",
        "confirmed",
    ]
    folded = desk.library.collection().search(sort="date", fold=True).results
    assert [(result.path, result.copies) for result in folded] == [("c.jpg", 2), ("other.jpg", 0)]


def test_a_rejection_dissolves_the_group_until_it_is_undone(desk):
    review(desk, "reject")
    assert groups(desk) == []
    desk.undo()
    assert groups(desk) == ["abc"]


def test_a_review_outlives_a_rebuild_and_a_new_copy_reopens_the_group(desk):
    library = desk.library
    review(desk, "confirm", best="c", apart="a")
    (library.store / "catalogue.sqlite").unlink()
    litfass.index(library.scans, store=library.store, **WITH_KEYPOINTS)
    litfass.find_duplicates(library.store)
    assert groups(desk) == ["cb"]
    assert "No group is left" in desk.get("/staff/duplicates").text
    library.copy("b.jpg", "d.jpg")
    library.nightly()
    assert "To review (1)" in desk.get("/staff/duplicates").text


def test_a_rejection_publishes_nothing(desk):
    assert "2 copies have followed" in desk.set_level("a.jpg", "staff").text
    review(desk, "reject")
    assert desk.library.public() == {"other.jpg"}


def test_the_best_cant_be_set_apart(desk):
    assert "Nothing was changed" in review(desk, "confirm", best="a", apart="a").text
    assert groups(desk) == ["abc"]
