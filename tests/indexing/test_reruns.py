import os
import shutil

import numpy as np
import pytest

import litfass
from helpers import QUICK, cli_json, counts, ids_by_path, python


def assert_each_file_finds_itself(source, store):
    collection = litfass.Collection(store)
    for path in ids_by_path(store):
        best = collection.search(source / path, top=1, identify=False).results[0]
        assert (best.path, best.distance) == (path, 0)


def test_the_matrix_is_a_plain_npy_file(source, store):
    report = cli_json("index", source, "--store", store)
    assert {"added": 8, "updated": 0, "unchanged": 0, "removed": 0, "failed": []}.items() <= report.items()
    status = cli_json("status", "--store", store)
    matrix = np.load(store / status["descriptors"]["efficientnet-b0"]["matrix"])
    assert (status["items"], matrix.shape) == (8, (8, 1280))
    assert np.linalg.norm(matrix, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_rerun_follows_new_changed_renamed_and_deleted_files(source, store, posters):
    litfass.index(source, store=store, **QUICK)
    before = ids_by_path(store)
    shutil.copy(posters[8], source / "new.JPEG")
    shutil.copy(posters[9], source / "0.jpg")
    (source / "box").mkdir()
    (source / "1.jpg").rename(source / "box" / "Grüße aus Wien.jpg")
    (source / "2.jpg").unlink()
    os.utime(source / "3.jpg", (0, 0))
    assert counts(litfass.index(store=store)) == (1, 2, 5, 1)
    after = ids_by_path(store)
    assert (after["0.jpg"], after["box/Grüße aus Wien.jpg"]) == (before["0.jpg"], before["1.jpg"])
    assert "2.jpg" not in after
    assert_each_file_finds_itself(source, store)

    shutil.copy(posters[2], source / "back.jpg")
    litfass.index(store=store)
    assert ids_by_path(store)["back.jpg"] == before["2.jpg"]


def test_a_rerun_with_nothing_changed_loads_no_model_and_writes_nothing(source, store):
    (source / "bad.jpg").write_text("not a picture")
    litfass.index(source, store=store)
    stamps = {file: file.stat().st_mtime_ns for file in store.rglob("*.*") if file.suffix != ".lock"}
    code = "import sys, litfass; print(litfass.index(store=sys.argv[1]).unchanged, {'torch', 'onnxruntime'} & set(sys.modules))"
    assert python(code, store) == "8 set()"
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}


def test_bad_files_are_reported_and_shift_no_row(source, store):
    (source / "1-cut.jpg").write_bytes((source / "1.jpg").read_bytes()[:9000])
    (source / "3-empty.png").touch()
    (source / "4-link.jpg").symlink_to("nowhere")
    (source / "5-loop.jpg").symlink_to("5-loop.jpg")
    (source / "around").symlink_to(".")
    os.mkfifo(source / "pipe.jpg")
    for litter in ("._0.jpg", "Thumbs.db"):
        (source / litter).write_bytes(b"\0\5\x16\7")
    report = litfass.index(source, store=source / "store", **QUICK)
    reasons = {failure.path: failure.reason for failure in report.failed}
    assert reasons.keys() == {"1-cut.jpg", "3-empty.png", "4-link.jpg", "5-loop.jpg"}
    assert "incomplete" in reasons["1-cut.jpg"]
    assert "leads nowhere" in reasons["4-link.jpg"]
    assert counts(litfass.index(store=source / "store")) == (0, 0, 8, 0)
    assert_each_file_finds_itself(source, source / "store")


def test_names_that_are_not_utf8_stay_distinct(source, store):
    for number, name in enumerate((b"Pl\xe4ne.jpg", b"Pl\xf6ne.jpg")):
        (source / f"{number}.jpg").rename(source / os.fsdecode(name))
    assert cli_json("index", source, "--store", store)["added"] == 8
    assert {r"Pl\xe4ne.jpg", r"Pl\xf6ne.jpg"} < ids_by_path(store).keys()


def test_a_file_that_breaks_keeps_its_item(source, store):
    litfass.index(source, store=store, **QUICK)
    (source / "0.jpg").write_bytes(b"half copied")
    assert [failure.path for failure in litfass.index(store=store).failed] == ["0.jpg"]
    assert "0.jpg" in ids_by_path(store)


def test_keypoints_can_be_left_out_and_added_later(source, store, posters):
    litfass.index(source, store=store, identify=False)
    litfass.index(store=store)
    assert not litfass.Collection(store).search(posters[0]).identified
    (source / "0.jpg").unlink()
    litfass.index(store=store, identify=True)
    assert [match.path for match in litfass.Collection(store).search(posters[1]).matches] == ["1.jpg"]
