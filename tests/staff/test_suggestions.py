import re

import pytest

import litfass
from desk import Desk
from helpers import WITH_KEYPOINTS
from litfass.catalogue.dates import year_range
from litfass.demo import draw_poster
from litfass.images import encode_jpeg, read_picture
from litfass.staff.suggestions import Witness, suggest


def suggested(column, neighbours, copies=()):
    witnesses = [Witness(f"copy {number}", {column: value}, True) for number, value in enumerate(copies)]
    witnesses += [Witness(rank, {column: value}, False, 1 / rank) for rank, value in enumerate(neighbours, 1)]
    found = suggest(column, witnesses)
    return found and found.value


@pytest.mark.parametrize(
    ("column", "neighbours", "copies", "expected"),
    [
        ("creator", ["Binder"] * 3 + ["", "Moser"], [], "Binder"),
        ("creator", ["Binder"] * 2, [], None),
        ("creator", ["Moser"] + ["Binder"] * 4, [], None),
        ("creator", ["unbekannt"] * 5, [], None),
        ("creator", ["Binder"] * 5, ["Moser"], "Moser"),
        ("creator", ["Binder"] * 5, ["Moser", "Klinger"], None),
        ("date", ["um 1912"] * 3, [], "um 1912"),
        ("date", ["1926", "1921", "1924", "1922", "1880"], [], "1921–1926"),
        ("date", ["1900", "1930", "1960", "1990"], [], None),
        ("date", ["o. J."] * 5, ["o. J."], None),
        ("subject", ["Tanz; Ball", "Ball; Tanz", "Tanz; Ball; Wien"], [], "Tanz; Ball"),
    ],
)
def test_a_suggestion_needs_agreement(column, neighbours, copies, expected):
    assert suggested(column, neighbours, copies) == expected


def test_a_suggested_span_is_a_date():
    assert year_range("1921–1926") == (1921, 1926)


def test_another_printing_tells_the_creator_but_not_the_date(library):
    for printing in (0, 1):
        draw_poster(1, printing).image.save(library.scans / f"{printing}.jpg")
    table = library.export("file;Künstler;Jahr\n0;Binder;1912\n")
    litfass.index(library.scans, store=library.store, metadata=table, **WITH_KEYPOINTS)
    page = Desk(library).get(f"/staff/suggestions?item={library.id_of('1.jpg')}").text
    assert re.findall(r'name="field:(\w+)"', page) == ["creator"]


def test_nothing_is_public_until_it_is_accepted(library, posters):
    for number, name in enumerate(["described", "bare"]):
        (library.scans / f"{name}.jpg").write_bytes(
            encode_jpeg(read_picture(posters[0]).pixels[number * 9 :])
        )
    table = library.export("file;Künstler;Jahr;Schlagwort\ndescribed;Binder;1912;Tanz\nbare;;o. J.;\n")
    litfass.index(library.scans, store=library.store, metadata=table, **WITH_KEYPOINTS)
    desk = Desk(library)
    page = desk.get(f"/staff/suggestions?item={library.id_of('bare.jpg')}").text
    offered = dict(re.findall(r'name="field:(\w+)" value="([^"]*)"', page))
    assert offered == {"date": "1912", "creator": "Binder", "schlagwort": "Tanz"}
    assert library.pictures()["bare.jpg"].metadata == {"date": "o. J."}
    desk.at("bare.jpg", "record", {"field:date": "1912", "was:date": "o. J."})
    assert library.pictures()["bare.jpg"].metadata == {"date": "1912"}
