import gc
import os
import shutil
import sqlite3
import threading
import weakref

import numpy as np
import pytest

import litfass
from helpers import WITH_KEYPOINTS
from litfass.errors import StoreError


def test_a_reader_never_mixes_two_states(source, store):
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    collection, attempts = litfass.Collection(store), []

    def read_while_a_file_is_renamed(snapshot):
        attempts.append(snapshot.generation)
        if len(attempts) == 1:
            (source / "0.jpg").rename(source / "renamed.jpg")
            (source / "1.jpg").unlink()
            litfass.index(store=store)
        return {item.path for item in snapshot.items(np.flatnonzero(snapshot.layout.leading))}

    assert collection.store.read(read_while_a_file_is_renamed) == set(os.listdir(source))  # noqa: PTH208
    assert len(attempts) == 2


def test_searches_stay_right_while_an_indexer_writes(source, store, posters):
    litfass.index(source, store=store, **WITH_KEYPOINTS)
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
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    collection = litfass.Collection(store)
    shutil.rmtree(store)
    (source / "0.jpg").unlink()
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    assert len(collection.search(source / "1.jpg").results) == 7


def test_a_store_of_a_later_format_is_left_alone(source, store):
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    sqlite3.connect(store / "catalogue.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(StoreError, match="newer Litfass"):
        litfass.index(store=store)


def test_an_outdated_state_is_freed_at_once_with_its_open_files(source, store):
    litfass.index(source, store=store, **WITH_KEYPOINTS)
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
