import io

import pytest
from PIL import Image

from helpers import upload
from litfass.errors import LitfassError
from litfass.web import create_app
from litfass.web.settings import Settings
from portal import write_logo

LIGHT_GROUND = "--logo-ground: #faf8f4"
DARK_GROUND = "--logo-ground: #161513"


def test_language_name_logo_accent_and_origins_are_settings(demo_store, posters):
    client = create_app(
        store=demo_store,
        name="Stadtarchiv",
        logo=posters[0],
        accent="004488",
        cors_origins="https://a.example",
    ).test_client()
    page = client.get("/", headers={"Accept-Language": "de-AT,en;q=0.5"}).text
    assert all(text in page for text in ('lang="de"', "Aus der Sammlung", "Stadtarchiv", 'src="./logo"'))
    assert (client.get("/logo").data, "#004488" in client.get("/theme.css").text) == (
        posters[0].read_bytes(),
        True,
    )
    client.get("/?lang=de")
    assert "Aus der Sammlung" in client.get("/").text
    for origin, allowed in (("https://a.example", "https://a.example"), ("https://b.example", None)):
        assert (
            client.post(
                "/api/search", data=upload(posters[0]), headers={"Origin": origin}
            ).access_control_allow_origin
            == allowed
        )


@pytest.mark.parametrize("mode", ["RGBA", "CMYK", "1"])
def test_a_tiff_logo_becomes_a_png_and_a_square_icon(portal, tmp_path, mode):
    Image.new(mode, (3000, 200)).save(tmp_path / "logo.tif")
    client = portal.site(logo=tmp_path / "logo.tif")
    assert Image.open(io.BytesIO(client.get("/logo").data)).format == "PNG"
    assert Image.open(io.BytesIO(client.get("/logo?size=icon").data)).size == (96, 96)


@pytest.mark.parametrize(("ink", "ground"), [("navy", LIGHT_GROUND), ("white", DARK_GROUND)])
def test_a_logo_gets_a_ground_that_it_shows_against(portal, tmp_path, ink, ground):
    drawn = tmp_path / "logo.svg"
    drawn.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" fill="none"><path style="fill: {ink}"/></svg>')
    for logo in (drawn, write_logo(tmp_path / "logo.png", ink)):
        assert ground in portal.site(logo=logo).get("/theme.css").text


@pytest.mark.parametrize("content", [b"%PDF-1.4", b"<html><svg></svg></html>"])
def test_a_logo_that_is_no_picture_stops_the_start(portal, tmp_path, content):
    (tmp_path / "logo.png").write_bytes(content)
    with pytest.raises(LitfassError, match=r"^LITFASS_LOGO: .* can't be read as a picture"):
        portal.site(logo=tmp_path / "logo.png")


@pytest.mark.parametrize("accent", ["#048", "048", "#004488"])
def test_an_accent_may_be_short(accent):
    assert Settings.load(accent=accent).accent == "#004488"


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ACCENT", "blue", "is not a colour such as #004488 or #048"),
        ("PUBLIC_URL", "example.org", "is not a web address such as https://images.example.org"),
        ("PUBLIC_URL", "https://example.org/?x=1", "is not a web address"),
        ("URL_PREFIX", "images", "is not a path such as /images"),
        ("SEGMENTER", "yolo", "is not one of detr, mask-rcnn and none"),
        ("PORT", "http", "is not a whole number"),
        ("PORT", "70000", "is too large: the most is 65535"),
        ("WORKERS", "0", "is too small: the least is 1"),
        ("MAX_UPLOAD_MB", "0", "is too small: it must be more than 0"),
        ("MAX_UPLOAD_MB", "inf", "is not a number such as 20 or 0.5"),
        ("LOGO", "gone.png", "is not a file"),
        ("READING_ROOM", "10.1.2", "is neither an address such as 10.1.2.3 nor a range"),
        ("EMBED_ORIGINS", "https://example.org/opac", "is not an origin such as https://opac.example.org"),
        ("EMBED_ORIGINS", "https://example.org;sandbox", "is not an origin"),
    ],
)
def test_a_wrong_setting_is_explained_in_plain_words(monkeypatch, name, value, message):
    monkeypatch.setenv(f"LITFASS_{name}", value)
    with pytest.raises(LitfassError) as raised:
        Settings.load()
    assert str(raised.value).startswith(f"LITFASS_{name}: {value!r} {message}")
