import html
import re
import shutil
import tempfile
from unittest import mock
from urllib.parse import urljoin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.test import EnvironBuilder

import litfass
from helpers import cli_json, encode, ids_by_path, python, upload
from litfass.images import read_picture
from litfass.web import create_app, uploads


def tiles(page):
    return re.findall(r'class="tile" data-id="(\w+)"', page.text)


def test_api_command_line_python_and_page_agree(client, collection, demo_store, posters):
    document = client.post("/api/search?top=5", data=upload(posters[3])).json
    assert document == cli_json("search", posters[3], "--top", 5, "--store", demo_store)
    assert [result.to_json() for result in collection.search(posters[3], top=5).results] == document[
        "results"
    ]
    assert tiles(client.post("/search", data={**upload(posters[3]), "top": 5})) == [
        r["id"] for r in document["results"]
    ]
    assert {"id", "path", "inliers", "outline"} <= document["matches"][0].keys()
    assert document["results"][0]["path"] == "tiles/generated-004.jpg"
    distances = [result["distance"] for result in document["results"]]
    assert distances == sorted(distances)


def test_pages_of_results_join_up(client, collection):
    item = collection.sample(1)[0].id
    whole = client.get(f"/api/search?item={item}&top=100").json
    paged = [client.get(f"/api/search?item={item}&top=13&offset={offset}").json for offset in (0, 13, 26)]
    assert [result for page in paged for result in page["results"]] == whole["results"]
    assert [page["more"] for page in paged] == [True, True, False]
    assert item not in [result["id"] for result in whole["results"]]


def test_more_results_for_an_upload_continue_the_same_ranking(client, posters):
    first = client.post("/search", data={**upload(posters[0]), "top": 12})
    carried = html.unescape(re.search(r'name="carried" value="([^"]+)"', first.text)[1])
    more = client.post("/search", data={"carried": carried, "top": 12, "more": 1})
    assert tiles(more) == tiles(client.post("/search", data={**upload(posters[0]), "top": 24}))
    assert "holds this poster" in more.text
    assert client.post("/search", data={"carried": carried[9:]}).status_code == 400


@pytest.mark.parametrize(
    ("query", "status", "code", "cause"),
    [
        ("top=0", 400, "bad_query", "top"),
        ("top=many", 400, "bad_query", "top"),
        ("top=1001", 400, "bad_query", "1000"),
        ("item=nothing", 404, "not_found", "nothing"),
        ("descriptor=efficientnet-b0:weights=/etc/hostname", 400, "bad_query", "it has efficientnet-b0"),
    ],
)
def test_bad_queries_get_a_json_error_that_names_the_cause(client, posters, query, status, code, cause):
    response = client.post(f"/api/search?{query}", data=upload(posters[0]))
    assert (response.status_code, response.json["error"]["code"]) == (status, code)
    assert cause in response.json["error"]["message"]


def test_bad_uploads_get_a_readable_page(demo_store):
    client = create_app(store=demo_store, max_upload_mb=0.1, max_upload_megapixels=1).test_client()
    for content, status, cause in [
        (b"text", 400, "not a picture"),
        (b"", 400, "empty"),
        (bytes(200_000), 413, "limit of 0.1 MB"),
        (encode(np.zeros((1200, 1000), np.uint8), "PNG"), 413, "1000 × 1200 pixels"),
    ]:
        page = client.post("/search", data=upload(content))
        assert (page.status_code, page.mimetype, cause in page.text) == (status, "text/html", True)
        assert client.post("/api/search", data=upload(content)).status_code == status


def test_an_upload_never_touches_the_disk(client, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 255, (900, 900, 3), np.uint8)
    request = EnvironBuilder("/api/search", method="POST", data=upload(encode(noise, "PNG"))).get_request()
    monkeypatch.setattr(tempfile, "tempdir", "/nonexistent")
    assert client.open(request).status_code == 200


def test_only_previews_are_served_and_no_server_path_shows(client, collection, demo, demo_store):
    item = collection.sample(1)[0]
    assert read_picture(client.get(f"/items/{item.id}/thumbnail.jpg").data).height == 400
    preview = client.get(f"/items/{item.id}/preview.jpg")
    assert preview.data != (demo / item.path).read_bytes()
    assert (
        client.get(preview.request.path, headers={"If-None-Match": preview.headers["ETag"]}).status_code
        == 304
    )
    for path in (f"/items/{item.path}", f"/items/{item.id}/original.jpg", "/static/../pyproject.toml"):
        assert client.get(path).status_code == 404
    for path in (
        "/",
        f"/items/{item.id}",
        f"/api/search?item={item.id}",
        "/healthz",
        "/duplicates",
        "/nothing",
    ):
        response = client.get(path)
        assert str(demo) not in response.text
        assert str(demo_store) not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_file_name_stays_text(source, store):
    (source / "0.jpg").rename(source / '<img src=x onerror="a">.jpg')
    litfass.index(source, store=store)
    page = create_app(store=store).test_client().get("/").text
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page


def test_every_link_works_under_a_sub_path(demo_store, collection):
    client = create_app(store=demo_store, url_prefix="/museum/posters").test_client()
    item = collection.sample(1)[0].id
    for page in ("", f"items/{item}", f"search?item={item}", "duplicates"):
        address = f"/museum/posters/{page}"
        for target in set(re.findall(r'(?:href|src)="([^"#]+)"', client.get(address).text)):
            resolved = urljoin(address, html.unescape(target))
            assert resolved.startswith("/museum/posters/")
            assert client.get(resolved, follow_redirects=True).status_code == 200, resolved


def test_a_running_server_picks_up_changes(source, store, posters):
    litfass.index(source, store=store)
    client, removed = create_app(store=store).test_client(), ids_by_path(store)["0.jpg"]
    assert client.post("/api/search", data=upload(posters[9])).json["matches"] == []
    shutil.copy(posters[9], source / "new.jpg")
    (source / "0.jpg").unlink()
    litfass.index(store=store)
    assert client.post("/api/search", data=upload(posters[9])).json["matches"][0]["path"] == "new.jpg"
    assert client.get(f"/items/{removed}/thumbnail.jpg").status_code == 404


def test_searching_imports_no_torch_and_the_package_no_flask(demo_store, posters):
    code = (
        "import sys, litfass; light = 'numpy' not in sys.modules; "
        "litfass.Collection(sys.argv[1]).search(sys.argv[2]); print(light, {'torch', 'flask'} & set(sys.modules))"
    )
    assert python(code, demo_store, posters[0]) == "True set()"


@given(
    st.lists(
        st.lists(st.sampled_from([b"\r", b"\n", b"--", b"bound", b"x" * 50])).map(b"".join),
        min_size=1,
        max_size=3,
    ),
    st.integers(1, 200),
)
def test_uploads_arrive_unchanged_however_the_body_is_cut(contents, chunk):
    part = b'--boundary\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n%b\r\n'
    body = b"".join(part % content for content in contents) + b"--boundary--\r\n"
    request = uploads.RequestInMemory.from_values(
        method="POST", data=body, content_type="multipart/form-data; boundary=boundary"
    )
    with mock.patch.object(uploads, "_CHUNK_BYTES", chunk):
        assert [file.read() for file in request.files.getlist("image")] == contents
