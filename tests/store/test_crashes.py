import resource
import shutil
import signal
import subprocess
import sys

import numpy as np

import litfass
from helpers import LITFASS, WITH_KEYPOINTS, cli, ids_by_path
from litfass.store.writer import StoreWriter

# Dies by SIGKILL just before its nth sync or commit, and commits after every picture.
DYING_INDEXER = """
import itertools, os, sys, litfass
from litfass.derivations import protocol
from litfass.store.writer import StoreWriter
steps = itertools.count(1)
def dying(step):
    return lambda *args, **options: os.kill(os.getpid(), 9) if next(steps) == int(sys.argv[3]) else step(*args, **options)
os.fsync, StoreWriter.change, protocol._COMMIT_SECONDS = dying(os.fsync), dying(StoreWriter.change), 0
litfass.index(sys.argv[1], store=sys.argv[2], descriptors=["colour-histogram"])
"""


def answers(store, source):
    collection = litfass.Collection(store)
    return [collection.search(source / f"{number}.jpg").to_json() for number in (0, 7)]


def test_a_killed_indexer_leaves_a_store_that_opens_and_resumes(source, store, tmp_path):
    litfass.index(source, store=tmp_path / "clean", **WITH_KEYPOINTS)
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
    litfass.index(source, store=store, **WITH_KEYPOINTS)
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
    litfass.index(source, store=tmp_path / "clean", **WITH_KEYPOINTS)
    assert ids_by_path(store) == ids_by_path(tmp_path / "clean")
    assert [a["results"] for a in answers(store, source)] == [
        a["results"] for a in answers(tmp_path / "clean", source)
    ]


def test_a_second_indexer_is_refused(source, store):
    with StoreWriter.open(store):
        result = cli("index", source, "--store", store)
    assert (result.exit_code, "another indexer" in result.stderr) == (1, True)
