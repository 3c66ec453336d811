import json

import pytest

from litfass.catalogue.fields import values_of
from litfass.errors import SourceError


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    ("creator", "names"),
    [
        (["Muster, Erika", "Max Muster"], ["Muster, Erika", "Max Muster"]),
        ([{"party_type": "Person", "full_name": "Erika Muster"}, {"name": "Max"}], ["Erika Muster", "Max"]),
        ({"lastName": "Muster", "firstName": "Erika"}, ["Erika Muster"]),
        ([{"property_label": "Creator", "@value": "Erika Muster"}], ["Erika Muster"]),
        ({"label": {"de": ["Erika Muster"]}}, ["Erika Muster"]),
        ([{"full_name": None, "address": "privat"}], []),
        (None, []),
    ],
)
def test_nested_values_give_their_names(read, creator, names):
    (row,) = read(lines({"file": "a.jpg", "creator": creator})).rows
    assert values_of(row.fields["creator"]) == names


def test_a_key_that_a_record_lacks_is_empty(read):
    rows = read(lines({"file": "a.jpg"}, {"withheld": True, "file": "b.jpg"}, {"file": "c.jpg"})).rows
    assert [row.fields for row in rows] == [{"withheld": ""}, {"withheld": "True"}, {"withheld": ""}]


def test_a_nested_restriction_counts(read):
    (row,) = read(lines({"file": "a.jpg", "access": {"label": "Archiv", "restricted": True}})).rows
    assert row.fields["withheld"] == "True"


def test_a_restriction_with_details_is_not_emptied(read):
    (row,) = read(lines({"file": "a.jpg", "embargo": {"label": "", "until": "2070"}})).rows
    assert "2070" in row.fields["embargo"]


@pytest.mark.parametrize(
    "second", ["[1]", '{"file": "b", "withh', '{"a":' * 5000], ids=["list", "cut", "deep"]
)
def test_a_line_that_is_no_whole_object_is_refused(read, second):
    with pytest.raises(SourceError, match="line 2 is not one whole JSON object"):
        read('{"file": "a"}\n' + second)


@pytest.mark.parametrize("flag", ["is_public", "o:is_public"])
def test_a_value_that_is_not_public_is_left_out(read, flag):
    values = [{"@value": "Stifter", flag: False}, {"@value": "Muster", flag: True}]
    (row,) = read(lines({"file": "a.jpg", "dcterms:creator": values, "note": values[0]})).rows
    assert row.fields == {
        "creator": "Muster",
        "dcterms:creator (private)": "Stifter\x1eMuster",
        "note": "[…]",
        "note (private)": "Stifter",
    }


def test_a_file_that_is_not_public_is_withheld(read):
    (row,) = read(lines({"file": [{"filename": "a.jpg", "o:is_public": False}]})).rows
    assert (row.names, row.fields) == (("a.jpg",), {"withheld": "yes"})


def test_a_private_identifier_still_finds_the_picture_to_withhold(read):
    (row,) = read(lines({"identifier": [{"@value": "P-1", "is_public": False}], "withheld": True})).rows
    assert (row.names, row.fields["identifier"], row.fields["withheld"]) == (("P-1",), "", "True")


def test_an_object_without_a_name_is_never_shown(read):
    person = {"id": 7, "email": "a@example.org"}
    record = {"file": "a.jpg", "creator": [person, "Roth"], "title": person, "owner": person}
    (row,) = read(lines(record | {"date": {"begin": 1900, "end": 1910}})).rows
    assert row.fields == {"creator": "Roth", "title": "", "owner": "[…]", "date": "1900–1910"}


def test_an_object_without_a_name_can_still_withhold(read):
    (row,) = read(lines({"file": "a.jpg", "access": {"status": "closed"}}), {"withheld": "access"}).rows
    assert row.fields["withheld"]
