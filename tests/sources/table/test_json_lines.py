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
