import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection

import pytest

from helpers import LITFASS, upload
from litfass.web import create_app
from litfass.web.context import site_of


def test_a_server_outlives_a_failed_warm_up(small_store, item_ids, store):
    shutil.copytree(small_store, store)
    os.truncate(next(store.glob("matrices/colour-histogram*")), 200)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def status(path):
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request("GET", path)
        return connection.getresponse().status

    command = [*LITFASS, "serve", "--store", store, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            health = None
            while health is None and server.poll() is None:
                time.sleep(0.05)
                with suppress(ConnectionError):
                    health = status("/healthz")
            assert health == 503
            assert status(f"/api/search?item={item_ids[0]}") == 503
            assert status("/search") == 200
        finally:
            server.terminate()
        assert "litfass verify" in server.stderr.read()


@pytest.fixture
def broken_app(small_store, monkeypatch):
    """Its models fail to load, with an error that Litfass doesn't know."""

    def fail(*_, **__):
        raise RuntimeError("the model is garbled")

    monkeypatch.setattr("litfass.search.models.load_describer", fail)
    app = create_app(store=small_store)
    site_of(app).warm_up()
    return app


def test_an_unknown_failure_gives_503_too(broken_app, posters):
    assert broken_app.test_client().post("/api/search", data=upload(posters[0])).status_code == 503


def test_health_returns_once_the_cause_is_gone(broken_app, monkeypatch):
    assert broken_app.test_client().get("/healthz").status_code == 503
    monkeypatch.undo()
    assert broken_app.test_client().get("/healthz").status_code == 200
