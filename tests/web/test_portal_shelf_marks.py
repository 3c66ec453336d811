import unicodedata
from urllib.parse import quote, urljoin

import pytest
from bs4 import BeautifulSoup

from helpers import cli_json
from litfass.errors import NotFoundError, SharedShelfMarkError
from litfass.staff import records
from litfass.web import create_app

SLASHED = "Plak. Ö 64/2005/a"


def choices(response):
    return [link["href"] for link in BeautifulSoup(response.text, "html.parser").select(".tile > a")]


@pytest.mark.parametrize(
    ("mark", "name"),
    [
        ("P-1", "ball_r"),
        (SLASHED, "messe"),
        (" plak.  ö 64/2005/A", "messe"),
        (unicodedata.normalize("NFD", SLASHED), "messe"),
        ("A 1", "twice"),
        ("b 2", "twice"),
        ("A 1; B 2", "twice"),
        ("Mappe 4", "open"),  # The other object with this mark is hidden.
    ],
)
@pytest.mark.parametrize("safe", ["/", ""], ids=["plain slashes", "encoded slashes"])
def test_a_shelf_mark_leads_to_the_permalink_under_a_sub_path(portal, mark, name, safe):
    path = f"/items/{quote(mark, safe=safe)}"
    response = portal.visitor.get(f"{path}?from=opac")
    target = urljoin(f"https://example.org/images{path}", response.location)
    assert response.status_code == 302
    assert target == f"https://example.org/images/items/{portal.ids[name]}?from=opac"
    assert portal.visitor.get(f"/api{path}").json["id"] == portal.ids[name]


def test_the_public_address_settles_where_a_mark_with_slashes_leads(portal):
    response = portal.site(public_url="https://example.org/images").get(f"/items/{SLASHED}")
    assert response.location == f"https://example.org/images/items/{portal.ids['messe']}"


@pytest.mark.parametrize("field", ["item", "unlike", "object"])
@pytest.mark.parametrize("route", ["/api/search", "/search"])
def test_a_query_takes_a_shelf_mark_like_an_id(portal, route, field):
    def answer(name):
        text = portal.visitor.get(route, query_string={field: name, "sort": "date"}).text
        return text.partition("<footer>")[0]

    assert answer(SLASHED) == answer(portal.ids["messe"])


def test_python_and_the_command_line_take_one(portal):
    collection = portal.library.collection()
    found = cli_json("search", "--item", "p-1", "--store", portal.library.store)
    assert collection.item("p-1").id == portal.ids["ball_r"]
    assert found["results"][0]["id"] == collection.search(item=portal.ids["ball_r"]).results[0].id


def test_a_shared_mark_is_a_choice_on_a_page(portal):
    ids = [portal.ids["left"], portal.ids["right"]]
    assert choices(portal.visitor.get("/items/Mappe 3")) == [f"../items/{one}" for one in ids]
    searches = choices(portal.visitor.get("/search?item=Mappe 3&top=6"))
    assert searches == [f"./search?item={one}&top=6" for one in ids]


@pytest.mark.parametrize("path", ["/api/items/Mappe 3", "/api/search?item=Mappe 3"])
def test_a_shared_mark_is_an_error_in_the_api(portal, path):
    response = portal.visitor.get(path)
    assert response.status_code == 400
    assert response.json["error"]["message"].startswith("2 items have the shelf mark 'Mappe 3'")
    assert portal.ids["right"] in response.text


def test_the_staff_have_their_own_choice(portal):
    with pytest.raises(SharedShelfMarkError):
        portal.library.collection("staff").item("Mappe 4")
    assert portal.get("/items/X/9").location.endswith(portal.ids["vault"])


@pytest.mark.parametrize("path", ["/items/{}", "/api/items/{}", "/search?item={}", "/api/search?object={}"])
@pytest.mark.parametrize(("mark", "unknown"), [("X/9", "Y/8"), ("Alt 1", "Alt 2")], ids=["hidden", "private"])
def test_a_hidden_or_private_mark_is_like_one_that_never_was(portal, path, mark, unknown):
    hidden, never = (portal.visitor.get(path.format(one)) for one in (mark, unknown))
    assert hidden.status_code == (200 if path.startswith("/search") else 404)  # A page goes on without it.
    assert hidden.text.replace(mark, unknown).replace(quote(mark), quote(unknown)) == never.text


def test_a_private_column_of_shelf_marks_finds_nothing(library):
    library.scan("a.png")
    library.index("Datei;Signatur\na;P-1\n", private=["Signatur"])
    with pytest.raises(NotFoundError):
        library.collection().item("P-1")


def test_a_correction_replaces_the_mark(desk, monkeypatch):
    monkeypatch.setattr(records, "CORRECTABLE", ("identifier",))  # The staff's form doesn't offer this field.
    desk.correct("P-2.png", identifier="Neu 2/b")
    assert desk.visitor.get("/api/items/neu 2/b").json["path"] == "P-2.png"
    assert desk.visitor.get("/api/items/P-2").status_code == 404


def test_a_later_table_changes_a_listed_mark(library):
    library.scan("a.png")
    library.index("Datei,Signatur\na,A 1|B 2\n")
    collection = library.collection()
    assert collection.item("B 2").path == "a.png"
    library.index("Datei,Signatur\na,A 1|C 3\n")
    assert collection.item("C 3").path == "a.png"
    assert collection.items(["B 2"]) == []


def test_an_id_wins_over_a_shelf_mark(library):
    library.scan("a.png", "b.png")
    library.index()
    item_id = library.id_of("a.png")
    library.index(f"Datei;Signatur\nb;{item_id}\n")
    assert library.collection().item(item_id).path == "a.png"


def test_the_routes_below_an_item_stay_its_own(portal):
    app = create_app(store=portal.library.store)
    app.add_url_rule("/items/<item_id>/later.json", "later", lambda item_id: {"id": item_id})
    below = f"/items/{portal.ids['open']}"
    assert app.test_client().get(f"{below}/later.json").json == {"id": portal.ids["open"]}
    assert app.test_client().get(f"{below}/thumbnail.jpg").mimetype == "image/jpeg"
    assert app.test_client().get(f"{below}/preview.jpg").mimetype == "image/jpeg"
