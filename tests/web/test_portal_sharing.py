import json

import pytest
from bs4 import BeautifulSoup

MARKUP = '</script><b>"50% & {mehr}'


def page_of(client, item_id):
    return BeautifulSoup(client.get(f"/items/{item_id}").text, "html.parser")


def open_graph(page):
    return {tag["property"]: tag["content"] for tag in page.select("meta[property]")}


def linked_data(page):
    return json.loads(page.select_one("script[type='application/ld+json']").string)


def test_a_preview_has_whole_addresses(portal):
    page = page_of(portal.site(public_url="https://example.org/images/"), portal.ids["ball_r"])
    address = f"https://example.org/images/items/{portal.ids['ball_r']}"
    assert page.select_one("link[rel=canonical]")["href"] == address
    assert open_graph(page)["og:url"] == address
    assert open_graph(page)["og:image"] == f"{address}/preview.jpg"
    assert open_graph(page)["og:description"] == "Binder, Joseph · 1912 · P-1"
    assert page.select_one("meta[name='twitter:card']")["content"] == "summary_large_image"


def test_only_a_certain_year_is_the_date_of_creation(portal):
    certain, vague = (linked_data(page_of(portal.visitor, portal.ids[name])) for name in ("ball_r", "messe"))
    assert certain["dateCreated"] == "1912"
    assert vague["temporal"] == "um 1925"
    assert "creator" not in vague


def test_a_title_stays_text(portal):
    page = page_of(portal.visitor, portal.ids["markup"])
    assert linked_data(page)["name"] == MARKUP
    assert open_graph(page)["og:title"] == MARKUP
    assert page.select("b") == []


@pytest.mark.parametrize("name", ["vault", "room"])
def test_a_restricted_items_page_has_no_preview(portal, name):
    page = page_of(portal.client("viewer"), portal.ids[name])
    assert page.select("meta[property], meta[name^=twitter], link[rel=canonical], script[type$=json]") == []
    assert page.select_one("meta[name=robots]")["content"] == "noindex"


def test_only_the_thumbnail_of_that_level_is_passed_on(portal):
    page = page_of(portal.client("viewer"), portal.ids["small"])
    assert open_graph(page)["og:image"].endswith("/thumbnail.jpg")
    assert linked_data(page)["image"].endswith("/thumbnail.jpg")


@pytest.mark.parametrize(
    ("name", "citation"),
    [
        ("ball_r", "Binder, Joseph: Ball der Stadt. 1912. Town Library, P-1."),
        ("open", "Offen. Town Library, Mappe 4."),
    ],
)
def test_the_citation_has_what_the_record_has(portal, name, citation):
    shown = page_of(portal.visitor, portal.ids[name]).select_one("#citation").text
    assert shown == f"{citation} http://localhost/items/{portal.ids[name]}"


def test_ris(portal):
    address = f"http://localhost/items/{portal.ids['ball_r']}"
    assert portal.visitor.get(f"{address}/citation.ris").text.split("\r\n") == [
        "TY  - ART",
        "TI  - Ball der Stadt",
        "AU  - Binder, Joseph",
        "PY  - 1912",
        "DB  - Town Library",
        "CN  - P-1",
        f"UR  - {address}",
        "ER  - ",
        "",
    ]


def test_bibtex_escapes_what_tex_would_read(portal):
    entry = portal.visitor.get(f"/items/{portal.ids['markup']}/citation.bib").text
    assert r"50\% \& \textbraceleft{}mehr\textbraceright{}}}," in entry
    assert "author = {{Huber and Sohn} and {Lerch}}," in entry
    assert r"howpublished = {Town Library, M\_1}," in entry
