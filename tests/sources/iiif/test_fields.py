import pytest

from litfass.catalogue.fields import SEPARATOR, is_withholding
from litfass.sources.iiif.text import plain_text, texts_of

from .harvesting import pairs


def test_a_version_2_manifests_properties_become_fields(site):
    assert site.fields("/two-sided", language="de") == {
        "title": "Flugblatt (recto)",
        "creator": f"A{SEPARATOR}B",
        "date": "1918",
        "notiz": "intern",
        "attribution": "The Archive",
        "link": f"{site.base}/two-sided",
    }


def test_a_version_3_manifests_properties_become_fields(site):
    assert site.fields("/m3", language="de") == {
        "title": "Plakat 3",
        "rights": "http://creativecommons.org/licenses/by/4.0/",
        "attribution": "The Library",
        "link": f"{site.base}/record/3",
    }


@pytest.mark.parametrize(
    ("value", "text"),
    {
        "<<Die>> Räuber <Drama>": "<<Die>> Räuber <Drama>",
        "<span><<Die>> Räuber <Drama></span>": "<<Die>> Räuber <Drama>",
        "<Frankfurt> <Main>": "<Frankfurt> <Main>",
        "a < b & c": "a < b & c",
        "<p><b>K</b>rieg &amp; Frieden</p><p>Band 1</p>": "Krieg & Frieden Band 1",
        "one<br/>two<!-- note -->": "one two",
    }.items(),
)
def test_only_html_is_stripped(value, text):
    assert plain_text(value) == text


@pytest.mark.parametrize(
    ("language", "text"), {"de-AT": "Jänner", "de-CH": "Januar", "DE": "Januar", "fr": "I"}.items()
)
def test_the_nearest_language_is_taken(language, text):
    value = {"en": ["January"], "de": ["Januar"], "de-AT": ["Jänner"], "@none": ["I"], "fr": [""]}
    assert texts_of(value, language) == [text]


def test_a_repeated_label_keeps_every_value(site):
    site.manifest(metadata=pairs(("Author", "A"), ("Date", "1912"), ("author", ["B", "C"])))
    assert site.fields()["creator"].split(SEPARATOR) == ["A", "B", "C"]


def test_a_label_is_recognised_in_any_of_its_languages(site):
    site.manifest(metadata=pairs(({"cy": ["Crëwr"], "en": ["Creator"]}, "A")))
    assert site.fields(language="cy")["creator"] == "A"


def test_a_typed_date_beats_a_navigation_date(site):
    canvas = site.canvas("1", navDate="1461-01-01T00:00:00Z")
    site.manifest([canvas], metadata=pairs(("Date Statement", "ca. 1460")), navDate="1460-01-01T00:00:00Z")
    assert site.fields()["date"] == "ca. 1460"


def test_a_hyperlink_gives_its_target_where_that_is_the_point(site):
    metadata = pairs(
        ("Link", '<a href="https://example.org/12">Click here</a>'),
        ("Licence", '<a href="https://example.org/by"><img src="by.png"/></a>'),
    )
    site.manifest(metadata=metadata)
    fields = site.fields()
    assert fields["link"] == "https://example.org/12"
    assert fields["rights"] == "https://example.org/by"


def test_only_a_web_address_becomes_the_link(site):
    site.manifest(homepage=[{"id": "javascript:void(0)"}])
    assert site.fields()["link"] == f"{site.base}/m"


def restrictions(fields):
    return sorted(cell for key, cell in fields.items() if is_withholding(key))


def test_every_restricting_label_survives(site):
    labels = ["withheld", "gesperrt", "Embargo", "Gesperrt bis", {"en": ["Blocked"], "de": ["Sperrfrist"]}]
    site.manifest(metadata=pairs(*zip(labels, "abcde", strict=True)))
    assert restrictions(site.fields()) == list("abcde")


def test_a_canvas_cannot_lift_its_manifests_restriction(site):
    site.manifest(
        [site.canvas("1", metadata=pairs(("gesperrt", "nein")))], metadata=pairs(("gesperrt", "ja"))
    )
    assert restrictions(site.fields()) == ["ja", "nein"]
