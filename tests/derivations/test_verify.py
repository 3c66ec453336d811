import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import litfass
from helpers import cli, cli_json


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
