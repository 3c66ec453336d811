import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import litfass
from helpers import WITH_KEYPOINTS, cli, cli_json, ids_by_path
from litfass.derivations.search_indexes import SearchIndexes


def overwrite(file, at=0.5):
    with file.open("r+b") as opened:
        opened.seek(int(at * file.stat().st_size))
        opened.write(b"\xff" * 64)


def lose_a_preview(store):
    with closing(sqlite3.connect(store / "previews.sqlite")) as previews, previews:
        previews.execute("UPDATE previews SET thumbnail = x'00' WHERE row = 0")


DAMAGE = {
    "flipped vector": lambda store: overwrite(next(store.glob("matrices/efficientnet*"))),
    "short matrix": lambda store: os.truncate(next(store.glob("matrices/keypoints*")), 1000),
    "lost matrix": lambda store: next(store.glob("matrices/palette*")).unlink(),
    "flipped index": lambda store: overwrite(next(store.glob("indexes/*/points.npy"))),
    "lost index": lambda store: shutil.rmtree(store / "indexes"),
    "lost model": lambda store: shutil.rmtree(store / "models"),
    "bad preview": lose_a_preview,
    "bad preview file": lambda store: overwrite(store / "previews.sqlite", 0),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_verify_finds_and_repairs_damage(kind, source, store):
    def answers():
        return litfass.Collection(store).search(source / "0.jpg", colour="ff0000").to_json()

    litfass.index(source, store=store)
    expected = answers()
    DAMAGE[kind](store)
    assert cli("verify", "--store", store, "--no-repair").exit_code == 1
    assert [damage["repaired"] for damage in cli_json("verify", "--store", store)["damage"]] == [True]
    assert (cli_json("verify", "--store", store), answers()) == ({"damage": []}, expected)


@pytest.fixture
def indexed(source, store):
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    return store


def test_one_bad_page_loses_only_its_own_previews_while_the_source_is_offline(indexed, source):
    ids = ids_by_path(indexed)
    offline = source.rename(source.with_name("offline"))
    with (indexed / "previews.sqlite").open("r+b") as file:
        file.seek(16384 * 5)
        file.write(b"\xff" * 16384)
    (damage,) = cli_json("verify", "--store", indexed)["damage"]
    assert "1 originals are out of reach" in damage["what"]
    offline.rename(source)
    assert litfass.index(store=indexed).unchanged == 8
    assert ids_by_path(indexed) == ids
    assert cli_json("verify", "--store", indexed) == {"damage": []}


def test_a_repair_that_was_killed_is_not_called_sound(indexed, source, monkeypatch):
    DAMAGE["flipped index"](indexed)
    with monkeypatch.context() as patched:
        patched.setattr(SearchIndexes, "update", None)
        with pytest.raises(TypeError):
            cli("verify", "--store", indexed)
    assert "unfinished" in cli("verify", "--store", indexed, "--no-repair").stdout
    assert cli("verify", "--store", indexed).exit_code == 0
    assert litfass.Collection(indexed).search(source / "0.jpg").matches


def test_without_repair_nothing_is_written_or_locked(indexed):
    (indexed / "writer.lock").unlink()
    (indexed / "matrices" / f"left.{'0' * 16}.npy").write_text("over")
    with next(indexed.glob("matrices/colour*")).open("ab") as file:
        file.write(b"uncommitted")
    files = {file: file.read_bytes() for file in indexed.rglob("*") if file.is_file()}
    assert cli("verify", "--store", indexed, "--no-repair").exit_code == 0
    assert {file: file.read_bytes() for file in indexed.rglob("*") if file.is_file()} == files


@pytest.mark.parametrize("command", ["status", "verify", "index", "compact"])
@pytest.mark.parametrize("at", [0, 0.03])
def test_a_garbled_catalogue_is_named(indexed, command, at):
    with (file := indexed / "catalogue.sqlite").open("r+b") as opened:
        opened.seek(int(at * file.stat().st_size))
        opened.write(b"\xff" * 40_000)
    result = cli(command, "--store", indexed)
    assert result.exit_code == 1
    assert "catalogue" in result.output
