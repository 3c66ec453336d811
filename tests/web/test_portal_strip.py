import re

import pytest
from werkzeug.exceptions import ServiceUnavailable

from litfass.errors import StoreError
from litfass.web.portal import strip
from portal import PUBLIC_OBJECTS

READING_ROOM = {"REMOTE_ADDR": "10.1.2.3"}


def shown(response):
    return re.findall(r'href="\.\./items/(\w+)', response.text)


def ancestors(response):
    return response.headers["Content-Security-Policy"].partition("frame-ancestors ")[2]


def test_only_the_strip_may_be_framed_and_only_by_the_allowed_origins(portal):
    client = portal.site(embed_origins="https://OPAC.example.org/, http://localhost:8080")
    assert (
        ancestors(client.get("/embed/similar?item=P-1")) == "https://opac.example.org http://localhost:8080"
    )
    for path in ("/", f"/items/{portal.ids['open']}", "/embed/other"):
        assert ancestors(client.get(path)) == "'none'"
    assert ancestors(portal.visitor.get("/embed/similar?item=P-1")) == "'none'"


def test_everyone_gets_the_publics_strip(portal):
    path = "/embed/similar?item=P-1&top=24"
    public = portal.visitor.get(path)
    assert set(shown(public)) == {portal.ids[name] for name in PUBLIC_OBJECTS if name != "ball_r"}
    assert portal.get(path, "admin").text == public.text
    assert portal.visitor.get(path, environ_base=READING_ROOM).text == public.text
    assert portal.visitor.get(path, headers={"Authorization": "Bearer wrong"}).text == public.text


@pytest.mark.parametrize("item", ["", "nothing", "X/9", "L 1", "x" * 3000], ids=lambda item: item[:8])
def test_an_unknown_or_hidden_item_gives_a_blank_strip(portal, item):
    response = portal.get(f"/embed/similar?item={item}", "admin")
    assert response.status_code == 200
    assert re.search(r"<body>\s*</body>", response.text)


@pytest.mark.parametrize("error", [ServiceUnavailable(), StoreError("damaged")])
def test_a_busy_or_broken_server_gives_a_blank_strip(portal, monkeypatch, error):
    def fail():
        raise error

    monkeypatch.setattr(strip, "view", fail)
    response = portal.visitor.get("/embed/similar?item=P-1")
    assert response.status_code == 503
    assert re.search(r"<body>\s*</body>", response.text)


@pytest.mark.parametrize(("top", "count"), [("3", 3), ("-1", 1), ("many", 7), ("99999", 7)])
def test_the_count_is_a_parameter(portal, top, count):
    assert len(shown(portal.visitor.get(f"/embed/similar?item=P-1&top={top}"))) == count


def test_the_language_is_a_parameter_and_sets_no_cookie(portal):
    response = portal.site().get("/embed/similar?item=P-1&lang=de")
    assert "Ähnliche Objekte" in response.text
    assert "Set-Cookie" not in response.headers


def test_the_sites_own_language_cookie_doesnt_count(portal):
    client = portal.site()
    client.get("/?lang=de")
    assert "Similar items" in client.get("/embed/similar?item=P-1").text


def test_the_few_objects_of_one_mark_are_searched_with_together(portal):
    others = {portal.ids[name] for name in PUBLIC_OBJECTS if name not in ("left", "right", "ball_r")}
    found = set(shown(portal.visitor.get("/embed/similar?item=Mappe 3")))
    assert found - {portal.ids["ball_r"], portal.ids["ball_v"]} == others
