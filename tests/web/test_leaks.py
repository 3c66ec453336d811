"""Walk every route of the app, with every parameter aimed at restricted pictures. A new route is walked too."""

import io
import itertools
import re
import shutil

import pytest
from werkzeug.routing import AnyConverter, IntegerConverter

import litfass
from helpers import WITH_KEYPOINTS
from library import Library
from litfass.images import read_picture
from litfass.projection import lay_out
from litfass.web import create_app

TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Thema;Spender
open;Offen;Binder;1912;P-1;frei;Sport;Geheimrat
sheet;Blatt;Binder;1913;P-2;frei;Sport;
small;Klein;Binder;1914;P-3;klein;Sport;
xvault/xstaff;Xtitle;Xartist;1555;X-4;intern;Xtheme;
xvault/xroom;Xtitle;Xartist;1556;X-5;lesesaal;Xtheme;
"""
FILES = ["open", "sheet_2", "small", "xvault/xstaff", "xvault/xroom", "sheet_1", "reprint"]
UNKNOWN = "a" * 12
SECRET_WORDS = [
    "xtitle",
    "xartist",
    "xtheme",
    "xvault",
    "xstaff",
    "xroom",
    "xtwin",
    "sheet_1",
    "geheimrat",
    "x-4",
]


@pytest.fixture(scope="module")
def site(posters, tmp_path_factory):
    """A server, and what it gave for each picture before the restrictions."""
    library = Library(tmp_path_factory.mktemp("leaks"))
    (library.scans / "xvault").mkdir()
    for name, poster in zip(FILES, posters, strict=False):
        shutil.copy(poster, library.scans / f"{name}.jpg")
    library.copy("open.jpg", "reprint.jpg")
    library.copy("xvault/xstaff.jpg", "xtwin.jpg")
    litfass.index(
        library.scans, store=library.store, metadata=library.export(TABLE), facets=["Thema"], **WITH_KEYPOINTS
    )
    litfass.find_duplicates(library.store)
    lay_out(library.store)
    library.app = create_app(store=library.store, segmenter="none")
    library.ids = {name: item.id for name, item in library.pictures().items()}
    library.before = list(walk(library))
    library.nightly(access=["Rechte=intern:staff", "Rechte=lesesaal:reading-room", "Rechte=klein:thumbnail"])
    litfass.withhold(library.ids["sheet_1.jpg"], store=library.store, picture_only=True)
    library.after = list(walk(library))
    library.hidden = [one for name, one in library.ids.items() if name not in library.public()]
    return library


def addresses(app, ids):
    """Each route with each value of its variables. One of an unknown kind is tried with every id."""
    for rule in app.url_map.iter_rules():
        choices = {}
        for name, converter in rule._converters.items():
            if isinstance(converter, AnyConverter):
                choices[name] = sorted(converter.items)
            else:
                choices[name] = range(3) if isinstance(converter, IntegerConverter) else [*ids, "X-4"]
        for values in itertools.product(*choices.values()):
            path = rule.build(dict(zip(choices, values, strict=True)))[1]
            yield from ((rule, method, path) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def walk(library):
    """Each request's route, all that it sent as text, and its response."""
    client, ids = library.app.test_client(), list(library.ids.values())
    by_id = ["item", "unlike", "object", "id", "highlight"]
    queries = [
        {},
        {"sort": "date", "facets": 1, "fold": 1, "top": 1000},
        {"colour": "808080", "centre": 1},
        {"year_to": 1600},
        *({name: word} for name in ("q", "ask", "creator", "folder") for word in ("Xartist", "xvault")),
        {"facet": "thema=Xtheme"},
        *(
            dict.fromkeys(names, one) | {"facets": 1}
            for one in ids
            for names in (by_id[:1], by_id[1:2], by_id[2:])
        ),
    ]
    photos = [
        (library.scans / name).read_bytes()
        for name in ("xvault/xstaff.jpg", "xvault/xroom.jpg", "sheet_1.jpg")
    ]
    for rule, method, path in addresses(library.app, ids):
        for query in queries if not rule.arguments - {"kind"} else queries[:2]:
            response = client.open(path, method=method, query_string=query)
            yield rule.rule, f"{path} {query}", response
            # A page may repeat an id that it was sent, but no more often than one that names nothing.
            for one in set(query.values()) & set(ids):
                unknown = {name: UNKNOWN if value == one else value for name, value in query.items()}
                echoes = client.open(path, method=method, query_string=unknown).data.count(UNKNOWN.encode())
                if response.data.count(one.encode()) > echoes:
                    yield rule.rule, path, response
        for photo in photos if method != "GET" else ():
            data = {"image": (io.BytesIO(photo), "photo.jpg"), "facets": 1}
            yield rule.rule, path, client.open(path, method=method, data=data)


def leaks(site, responses):
    """The routes that reveal something restricted which the request itself didn't contain."""
    found = set()
    for route, sent, response in responses:
        text = re.sub(r"base64,[^\"]+|\|/9j/[^\"]+", "", response.data.decode(errors="ignore")).lower()
        text += str(response.headers.get("Location")).lower()
        if any(secret in text and secret not in sent.lower() for secret in [*site.hidden, *SECRET_WORDS]):
            found.add(route)
        if response.status_code == 200 and any(f"/{one}" in sent for one in site.hidden):
            found.add(route)
        if any(f"{year}" in text for year in ('"year_from":155', 'value="155')) and "1600" not in sent:
            found.add(route)
    return found


def test_no_route_leaks(site):
    assert len(site.hidden) == 4
    assert leaks(site, site.after) == set()
    assert max(response.status_code for _, _, response in site.after) < 500


def test_the_walk_would_notice_a_leak_on_each_route_that_shows_pictures(site):
    harmless = {"/static/<path:filename>", "/theme.css", "/logo", "/metrics", "/healthz", "/api/openapi.json"}
    assert leaks(site, site.before) == {rule.rule for rule in site.app.url_map.iter_rules()} - harmless


def test_a_hidden_picture_is_answered_like_one_that_never_was(site):
    client = site.app.test_client()
    for path in (
        "/items/{}",
        "/items/{}/thumbnail.jpg",
        "/items/{}/preview.jpg",
        "/api/items/{}",
        "/api/search?item={}",
    ):
        hidden, unknown = (client.get(path.format(one)) for one in (site.hidden[0], UNKNOWN))
        assert hidden.status_code == 404
        assert hidden.text.replace(site.hidden[0], UNKNOWN) == unknown.text


def test_no_count_includes_a_hidden_picture(site):
    client = site.app.test_client()
    assert client.get("/healthz").json["items"] == client.get("/api/search?sort=date").json["total"] == 4
    assert "litfass_items 4.0" in client.get("/metrics").text
    assert len(client.get("/map/0/0/0.json").json["dots"]) == 2 * 4
    assert client.get(f"/api/items/{site.ids['sheet_2.jpg']}").json["object"]["pictures"] == 1


def test_no_route_gives_more_than_a_thumbnail_of_that_level(site):
    def sides(responses):
        own = [response for _, sent, response in responses if site.ids["small.jpg"] in sent]
        return {read_picture(response.data).height for response in own if response.mimetype == "image/jpeg"}

    assert sides(site.before) == {400, 948}
    assert sides(site.after) == {400}


def test_a_released_picture_shows_again(library):
    library.scan("a.jpg")
    library.index("file;Rechte\na.jpg;Geschützt\n", withhold=["Rechte=geschützt"])
    client = create_app(store=library.store).test_client()
    library.nightly(release=["rights=Geschützt"])
    assert client.get(f"/items/{library.id_of('a.jpg')}").status_code == 200
