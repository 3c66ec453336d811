import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

import litfass
from benchmarks.harness import Client, serving_litfass
from helpers import LITFASS, cli, cli_json, ids_by_path, python, upload
from litfass import machine
from litfass.indexing import workers
from litfass.web import create_app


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


def test_a_store_is_served_without_being_written(demo_store, posters, tmp_path):
    """The reader drops root, who could write anywhere."""
    code = (
        "import os, sys, litfass; image = open(sys.argv[2], 'rb').read(); litfass.Collection(sys.argv[1]).search(image, q='rings', facets=True)\n"
        "os.chdir(sys.argv[1]); os.geteuid() or (os.chroot('.'), os.setuid(65534))\n"
        "print(litfass.Collection('.').search(image, q='generated', facets=True).matches[0].path, os.access('.', os.W_OK))"
    )
    replica = shutil.copytree(demo_store, tmp_path / "replica")
    for path in (replica, *replica.rglob("*")):
        path.chmod(0o555)
    assert python(code, replica, posters[4]) == "rings/generated-005.jpg False"
    subprocess.run(["chmod", "-R", "u+w", replica], check=True)


def test_overload_is_turned_away_and_slow_work_has_its_own_lane(demo_store, posters):
    app = create_app(store=demo_store, threads=1)
    admission, statuses = app.extensions["litfass"].admission, []

    def ask():
        response = app.test_client().get("/api/search?sort=date")
        statuses.append((response.status_code, response.headers.get("Retry-After")))

    with admission.slow.turn():
        assert app.test_client().post("/api/search", data=upload(posters[0])).status_code == 200
    visitors = [threading.Thread(target=ask) for _ in range(30)]
    with admission.search.turn():
        for visitor in visitors:
            visitor.start()
        while len(statuses) < 6:
            time.sleep(0.01)
    for visitor in visitors:
        visitor.join()
    assert statuses == [(503, "2")] * 6 + [(200, None)] * 24


def test_slow_clients_and_a_killed_worker_dont_stop_searches(demo_store, posters):
    with serving_litfass(demo_store, "--workers", 1) as server, ExitStack() as stalled:
        for _ in range(40):
            connection = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(
                b"POST /api/search HTTP/1.1\r\nHost: x\r\nContent-Length: 9999\r\nContent-Type: multipart/form-data; boundary=x\r\n\r\n--x"
            )
        expected = server.client.json("/api/search", posters[0].read_bytes())
        os.kill(
            int(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()[0]), signal.SIGKILL
        )
        assert Client(server.port).json("/api/search", posters[0].read_bytes()) == expected
        metrics = Client(server.port).request("/metrics").decode()
    assert 'litfass_request_seconds_count{route="/api/search",status="200"} 2.0' in metrics
    assert "litfass_items 40.0" in metrics


def test_the_request_log_holds_nothing_that_was_asked(client, posters, caplog):
    caplog.set_level("INFO", "litfass")
    client.post("/api/search?q=secret", data=upload(posters[0]))
    assert " POST /api/search 200 " in caplog.text
    assert "secret" not in caplog.text
    assert "upload.jpg" not in caplog.text


@pytest.mark.parametrize(("quota", "expected"), [("150000 100000", 2), ("max 100000", 6)])
def test_cores_follow_the_cpuset_and_the_cgroup(quota, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(machine, "_CGROUP_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert machine.cores.__wrapped__() == expected


def assert_same_stores(first, second):
    assert ids_by_path(first) == ids_by_path(second)
    for matrix in first.glob("matrices/*"):
        assert np.array_equal(np.load(matrix), np.load(second / "matrices" / matrix.name))


def test_processes_give_what_threads_do_and_survive_a_file_that_crashes_one(
    demo, demo_store, store, tmp_path, monkeypatch
):
    source = shutil.copytree(demo, tmp_path / "source")
    (source / "rings" / "fatal.jpg").touch()
    work = workers._work

    def crashing(run, load, sources, files):
        if any(file.path.endswith(b"fatal.jpg") for file in files):
            os.abort()
        return work(run, load, sources, files)

    monkeypatch.setattr(workers, "_MOST_THREADS", 0)
    monkeypatch.setattr(workers, "_FEWEST_FILES_FOR_PROCESSES", 0)
    monkeypatch.setattr(workers, "_work", crashing)
    report = litfass.index(source, store=store)
    assert [(failure.path, failure.reason) for failure in report.failed] == [
        ("rings/fatal.jpg", "decoding it crashed the worker")
    ]
    assert_same_stores(store, demo_store)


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
                busy = subprocess.run(["pgrep", "-f", "^ray::_work"], capture_output=True).stdout.split()
            os.kill(int(busy[0]), signal.SIGKILL)
    finally:
        ray.shutdown()
    assert indexer.returncode == 0
    assert_same_stores(store, demo_store)
