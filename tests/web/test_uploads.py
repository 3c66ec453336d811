import tempfile
from unittest import mock

import numpy as np
import pytest
from flask import request
from hypothesis import example, given
from hypothesis import strategies as st
from werkzeug.test import EnvironBuilder

from helpers import encode, upload
from litfass.web import create_app, examples, uploads
from web.forms import END, MULTIPART, URLENCODED, field, file, form_values


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"text", 400, "isn’t a picture"),
        (b"", 400, "empty"),
        (bytes(200_000), 413, "limit of 0.1 MB"),
        (encode(np.zeros((1200, 1000), np.uint8), "PNG"), 413, "1,000 × 1,200 pixels"),
    ],
    ids=["text", "empty", "too many bytes", "too many pixels"],
)
def test_a_bad_upload_gets_a_readable_page(small_store, content, status, cause):
    client = create_app(store=small_store, max_upload_mb=0.1, max_upload_megapixels=1).test_client()
    page = client.post("/search", data=upload(content))
    assert page.status_code == status
    assert page.mimetype == "text/html"
    assert cause in page.text
    assert client.post("/api/search", data=upload(content)).status_code == status


def test_an_upload_never_touches_the_disk(small_client, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 255, (900, 900, 3), np.uint8)
    sent = EnvironBuilder("/api/search", method="POST", data=upload(encode(noise, "PNG"))).get_request()
    monkeypatch.setattr(tempfile, "tempdir", "/nonexistent")
    assert small_client.open(sent).status_code == 200


pieces = st.sampled_from([b"\r", b"\n", b"--", b"bound", b"x" * 50])


@given(contents=st.lists(st.lists(pieces).map(b"".join), min_size=1, max_size=3), chunk=st.integers(1, 200))
@example(contents=[b"a", b""], chunk=1)
def test_uploads_arrive_unchanged_however_the_body_is_cut(small_client, contents, chunk):
    body = b"".join(map(file, contents)) + END
    context = small_client.application.test_request_context(method="POST", data=body, content_type=MULTIPART)
    with context, mock.patch.object(uploads, "_CHUNK_BYTES", chunk):
        assert [part.read() for part in request.files.getlist("image")] == contents


def test_an_empty_field_doesnt_swallow_the_next(small_client):
    response = small_client.post("/search", data={"ask": "", "q": "a"}, content_type="multipart/form-data")
    assert response.location.endswith("?q=a")


@pytest.mark.parametrize(
    ("content_type", "body"), [(URLENCODED, b"q=K%C3%B6ln"), (MULTIPART, field("q", "Köln".encode()) + END)]
)
def test_fields_are_utf_8(small_client, content_type, body):
    assert small_client.post("/search", data=body, content_type=content_type).location.endswith(
        "?q=K%C3%B6ln"
    )


REFUSED = {
    "many urlencoded fields": (URLENCODED, lambda: b"q=a&" * 1001, 413, "at most 1,000 fields"),
    "long urlencoded text": (URLENCODED, lambda: b"q=" + b"%41" * 340_000, 413, "at most 1 MB of text"),
    "many parts": (MULTIPART, lambda: field("q", b"a") * 1001 + END, 413, "at most 1,000 fields"),
    "much text in parts": (
        MULTIPART,
        lambda: field("q", bytes(600_000)) * 2 + END,
        413,
        "at most 1 MB of text",
    ),
    "large tokens": (MULTIPART, lambda: field("carried", bytes(21_000_000)) * 2 + END, 413, "at most 40 MB"),
    "many pictures": (MULTIPART, lambda: field("carried", b"a") * 101 + END, 400, "at most 100 pictures"),
    "many headers": (
        MULTIPART,
        lambda: b"--boundary\r\n" + b"a: b\r\n" * 200_000,
        413,
        "at most 1 MB of text",
    ),
    "lines like the boundary": (
        MULTIPART,
        lambda: file(b"\r\n--boundaryX" * 9) + END,
        400,
        "begins with the boundary",
    ),
    "cut off": (MULTIPART, lambda: file(bytes(1000))[:-100], 400, "cut off"),
    "without its end": (MULTIPART, lambda: file(b"a"), 400, "cut off or malformed: please send it again"),
    "without a boundary": ("multipart/form-data", lambda: file(b"a") + END, 400, "boundary"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_form_that_is_too_large_or_broken_is_refused_with_its_cause(small_client, kind):
    content_type, body, status, cause = REFUSED[kind]
    response = small_client.post("/api/search?sort=date", data=body(), content_type=content_type)
    assert response.status_code == status
    assert cause in response.json["error"]["message"]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [(URLENCODED, b"&".join([b"sort=date"] * 1000)), (MULTIPART, field("sort", b"date") * 1000 + END)],
    ids=["urlencoded", "multipart"],
)
def test_a_thousand_fields_are_accepted(small_client, content_type, body):
    assert small_client.post("/api/search", data=body, content_type=content_type).status_code == 200


def test_too_many_fields_are_not_blamed_on_a_picture(small_client):
    page = small_client.post("/search", data=b"q=a&" * 1001, content_type=URLENCODED)
    assert "This request is too large" in page.text


@pytest.mark.parametrize(
    "header",
    ["", "[0, 9, {}]", '[9, 9, {"a": "AADAfw=="}]', '[9, 9, {"a": "AA=="}]', "[" * 5000],
    ids=["none", "no width", "nan", "odd vector", "nested"],
)
def test_a_token_with_a_damaged_header_is_refused(small_client, posters, header):
    (token,) = form_values(small_client.post("/search", data=upload(posters[0])), "carried")
    response = small_client.post("/api/search", data={"carried": header + "|" + token.rpartition("|")[2]})
    assert response.status_code == 400
    assert "damaged: upload it again" in response.json["error"]["message"]


def test_pictures_that_together_take_too_long_are_refused_before_any_is_decoded(small_client):
    body = file(encode(np.zeros((4000, 4000, 4), np.uint8), "PNG")) * 30 + END
    with mock.patch.object(examples, "read_picture") as decode:
        response = small_client.post("/api/search", data=body, content_type=MULTIPART)
    assert response.status_code == 413
    assert "together" in response.json["error"]["message"]
    decode.assert_not_called()


def test_a_hundred_phone_photos_are_within_the_budget(small_client):
    body = file(encode(np.zeros((3024, 4032, 3), np.uint8), "JPEG").ljust(950_000, b"\0")) * 100 + END
    with small_client.application.test_request_context(method="POST", data=body, content_type=MULTIPART):
        assert len(examples.read_examples()) == 100


@pytest.mark.parametrize("length", [0, 20, -100])
def test_an_error_says_which_upload_it_is_about(small_client, length):
    good = encode(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8), "PNG")
    body = file(good) + file(good[:length], b"bad.png") + END
    response = small_client.post("/api/search", data=body, content_type=MULTIPART)
    assert response.status_code == 400
    assert response.json["error"]["message"].startswith("upload 2 (bad.png): the ")
