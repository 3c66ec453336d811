"""The Image API: who gets how many pixels, and from where."""

import io

import numpy as np
import pytest
from PIL import Image

import litfass
from desk import Desk
from helpers import QUICK
from iiif_server import IiifServer
from library import Library, artwork, touch
from litfass.errors import LitfassError
from litfass.web import create_app

ROOM = {"REMOTE_ADDR": "10.1.2.3"}
FINE_TILE = "512,1024,256,256/max/0/default.jpg"


def write_scan(file, number):
    """Blocks of colour, with lines that the preview is too coarse for."""
    pixels = np.array(artwork(number).resize((1200, 1600), Image.Resampling.NEAREST))
    pixels[1024:1280] = np.where(np.arange(1200) % 2, 228, 28)[:, None]
    Image.fromarray(pixels).save(file, quality=95)
    touch(file)


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("iiif"))
    for number, name in enumerate(["open", "small", "room"]):
        write_scan(library.scans / f"{name}.jpg", number)
    library.index()
    litfass.withhold("small.jpg", store=library.store, level="thumbnail")
    litfass.withhold("room.jpg", store=library.store, level="reading-room")
    library.desk = Desk(library)
    library.ids = {name.removesuffix(".jpg"): item.id for name, item in library.pictures("staff").items()}
    return library


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LITFASS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/tiles"


@pytest.fixture
def serve(held, cache):
    """A client of a new server, as one of the audiences."""

    def client_for(audience="public", **settings):
        app = create_app(store=held.store, reading_room="10.1.2.0/24", trusted_proxies="none", **settings)
        client = app.test_client()
        if audience == "room":
            client.environ_base.update(ROOM)
        if audience == "staff":
            token = held.desk.accounts.issue("viewer", "token", 60)
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return client

    return client_for


def picture(response):
    assert response.status_code == 200
    return Image.open(io.BytesIO(response.data))


def has_fine_lines(response):
    return np.abs(np.diff(np.asarray(picture(response).convert("L"), int))).mean() > 150


@pytest.mark.parametrize(
    ("audience", "name", "cap", "height"),
    [
        ("public", "open", None, 800),
        ("public", "open", 600, 600),
        ("public", "open", 1200, 1200),
        ("public", "small", 5000, 400),
        ("room", "small", None, 800),
        ("room", "room", 600, 600),
        ("staff", "small", 600, 1600),
    ],
)
def test_no_request_gets_more_than_the_audiences_size(serve, held, audience, name, cap, height):
    client = serve(audience, public_pixels=cap)
    service = f"/iiif/{held.ids[name]}"
    assert client.get(f"{service}/info.json").json["height"] == height
    assert picture(client.get(f"{service}/full/max/0/default.jpg")).height == height
    assert picture(client.get(f"{service}/pct:0,0,10,10/max/0/default.jpg")).height == height // 10
    assert client.get(f"{service}/0,0,100,100/101,/0/default.jpg").status_code == 400
    assert client.get(f"{service}/0,0,100,100/^101,/0/default.jpg").status_code == 501
    assert client.get(f"{service}/0,{height},100,100/max/0/default.jpg").status_code == 400


def test_a_low_cap_holds_for_previews_too(serve, held):
    address = f"/items/{held.ids['open']}/preview.jpg"
    assert picture(serve(public_pixels=500).get(address)).height == 500
    assert picture(serve("staff", public_pixels=500).get(address)).height == 800


def test_the_cap_is_no_lower_than_a_thumbnail(serve):
    with pytest.raises(LitfassError, match="LITFASS_PUBLIC_PIXELS"):
        serve(public_pixels=399)


def test_by_default_the_public_gets_the_preview_and_no_original_is_opened(serve, held, cache):
    client = serve()
    whole = client.get(f"/iiif/{held.ids['open']}/full/max/0/default.jpg")
    assert whole.data == client.get(f"/items/{held.ids['open']}/preview.jpg").data
    assert picture(client.get(f"/iiif/{held.ids['open']}/512,512,512,512/max/0/default.jpg")).size == (
        88,
        288,
    )
    assert not cache.exists()


def test_what_the_staff_have_cached_does_not_reach_the_public(serve, held):
    assert has_fine_lines(serve("staff").get(f"/iiif/{held.ids['room']}/{FINE_TILE}"))
    assert serve(public_pixels=5000).get(f"/iiif/{held.ids['room']}/{FINE_TILE}").status_code == 404
    assert not has_fine_lines(
        serve("room", public_pixels=1100).get(f"/iiif/{held.ids['room']}/0,720,99,99/max/0/default.jpg")
    )


def test_mirroring_comes_before_rotation(serve, held):
    def get(ending):
        return picture(serve().get(f"/iiif/{held.ids['open']}/full/60,/{ending}.png"))

    expected = get("0/default").transpose(Image.Transpose.FLIP_LEFT_RIGHT).rotate(-90, expand=True)
    assert np.array_equal(get("!90/default"), expected)
    assert get("0/gray").mode == "L"
    assert set(np.unique(get("0/bitonal"))) == {0, 255}


@pytest.mark.parametrize("mishap", ["offline", "changed", "full cache"])
def test_without_the_original_the_preview_serves_at_the_same_coordinates(library, cache, mishap, caplog):
    write_scan(library.scans / "a.jpg", 0)
    library.index()
    megabytes = 0.001 if mishap == "full cache" else 100
    client = create_app(store=library.store, public_pixels=5000, tile_cache_mb=megabytes).test_client()
    service = f"/iiif/{library.id_of('a.jpg')}"
    if mishap == "offline":
        library.scans.rename(library.folder / "unmounted")
    if mishap == "changed":
        write_scan(library.scans / "a.jpg", 1)
    assert client.get(f"{service}/info.json").json["height"] == 1600
    response = client.get(f"{service}/900,1400,200,200/max/0/default.jpg")
    assert picture(response).size == (200, 200)
    assert picture(response).getpixel((99, 99)) == pytest.approx(artwork(0).getpixel((47, 63)), abs=5)
    assert response.cache_control.no_store
    assert list(cache.rglob("*.tif")) == []
    assert ("LITFASS_TILE_CACHE_MB" if mishap == "full cache" else "litfass index") in caplog.text


def test_a_refused_request_is_told_what_is_wrong(serve, held):
    response = serve().get(f"/iiif/{held.ids['open']}/full/full/0/default.jpg")
    assert response.status_code == 400
    assert "the size must be max" in response.json["error"]["message"]


def test_a_damaged_pyramid_is_built_again(serve, held, cache):
    client = serve("staff")
    address = f"/iiif/{held.ids['open']}/{FINE_TILE}"
    client.get(address)
    (pyramid,) = cache.glob("*.tif")
    pyramid.write_bytes(pyramid.read_bytes()[:5000])
    assert [has_fine_lines(client.get(address)) for _ in range(2)] == [False, True]


def test_without_a_cache_even_the_staff_get_the_preview(serve, held):
    assert serve("staff", tile_cache_mb=0).get(f"/iiif/{held.ids['open']}/info.json").json["height"] == 800


@pytest.mark.parametrize(
    "path", ["/iiif/{}/info.json", "/iiif/{}/full/max/0/default.jpg", "/items/{}/manifest.json"]
)
@pytest.mark.parametrize("audience", ["room", "login"])
def test_another_site_is_answered_as_the_public(serve, held, audience, path):
    client = serve("room") if audience == "room" else held.desk.client("viewer")
    foreign = {"Origin": "https://viewer.example"}
    own = client.get(path.format(held.ids["room"]))
    assert own.status_code == 200
    assert own.access_control_allow_origin is None
    assert client.get(path.format(held.ids["room"]), headers=foreign).status_code == 404
    assert client.get(path.format(held.ids["open"]), headers=foreign).access_control_allow_origin == "*"


@pytest.mark.parametrize(
    ("headers", "height"),
    [
        ({"Sec-Fetch-Site": "same-site"}, 400),
        ({"Referer": "http://viewer.example/"}, 400),
        ({"Sec-Fetch-Site": "same-origin"}, 800),
        ({"Referer": "http://localhost/items/a"}, 800),
    ],
)
def test_tiles_in_another_sites_page_fit_the_publics_info(serve, held, headers, height):
    response = serve("room").get(f"/iiif/{held.ids['small']}/full/max/0/default.jpg", headers=headers)
    assert picture(response).height == height


@pytest.mark.parametrize(
    ("settings", "path", "home"),
    [
        ({"public_url": "https://example.org/plakate"}, "", "https://example.org/plakate"),
        ({"public_url": "https://example.org", "url_prefix": "/img"}, "/img", "https://example.org/img"),
        ({"url_prefix": "/plakate", "trusted_proxies": "127.0.0.1"}, "/plakate", "https://localhost/plakate"),
    ],
)
def test_ids_are_whole_addresses_behind_a_proxy(held, settings, path, home):
    client = create_app(store=held.store, **settings).test_client()
    service = f"/iiif/{held.ids['open']}"
    headers = {"X-Forwarded-Proto": "https"}
    assert client.get(f"{path}{service}/info.json", headers=headers).json["id"] == home + service
    assert client.get(path + service, headers=headers).location == f"{home}{service}/info.json"


def test_a_harvested_canvas_has_the_size_of_its_preview(store, cache):
    with IiifServer() as source:
        litfass.index(f"{source.base}/top", store=store, rate=1000, **QUICK)
        source.shutdown()
    item = max(litfass.Collection(store).sample(9), key=lambda item: item.height)
    client = create_app(store=store, public_pixels=9000).test_client()
    preview = picture(client.get(f"/items/{item.id}/preview.jpg"))
    assert client.get(f"/iiif/{item.id}/info.json").json["height"] == preview.height < item.height
