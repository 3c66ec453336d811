from urllib.robotparser import RobotFileParser
from xml.etree import ElementTree

import pytest

import litfass
from litfass.web.portal import crawlers
from portal import PUBLIC_OBJECTS


def locations(response):
    return [element.text for element in ElementTree.fromstring(response.data).iterfind(".//{*}loc")]


@pytest.mark.parametrize("asker", ["public", "reading room", "staff"])
def test_the_sitemap_lists_each_public_object_once_in_parts(portal, monkeypatch, asker):
    monkeypatch.setattr(crawlers, "PART_SIZE", 3)
    client = portal.client("admin") if asker == "staff" else portal.visitor
    place = {"REMOTE_ADDR": "10.1.2.3"} if asker == "reading room" else {}
    index = locations(client.get("/sitemap.xml", environ_base=place))
    parts = [locations(client.get(part, environ_base=place)) for part in index]
    expected = [f"http://localhost/items/{portal.ids[name]}" for name in PUBLIC_OBJECTS]
    assert [len(part) for part in parts] == [3, 3, 2]
    assert sorted(address for part in parts for address in part) == sorted(expected)


@pytest.mark.parametrize("number", [0, 2, 10**30])
def test_no_other_part_exists(portal, number):
    assert portal.visitor.get(f"/sitemap-{number}.xml").status_code == 404


def test_a_takedown_leaves_the_sitemap_at_once(desk):
    known = {"If-None-Match": desk.visitor.get("/sitemap-1.xml").headers["ETag"]}
    assert desk.visitor.get("/sitemap-1.xml", headers=known).status_code == 304
    litfass.withhold("P-2", store=desk.library.store)
    assert len(locations(desk.visitor.get("/sitemap-1.xml", headers=known))) == 2


@pytest.mark.parametrize(
    ("settings", "path", "home"),
    [
        ({}, "/robots.txt", "http://localhost/"),
        ({"url_prefix": "/images"}, "/images/robots.txt", "http://localhost/images/"),
        ({"url_prefix": "/images"}, "/robots.txt", "http://localhost/images/"),
        ({"public_url": "https://example.org/images"}, "/robots.txt", "https://example.org/images/"),
    ],
)
def test_robots_are_kept_out_of_searches_wherever_the_site_is(portal, settings, path, home):
    rules = RobotFileParser()
    rules.parse(portal.site(**settings).get(path).text.splitlines())
    closed = [
        "search?item=a",
        "search.csv",
        "list",
        "map/0/0/0.json",
        "api/search",
        "embed/similar",
        "staff/",
    ]
    allowed = ["", "items/a", "items/a/preview.jpg", "imprint", "static/site.css", "logo", "sitemap-1.xml"]
    assert [path for path in closed + allowed if rules.can_fetch("any", home + path)] == allowed
    assert rules.site_maps() == [f"{home}sitemap.xml"]


@pytest.mark.parametrize("path", ["/search?q=ball", "/list", "/map/0/0/0.json", "/embed/similar"])
def test_endless_pages_ask_not_to_be_listed(portal, path):
    response = portal.visitor.get(path)
    assert response.headers["X-Robots-Tag"] == "noindex"
    assert '<meta name="robots" content="noindex">' in response.text


def test_the_start_page_and_an_items_may_be_listed(portal):
    for path in ("/", f"/items/{portal.ids['open']}"):
        response = portal.visitor.get(path)
        assert "noindex" not in response.text + str(response.headers)
