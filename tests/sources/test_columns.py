import pytest
from hypothesis import given
from hypothesis import strategies as st

from litfass.catalogue.fields import is_embargo, is_withholding
from litfass.sources.columns import assign_keys, field_of


@pytest.mark.parametrize(
    ("header", "key"),
    {
        "Archivsignatur": "identifier", "Bildnummer": "identifier", "Object Number": "identifier",
        "Fotograf": "creator", "Artist Display Name": "creator", "dc.contributor.author[en_US]": "creator",
        "HERSTELLUNG_KÜNSTLER/HERSTELLER_Name": "creator", "dateText": "date", "creation_date": "date",
        "dcterms:created": "date", "Dublin Core:Title": "title", "dcterms:title @de ^^literal": "title",
        "Titel (de)": "title", "title_en": "title", "Bildnachweis": "attribution", "Sperrfrist": "embargo",
    }.items(),
)  # fmt: skip
def test_headers_are_recognised(header, key):
    assert assign_keys([header], {}) == [key]
    assert field_of(header) == key


@pytest.mark.parametrize(
    "header",
    [
        "Contributor", "dc.contributor", "Credit Line", "Donor Name", "dc.date.accessioned", "DateAcquired", "created",
        "EINLIEFERUNG_Datum", "HERSTELLUNG_KÜNSTLER/HERSTELLER_Rolle", "Titel (intern)", "title[intern]", "creator_id",
        "dc.rights.holder", "Datum 2", "ID",
    ],
)  # fmt: skip
def test_what_may_be_private_becomes_no_field(header):
    assert assign_keys([header], {}) == [header.lower()]


@pytest.mark.parametrize("headers", [["year", "dateText"], ["Jahr", "Datierung"], ["Date", "Display Date"]])
def test_a_dates_text_beats_a_bare_year(headers):
    assert assign_keys(headers, {})[1] == "date"


RESTRICTING = {
    "gesperrt": False, "Sperr-Vermerk": False, "Access restricted": False, "Gesperrt seit": False,
    "With held": False, "nicht öffentlich": False, "Embargo start": False, "Sperrfrist Beginn": False,
    "embargo": True, "Gesperrt bis": True, "dc.embargo.until": True, "Schutz-Frist": True, "closed_until": True,
    "gesperrt_bis_datum": True, "Sperrfrist": True,
}  # fmt: skip


@given(st.lists(st.sampled_from(list(RESTRICTING)), min_size=1, max_size=8))
def test_every_restricting_column_gets_a_key_that_restricts_in_its_way(headers):
    keys = assign_keys(headers, {})
    assert all(map(is_withholding, keys))
    assert [is_embargo(key) for key in keys] == [RESTRICTING[header] for header in headers]


def test_further_restricting_columns_keep_their_own_header():
    headers = ["Sperrvermerk", "gesperrt", "Sperrfrist", "embargo", "gesperrt", "gesperrt"]
    assert assign_keys(headers, {}) == [
        "sperrvermerk",
        "withheld",
        "sperrfrist",
        "embargo",
        "gesperrt",
        "gesperrt 6",
    ]


@given(st.lists(st.sampled_from(["a", "a 2", "a 3", "", "column 1", "title", "Titel", "manifest"])))
def test_keys_are_distinct(headers):
    assert len(set(assign_keys(headers, {}))) == len(headers)
