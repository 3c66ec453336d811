import os
import shutil

import pytest

import litfass
from helpers import QUICK, cli, cli_json, counts, ids_by_path
from litfass.errors import DescriptorError, SourceError


@pytest.mark.parametrize("emptied", [False, True])
def test_a_missing_or_emptied_source_removes_nothing(source, store, emptied):
    litfass.index(source, store=store, **QUICK)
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
    litfass.index(source, store=store, **QUICK)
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
    litfass.index(source, store=store, **QUICK)
    for number in range(6):
        (source / f"{number}.jpg").unlink()
    report = litfass.index(store=store)
    assert (report.removed, "--allow-mass-removal" in report.refused[0]) == (0, True)
    assert litfass.index(store=store, allow_mass_removal=True).removed == 6


def test_a_source_can_move_or_be_absorbed_without_duplicates(source, store, tmp_path):
    litfass.index(source, store=store, **QUICK)
    ids = set(ids_by_path(store).values())
    (tmp_path / "archive").mkdir()
    moved = source.rename(tmp_path / "archive" / "posters")
    assert counts(litfass.index(moved, store=store, **QUICK)) == (0, 8, 0, 0)
    assert counts(litfass.index(moved.parent, store=store, **QUICK)) == (0, 8, 0, 0)
    assert counts(litfass.index(moved, store=store, **QUICK)) == (0, 0, 8, 0)
    assert set(ids_by_path(store).values()) == ids
    assert litfass.Collection(store).status()["sources"] == [str(moved.parent)]


def test_a_mistyped_source_or_descriptor_is_named(source, store):
    with pytest.raises(SourceError, match="doesn't exist"):
        litfass.index(source / "typo", store=store)
    with pytest.raises(DescriptorError, match="did you mean efficientnet-b0"):
        litfass.index(source, store=store, descriptors=["eficientnet-b0"])
    assert not store.exists()
    assert cli_json("status", "--store", store)["error"]["code"] == "store_unavailable"
