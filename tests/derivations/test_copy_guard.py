import shutil

import pytest
from PIL import Image

import litfass
from helpers import cli
from litfass.derivations.copies import CopyGuard


@pytest.fixture
def held(library, posters):
    for number in range(4):
        shutil.copy(posters[number], library.scans / f"{number}.jpg")
    return library


def add_copy(library, name):
    Image.open(library.scans / "0.jpg").crop((10, 10, 660, 930)).reduce(2).save(library.scans / name)


@pytest.mark.parametrize("restricted_by", ["table", "decision"])
@pytest.mark.parametrize("copy_comes", ["before", "after"])
def test_a_verified_copy_is_restricted_until_a_decision_says_otherwise(held, restricted_by, copy_comes):
    if copy_comes == "before":
        add_copy(held, "reprint.png")
    held.index(identify=True)
    if restricted_by == "table":
        held.nightly(metadata=held.export("file;gesperrt\n0.jpg;ja\n"))
    else:
        litfass.withhold("0.jpg", store=held.store)
    if copy_comes == "after":
        add_copy(held, "reprint.png")
        held.nightly()
    assert held.public() == {"1.jpg", "2.jpg", "3.jpg"}
    litfass.release("reprint.png", store=held.store)
    held.nightly()
    assert held.public() == {"1.jpg", "2.jpg", "3.jpg", "reprint.png"}


def test_a_copy_is_released_with_its_original(held):
    add_copy(held, "reprint.png")
    held.index("file;gesperrt\n0.jpg;ja\n", identify=True)
    assert len(held.index("file;gesperrt\n0.jpg;\n", identify=True).released) == 2


def test_new_pictures_are_hidden_until_they_have_been_compared(held, posters, monkeypatch):
    held.index("file;gesperrt\n0.jpg;ja\n", identify=True)
    add_copy(held, "reprint.png")
    shutil.copy(posters[5], held.scans / "5.jpg")
    with monkeypatch.context() as patched:
        patched.setattr(CopyGuard, "update", None)
        with pytest.raises(TypeError):
            held.nightly()
    assert held.public() == {"1.jpg", "2.jpg", "3.jpg"}
    assert [change.path for change in held.nightly().published] == ["5.jpg"]


def test_the_check_of_a_folder_sees_restricted_pictures(held, tmp_path):
    held.index("file;gesperrt\n0.jpg;ja\n", identify=True)
    (tmp_path / "donation").mkdir()
    shutil.copy(held.scans / "0.jpg", tmp_path / "donation")
    assert "0.jpg,yes,copy" in cli("search", tmp_path / "donation", "--store", held.store).stdout
    assert "No copy" in cli("search", tmp_path / "donation/0.jpg", "--store", held.store).stdout


def test_a_file_that_is_renamed_and_altered_in_one_night_stays_restricted(held):
    held.index("file;gesperrt\n0.jpg;ja\n", identify=True)
    add_copy(held, "reprint.png")
    held.delete("0.jpg")
    held.nightly()
    assert held.public() == {"1.jpg", "2.jpg", "3.jpg"}


@pytest.mark.parametrize("again_by", ["table", "decision"])
def test_a_released_copy_follows_a_later_takedown_of_its_original(held, again_by):
    add_copy(held, "reprint.png")
    held.index("file;Rechte\n0.jpg;alt\n", identify=True, access=["Rechte=alt:reading-room"])
    litfass.release("reprint.png", store=held.store)
    assert "reprint.png" in held.public()
    if again_by == "table":
        held.nightly(withhold=["Rechte=alt"])
    else:
        litfass.withhold("0.jpg", store=held.store, level="reading-room")
    assert "reprint.png" not in held.public()


def test_a_takedown_covers_a_copy_that_an_unfinished_run_has_added(held, monkeypatch):
    held.index(identify=True)
    add_copy(held, "reprint.png")
    with monkeypatch.context() as patch:
        patch.setattr("litfass.indexing.run.kept_up", lambda *_: [])
        held.nightly()
    assert "reprint.png" in held.public()
    litfass.withhold("0.jpg", store=held.store)
    assert "reprint.png" not in held.public()


def test_a_rebuilt_store_hides_the_copies_of_a_takedown_whose_file_is_gone(held):
    add_copy(held, "reprint.png")
    held.index(identify=True)
    litfass.withhold("0.jpg", store=held.store)
    held.cli("decisions", "--export", held.folder / "decisions.json")
    held.delete("0.jpg")
    shutil.rmtree(held.store)
    held.cli("decisions", "--import", held.folder / "decisions.json")
    held.index()
    assert held.public() == {"1.jpg", "2.jpg", "3.jpg"}
