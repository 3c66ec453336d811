import gc
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

import litfass
from helpers import LITFASS, cli, ids_by_path
from litfass.errors import StoreError
from litfass.store import StoreWriter

# Dies by SIGKILL just before its nth sync or commit, and commits after every picture.
DYING_INDEXER = """
import itertools, os, sys, litfass
from litfass.indexing import pipeline
from litfass.store import StoreWriter
steps = itertools.count(1)
def dying(step):
    return lambda *args, **options: os.kill(os.getpid(), 9) if next(steps) == int(sys.argv[3]) else step(*args, **options)
os.fsync, StoreWriter.change, pipeline._COMMIT_SECONDS = dying(os.fsync), dying(StoreWriter.change), 0
litfass.index(sys.argv[1], store=sys.argv[2])
"""


def answers(store, source):
    collection = litfass.Collection(store)
    return [collection.search(source / f"{number}.jpg").to_json() for number in (0, 7)]


def test_a_killed_indexer_leaves_a_store_that_opens_and_resumes(source, store, tmp_path):
    litfass.index(source, store=tmp_path / "clean")
    held, deaths = 0, 0
    for step in range(2, 40):
        done = subprocess.run([sys.executable, "-c", DYING_INDEXER, source, store, str(step)])
        assert len(litfass.Collection(store)) >= held
        held = len(litfass.Collection(store))
        assert all(np.load(file).ndim == 2 for file in store.glob("matrices/*.npy"))
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        deaths += 1
    assert deaths > 10
    assert litfass.index(store=store).unchanged == held > 4
    assert answers(store, source) == answers(tmp_path / "clean", source)


def test_a_full_disk_is_named_and_loses_nothing(source, store, posters, tmp_path):
    litfass.index(source, store=store)
    for number in range(8, 30):
        shutil.copy(posters[number], source / f"{number}.jpg")

    def limit_files():
        size = (store / "previews.sqlite").stat().st_size + 200_000
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = subprocess.run(
        [*LITFASS, "index", "--store", store], preexec_fn=limit_files, capture_output=True, text=True
    )
    assert (done.returncode, "can't be written" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert litfass.Collection(store).search(source / "0.jpg").matches[0].path == "0.jpg"
    litfass.index(store=store)
    litfass.index(source, store=tmp_path / "clean")
    assert ids_by_path(store) == ids_by_path(tmp_path / "clean")
    assert [a["results"] for a in answers(store, source)] == [
        a["results"] for a in answers(tmp_path / "clean", source)
    ]


def test_a_second_indexer_is_refused(source, store):
    with StoreWriter.open(store):
        result = cli("index", source, "--store", store)
    assert (result.exit_code, "another indexer" in result.stderr) == (1, True)


def test_a_reader_never_mixes_two_states(source, store):
    litfass.index(source, store=store)
    collection, attempts = litfass.Collection(store), []

    def read_while_a_file_is_renamed(snapshot):
        attempts.append(snapshot.generation)
        if len(attempts) == 1:
            (source / "0.jpg").rename(source / "renamed.jpg")
            (source / "1.jpg").unlink()
            litfass.index(store=store)
        return {item.path for item in snapshot.items(np.flatnonzero(snapshot.visible))}

    assert collection.store.read(read_while_a_file_is_renamed) == set(os.listdir(source))  # noqa: PTH208
    assert len(attempts) == 2


def test_searches_stay_right_while_an_indexer_writes(source, store, posters):
    litfass.index(source, store=store)
    collection = litfass.Collection(store)

    def churn():
        for number in range(8, 14):
            shutil.copy(posters[number], source / "7.jpg")
            shutil.copy(posters[number + 10], source / f"{number}.jpg")
            litfass.index(store=store)

    writer = threading.Thread(target=churn)
    writer.start()
    while writer.is_alive():
        answer = collection.search(posters[0])
        assert (answer.matches[0].path, answer.results[0].path) == ("0.jpg", "0.jpg")
        assert len({result.id for result in answer.results}) == len(answer.results)
    assert len(collection) == 14


def test_an_open_collection_follows_a_store_that_is_rebuilt(source, store):
    litfass.index(source, store=store)
    collection = litfass.Collection(store)
    shutil.rmtree(store)
    (source / "0.jpg").unlink()
    litfass.index(source, store=store)
    assert len(collection.search(source / "1.jpg").results) == 7


def test_a_store_of_a_later_format_is_left_alone(source, store):
    litfass.index(source, store=store)
    sqlite3.connect(store / "catalogue.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(StoreError, match="newer Litfass"):
        litfass.index(store=store)


def test_an_outdated_state_is_freed_at_once_with_its_open_files(source, store):
    litfass.index(source, store=store)
    collection = litfass.Collection(store)
    collection.search(source / "0.jpg", facets=True)
    old = weakref.ref(collection.store.snapshot())
    (source / "0.jpg").unlink()
    litfass.index(store=store)
    gc.disable()
    try:
        assert (len(collection), old()) == (7, None)
    finally:
        gc.enable()
