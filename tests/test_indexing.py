import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import litfass
from helpers import cli, cli_json, counts, ids_by_path, python
from litfass.errors import DescriptorError, SourceError
from litfass.indexing.changes import find_changes
from litfass.sources.folder import Listing
from litfass.store import FileState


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
    litfass.index(source, store=store)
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
    report = litfass.index(source, store=source / "store")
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
    litfass.index(source, store=store)
    (source / "0.jpg").write_bytes(b"half copied")
    assert [failure.path for failure in litfass.index(store=store).failed] == ["0.jpg"]
    assert "0.jpg" in ids_by_path(store)


@pytest.mark.parametrize("emptied", [False, True])
def test_a_missing_or_emptied_source_removes_nothing(source, store, emptied):
    litfass.index(source, store=store)
    shutil.rmtree(source)
    if emptied:
        source.mkdir()
    result = cli("index", "--store", store, "--allow-mass-removal")
    assert (result.exit_code, len(ids_by_path(store))) == (1, 8)
    assert "8 items were kept" in result.stderr
    assert litfass.index(store=store, forget_sources=[source]).removed == 8


def test_an_unreadable_or_unmounted_subfolder_removes_nothing(source, store, tmp_path, monkeypatch):
    for number, folder in enumerate((source / "locked", tmp_path / "share")):
        folder.mkdir()
        (source / f"{number}.jpg").rename(folder / "poster.jpg")
    (source / "mounted").symlink_to(tmp_path / "share")
    litfass.index(source, store=store)
    shutil.rmtree(tmp_path / "share")
    scandir = os.scandir

    def denying(path):  # Permissions don't stop root, who runs these tests in CI.
        if os.fsdecode(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", denying)
    report = litfass.index(store=store)
    assert (report.removed, report.failed[0].path, len(ids_by_path(store))) == (0, "locked", 8)


def test_a_mass_removal_needs_consent(source, store):
    litfass.index(source, store=store)
    for number in range(6):
        (source / f"{number}.jpg").unlink()
    report = litfass.index(store=store)
    assert (report.removed, "--allow-mass-removal" in report.refused[0]) == (0, True)
    assert litfass.index(store=store, allow_mass_removal=True).removed == 6


def test_a_source_can_move_or_be_absorbed_without_duplicates(source, store, tmp_path):
    litfass.index(source, store=store)
    ids = set(ids_by_path(store).values())
    (tmp_path / "archive").mkdir()
    moved = source.rename(tmp_path / "archive" / "posters")
    assert counts(litfass.index(moved, store=store)) == (0, 8, 0, 0)
    assert counts(litfass.index(moved.parent, store=store)) == (0, 8, 0, 0)
    assert counts(litfass.index(moved, store=store)) == (0, 0, 8, 0)
    assert set(ids_by_path(store).values()) == ids
    assert litfass.Collection(store).status()["sources"] == [str(moved.parent)]


def test_a_mistyped_source_or_descriptor_is_named(source, store):
    with pytest.raises(SourceError, match="doesn't exist"):
        litfass.index(source / "typo", store=store)
    with pytest.raises(DescriptorError, match="did you mean efficientnet-b0"):
        litfass.index(source, store=store, descriptors=["eficientnet-b0"])
    assert not store.exists()
    assert cli_json("status", "--store", store)["error"]["code"] == "store_unavailable"


def test_keypoints_can_be_left_out_and_added_later(source, store, posters):
    litfass.index(source, store=store, identify=False)
    litfass.index(store=store)
    assert not litfass.Collection(store).search(posters[0]).identified
    (source / "0.jpg").unlink()
    litfass.index(store=store, identify=True)
    assert [match.path for match in litfass.Collection(store).search(posters[1]).matches] == ["1.jpg"]


folders = st.dictionaries(
    st.sampled_from([b"a", b"b", b"c", b"d/a", b"d/b"]), st.sampled_from([b"1", b"2", b"3", b"44"])
)


@given(folders, folders)
def test_applying_the_changes_turns_any_folder_into_any_other(before, after):
    known = {
        row: FileState(1, path, len(content), 0, content)
        for row, (path, content) in enumerate(before.items())
    }
    listing = Listing(
        {path: (len(content), int(before.get(path) != content)) for path, content in after.items()}
    )
    changes = find_changes(known, {1: listing}, lambda file: after[file.path])
    dropped = [
        *changes.displaced,
        *changes.gone[1],
        *(file.replaces for file in changes.pending if file.replaces is not None),
    ]
    kept = [file for row, file in (known | changes.touched | changes.moved).items() if row not in dropped]
    assert sorted(
        [(file.path, file.digest) for file in kept]
        + [(file.path, after[file.path]) for file in changes.pending]
    ) == sorted(after.items())
    assert not {after[file.path] for file in changes.pending} & {known[row].digest for row in dropped}


def test_the_script_is_the_index_command(source, store):
    script = Path(__file__).parents[1] / "scripts" / "build_index.py"
    output = python(
        f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')", source, "--store", store
    )
    assert output.startswith("8 added")
