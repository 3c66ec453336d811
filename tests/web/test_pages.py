import html
import re
from urllib.parse import urljoin

import litfass
from helpers import upload
from litfass.images import read_picture
from litfass.web import create_app
from web.forms import END, MULTIPART, field, file, form_values, tiles


def test_more_results_for_an_upload_continue_the_same_ranking(client, posters):
    first = client.post("/search", data={**upload(posters[0]), "top": 12})
    carried = form_values(first, "carried")[0]
    more = client.post("/search", data={"carried": carried, "top": 12, "more": 1})
    assert tiles(more) == tiles(client.post("/search", data={**upload(posters[0]), "top": 24}))
    assert "holds this item" in more.text
    assert client.post("/search", data={"carried": carried[9:]}).status_code == 400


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
    litfass.index(source, store=store, descriptors=["colour-histogram"], identify=False)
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


def test_an_unfolded_object_stays_in_the_form_and_has_a_chip(small_client, item_ids):
    page = small_client.get(f"/search?object={item_ids[0]}")
    assert f'action="./search?object={item_ids[0]}"' in page.text
    assert form_values(page, "remove") == ["object"]
    assert "Pictures of generated-" in page.text


def test_an_items_palette_links_to_a_search_that_finds_it(small_client, item_ids):
    page = small_client.get(f"/items/{item_ids[0]}")
    address = html.unescape(re.search(r'href="\.\.([^"]+)">This palette', page.text)[1])
    assert item_ids[0] in tiles(small_client.get(address))[:3]


def test_an_overlong_id_is_no_item(small_client):
    assert small_client.get("/items/" + "x" * 600).status_code == 404


def test_an_empty_upload_form_is_explained(small_client):
    page = small_client.post(
        "/search", data=file(b"", name=b"") + field("top", b"6") + END, content_type=MULTIPART
    )
    assert page.status_code == 400
    assert "nothing to search with" in page.text
