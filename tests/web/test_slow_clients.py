"""Against a real server, since only there does a request have a socket."""

import json
import select
import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from benchmarks.harness import serving_litfass
from web.forms import END, MULTIPART, URLENCODED, file

TIMEOUT = 1.5


@pytest.fixture(scope="module")
def server(small_store):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LITFASS_UPLOAD_TIMEOUT", str(TIMEOUT))
        with serving_litfass(small_store, "--workers", 1) as running:
            yield running


def begin(server, framing, content_type=MULTIPART):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    head = f"POST /api/search HTTP/1.1\r\nHost: x\r\nContent-Type: {content_type}\r\n{framing}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response)


@pytest.mark.parametrize("framing", ["Content-Length: 50000", "Transfer-Encoding: chunked"])
def test_a_stalled_upload_times_out_and_is_hung_up_on(server, framing):
    with begin(server, framing) as connection:
        status, document = answer(connection)
        assert status == 408
        assert "stalled" in document["error"]["message"]
        assert connection.recv(1) == b""


def test_a_trickling_upload_times_out(server):
    with begin(server, "Content-Length: 200") as connection:
        for _ in range(199):
            connection.sendall(b"x")
            if select.select([connection], [], [], 0.1)[0]:
                break
        else:
            pytest.fail("the server kept waiting")
        assert answer(connection)[0] == 408


def test_a_slow_upload_that_makes_progress_may_outlast_the_timeout(server, posters):
    body = file(posters[0].read_bytes().ljust(600_000, b"\0")) + END
    with begin(server, f"Content-Length: {len(body)}") as connection:
        for start in range(0, len(body), 50_000):
            time.sleep(TIMEOUT / 8)
            connection.sendall(body[start : start + 50_000])
        assert answer(connection)[0] == 200


def test_stalled_large_uploads_leave_room_for_another(server, posters):
    with ExitStack() as stack:
        for _ in range(6):
            stalled = stack.enter_context(begin(server, "Content-Length: 99000000"))
            stalled.sendall(file(bytes(13_000_000))[:-2])
        assert server.client.json("/api/search", posters[0].read_bytes() + bytes(13_000_000))["results"]


@pytest.mark.parametrize(
    ("content_type", "sent"),
    [(MULTIPART, file(b"a")), (URLENCODED, b"sort=date")],
    ids=["multipart", "urlencoded"],
)
def test_a_body_that_ends_early_is_refused(server, content_type, sent):
    with begin(server, "Content-Length: 5000", content_type) as connection:
        connection.sendall(sent)
        connection.shutdown(socket.SHUT_WR)
        status, document = answer(connection)
    assert status == 400
    assert "cut off" in document["error"]["message"]


def test_an_upload_of_unknown_length_is_answered(server, posters):
    body = file(posters[0].read_bytes()) + END
    with begin(server, "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body))
        assert answer(connection)[0] == 200
