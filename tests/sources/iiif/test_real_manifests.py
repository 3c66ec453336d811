"""Institutions' manifests and the IIIF cookbook's, with every address leading to the loopback server."""

import json

import pytest

from iiif_server import Card
from litfass.catalogue.fields import SEPARATOR

from .harvesting import UPRIGHT, corners


@pytest.fixture
def serve(site, reference):
    def publish(pattern, card=None):
        """Serve a manifest at /m, and a card as its first image."""
        text = next(reference("iiif").glob(pattern)).read_text(encoding="utf-8").replace("{{B}}", site.base)
        manifest = site.server.documents["/m"] = json.loads(text)
        if card:
            address = first_service(manifest.get("sequences") or manifest["items"])
            assert address.startswith(site.base)
            site.server.cards[address.removeprefix(site.base)] = card

    return publish


def first_service(node):
    if isinstance(node, dict) and "service" in node:
        service = node["service"][0] if isinstance(node["service"], list) else node["service"]
        return service.get("id") or service["@id"]
    if isinstance(node, dict):
        node = [value for key, value in node.items() if key != "thumbnail"]
    inner = node if isinstance(node, list) else []
    return next(filter(None, map(first_service, inner)), None)


@pytest.mark.parametrize(
    ("pattern", "card", "size", "colours"),
    [
        ("*0299-region*", Card(3536, 4999), (1768, 2080), ["yellow"] * 4),
        ("*0040-image-rotation*", Card(1523, 2105), (2105, 1523), ["blue", "red", "yellow", "green"]),
        ("*paging*", Card(4000, 6000, version=2), (1800, 1778), ["red"] * 4),
        ("*goettingen*", Card(2480, 3120, version=2), (2480, 3120), UPRIGHT),
        ("*wellcome*", Card(2569, 3543, version=2), (2569, 3543), UPRIGHT),
        ("*scroll*", Card(3816, 49069, version=2), (3816, 49069), UPRIGHT),
        ("canvas-units*", Card(4200, 5900), (4200, 5900), UPRIGHT),
        ("level0*", Card(2000, 3000, level=0, sizes=((100, 150), (200, 300))), (2000, 3000), UPRIGHT),
    ],
)
def test_the_picture_has_the_right_size_crop_and_rotation(site, serve, pattern, card, size, colours):
    serve(pattern, card)
    picture = site.picture()
    assert (picture.width, picture.height) == size
    assert max(picture.pixels.shape) >= 750
    assert corners(picture) == colours


@pytest.mark.parametrize(
    ("pattern", "key", "cell"),
    [
        ("*Yale*", "date", "[ca. 1460-1490]"),
        ("*Yale*", "attribution", "Yale University Library"),
        ("*nlw*", "rights", "{}/h/creativecommons.org/publicdomain/mark/1.0/"),
        ("*nlw*", "link", "{}/h/hdl.handle.net/10107/2373814"),
        ("*anzac*", "date", "1917-1919"),
        ("*anzac*", "rights", "{}/h/creativecommons.org/about/pdm"),
        ("*anzac*", "title", "Anzac bulletin. Number 24(1917:Jun.) (1)"),
        ("mirador*", "date", "[1787]"),
        ("*scroll*", "creator", f"Unknown{SEPARATOR}Vyasa"),
        ("*goettingen*", "date", "1902"),
        ("*wellcome*", "attribution", "Wellcome Collection"),
        ("*wellcome*", "creator", "Bolle, Fritz."),
    ],
)
def test_dates_creators_and_credits_are_kept(site, serve, pattern, key, cell):
    serve(pattern)
    assert site.fields()[key] == cell.format(site.base)


def test_a_regional_language_finds_its_base(site, serve):
    serve("*0006-text-language*")
    fields = site.fields(language="fr-CA")
    assert fields["title"] == "La Mère de Whistler"
    assert fields["creator"] == "Whistler, James Abbott McNeill"


@pytest.mark.parametrize("pattern", ["*Yale*", "*nested-ranges*", "*nlw*", "*anzac*"])
def test_a_books_pages_are_one_object(site, serve, pattern):
    serve(pattern)
    assert {record.part_of for record in site.walk().records.values()} == {f"{site.host}/m"}
