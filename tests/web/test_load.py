import os
import signal
import socket
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Client, serving_litfass
from helpers import upload
from litfass.web import create_app


def test_overload_is_turned_away_and_slow_work_has_its_own_lane(demo_store, posters):
    app = create_app(store=demo_store, threads=1)
    admission, statuses = app.extensions["litfass"].admission, []

    def ask():
        response = app.test_client().get("/api/search?sort=date")
        statuses.append((response.status_code, response.headers.get("Retry-After")))

    with admission.slow.slot():
        assert app.test_client().post("/api/search", data=upload(posters[0])).status_code == 200
    visitors = [threading.Thread(target=ask) for _ in range(30)]
    with admission.search.slot():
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
