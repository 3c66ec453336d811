import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import litfass
from helpers import LITFASS, ids_by_path, python


def assert_same_stores(first, second):
    assert ids_by_path(first) == ids_by_path(second)
    for matrix in first.glob("matrices/*"):
        assert np.array_equal(np.load(matrix), np.load(second / "matrices" / matrix.name))


# A decoder that aborts its process on one file. Every Python process that starts here loads it.
CRASHING_DECODER = """
import os
from litfass.machine import tune_process
tune_process()
from litfass.sources import Original
pages = Original.pages
Original.pages = lambda self: os.abort() if "fatal" in str(self.content) else pages(self)
"""
FROM_A_PROGRAM_WITH_THREADS = """
import json, sys, threading, litfass
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(json.dumps(litfass.index(sys.argv[1], store=sys.argv[2], descriptors=["colour-histogram"]).to_json()))
"""


@pytest.mark.parametrize("caller", ["command", "program"])
def test_a_file_that_crashes_its_decoder_fails_alone(caller, source, store, tmp_path, monkeypatch):
    litfass.index(source, store=tmp_path / "clean", descriptors=["colour-histogram"])
    for name in ("3-fatal.jpg", "4-fatal.jpg"):
        (source / name).touch()
    (tmp_path / "sitecustomize.py").write_text(CRASHING_DECODER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    if caller == "command":
        command = [*LITFASS, "index", source, "--store", store, "--descriptor", "colour-histogram", "--json"]
        output = subprocess.run(command, capture_output=True, check=True).stdout
    else:
        output = python(FROM_A_PROGRAM_WITH_THREADS, source, store)
    assert json.loads(output)["failed"] == [
        {"path": name, "reason": "decoding it crashed the worker"} for name in ("3-fatal.jpg", "4-fatal.jpg")
    ]
    assert_same_stores(store, tmp_path / "clean")


def descendants(pid):
    children = [
        int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in read(file).split()
    ]
    return children + [grandchild for child in children for grandchild in descendants(child)]


def read(file):
    try:
        return file.read_text()
    except OSError:  # The process has ended.
        return ""


def test_a_ray_cluster_gives_the_same_store_though_a_worker_is_killed(demo, demo_store, store, monkeypatch):
    import ray

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    cluster = ray.init(
        "local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=10**8
    )
    try:
        command = [*LITFASS, "index", demo, "--store", store, "--ray", cluster.address_info["gcs_address"]]
        with subprocess.Popen(command) as indexer:
            busy = []
            while not busy and indexer.poll() is None:
                time.sleep(0.02)
                ours = descendants(os.getpid())
                busy = [pid for pid in ours if read(Path(f"/proc/{pid}/cmdline")).startswith("ray::_decode")]
            os.kill(busy[0], signal.SIGKILL)
    finally:
        ray.shutdown()
    assert indexer.returncode == 0
    assert_same_stores(store, demo_store)
