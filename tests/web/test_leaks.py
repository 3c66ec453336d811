"""Walk every route of the app as each audience, with every parameter aimed at restricted pictures.

A new route is walked too.
"""

import io
import itertools
import re
import shutil
from collections import defaultdict
from functools import partial

import pytest
from werkzeug.routing import AnyConverter, IntegerConverter

import litfass
from desk import Desk
from helpers import WITH_KEYPOINTS
from library import Library
from litfass.images import read_picture
from litfass.projection import lay_out
from litfass.web import create_app

TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Thema;Spender
open;Offen;Binder;1912;P-1;frei;Sport;Geheimrat
sheet;Blatt;Binder;1913;P-2;frei;Sport;
small;Klein;Binder;1914;P-3;klein;Sport;
xvault/xstaff;Xstafftitle;Xartist;1555;X-4;intern;Xtheme;
xvault/xroom;Xtitle;Xartist;1556;X-5;lesesaal;Xtheme;
"""
FILES = ["open", "sheet_2", "small", "xvault/xstaff", "xvault/xroom", "sheet_1", "reprint"]
UNKNOWN = "a" * 12
# What gives each level's pictures away, apart from their ids.
SECRETS = {
    "staff": ["xstaff", "xtwin", "sheet_1", "x-4", "xstafftitle", "xcorrected"],
    "reading-room": ["xroom", "x-5", "xtitle", "xartist", "xtheme", "xvault"],
}
# These are answered as to the public, whoever asks.
ALWAYS_PUBLIC = {"/embed/similar", "/sitemap.xml", "/sitemap-<int:number>.xml", "/robots.txt"}
LEGAL_PAGES = "/<any(imprint, privacy, accessibility):name>"
PRIVATE_COLUMN = "geheimrat"
IMAGE_REQUESTS = {
    "region": ["full", "0,0,9999,9999"],
    "size": ["max"],
    "rotation": ["0"],
    "file_name": ["default.jpg"],
}
READING_ROOM = {"environ_base": {"REMOTE_ADDR": "10.1.2.3"}}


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
    desk = Desk(library, reading_room="10.1.2.0/24", trusted_proxies="none")
    library.app = desk.app
    library.desk = desk
    library.ids = {name: item.id for name, item in library.pictures().items()}
    library.nightly(access=["Rechte=intern:staff", "Rechte=lesesaal:reading-room", "Rechte=klein:thumbnail"])
    litfass.withhold(library.ids["sheet_1.jpg"], store=library.store, picture_only=True)
    desk.correct("xvault/xstaff.jpg", creator="Xcorrected")
    desk.donate({"gift.jpg": (library.scans / "xvault/xstaff.jpg").read_bytes()})
    library.at_level = defaultdict(list)
    for item in library.pictures("staff").values():
        library.at_level[item.level].append(item.id)
    library.hidden = library.at_level["staff"] + library.at_level["reading-room"]
    library.public_walk = list(walk(library, desk.app.test_client()))
    library.room_walk = list(walk(library, desk.app.test_client(), **READING_ROOM))
    library.staff_walk = list(walk(library, desk.client("viewer"), is_signed_in=True))
    return library


def addresses(app, ids):
    """Each route with each value of its variables. One of an unknown kind is tried with every id."""
    for rule in app.url_map.iter_rules():
        choices = {}
        for name, converter in rule._converters.items():
            if isinstance(converter, AnyConverter):
                choices[name] = sorted(converter.items)
            elif rule.endpoint == "iiif.image" and name in IMAGE_REQUESTS:
                choices[name] = IMAGE_REQUESTS[name]
            else:
                choices[name] = range(3) if isinstance(converter, IntegerConverter) else [*ids, "X-4"]
        for values in itertools.product(*choices.values()):
            path = rule.build(dict(zip(choices, values, strict=True)))[1]
            yield from ((rule, method, path) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def is_staff(route):
    return route.startswith("/staff/") or route.endswith("/access")


def walk(library, client, is_signed_in=False, **options):
    """Each request's route, all that it sent as text, and its response. It sends no CSRF token."""
    ids = list(library.ids.values())
    send = partial(client.open, **options)
    by_id = ["item", "unlike", "object", "id", "highlight"]
    queries = [
        {},
        {"sort": "date", "facets": 1, "fold": 1, "top": 1000},
        {"colour": "808080", "centre": 1},
        {"year_to": 1600},
        *({name: word} for name in ("q", "ask", "creator", "folder") for word in ("Xartist", "xvault")),
        {"facet": "thema=Xtheme"},
        *({"item": shelf_mark} for shelf_mark in ("P-1", "X-4", "X-5")),
        {"packed": "".join(one[:7] for one in ids)},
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
        is_refused = is_staff(rule.rule) and not (is_signed_in and method == "GET")
        is_search = not rule.arguments - {"kind"} and not is_refused
        for query in queries if is_search else queries[:1]:
            response = send(path, method=method, query_string=query)
            yield rule.rule, f"{path} {query}", response
            # A page may repeat an id that it was sent, but no more often than one that names nothing.
            for one in set(query.values()) & set(ids):
                unknown = {name: UNKNOWN if value == one else value for name, value in query.items()}
                echoed = send(path, method=method, query_string=unknown).data.count(UNKNOWN.encode())
                if response.data.count(one.encode()) > echoed:
                    yield rule.rule, path, response
        for photo in photos if method != "GET" and not is_staff(rule.rule) else ():
            data = {"image": (io.BytesIO(photo), "photo.jpg"), "facets": 1}
            yield rule.rule, path, send(path, method=method, data=data)


def leaks(site, responses, level):
    """The routes that reveal something of this level which the request itself didn't contain."""
    ids = site.at_level[level]
    year = {"staff": 1555, "reading-room": 1556}[level]
    found = set()
    for route, sent, response in responses:
        text = re.sub(r"base64,[^\"]+|\|/9j/[^\"]+", "", response.data.decode(errors="ignore")).lower()
        text += str(response.headers.get("Location")).lower()
        if any(secret in text and secret not in sent.lower() for secret in [*ids, *SECRETS[level]]):
            found.add(route)
        if response.status_code in (200, 303) and any(f"/{one}" in sent for one in ids):
            found.add(route)
        if any(mark in text for mark in (f'"year_from":{year}', f'value="{year}')) and "1600" not in sent:
            found.add(route)
    return found


@pytest.mark.parametrize(
    ("audience", "level"), [("public", "staff"), ("public", "reading-room"), ("room", "staff")]
)
def test_no_route_leaks(site, audience, level):
    responses = getattr(site, f"{audience}_walk")
    assert len(site.hidden) == 4
    assert leaks(site, responses, level) == set()
    assert not any(PRIVATE_COLUMN.encode() in response.data.lower() for *_, response in responses)
    assert max(response.status_code for _, _, response in responses) < 500


@pytest.mark.parametrize(
    ("audience", "level"), [("room", "reading-room"), ("staff", "reading-room"), ("staff", "staff")]
)
def test_each_route_that_shows_pictures_shows_an_audience_its_own(site, audience, level):
    """So the walk would also notice a leak on each of them."""
    harmless = {"/static/<path:filename>", "/theme.css", "/logo", "/metrics", "/healthz", "/api/openapi.json"}
    harmless |= {LEGAL_PAGES, *ALWAYS_PUBLIC}
    # So few pictures name no region. tests/projection/test_tiles.py restricts a whole cluster.
    harmless.add("/map/<int:zoom>/<int:x>/<int:y>/labels.json")
    if level == "reading-room":  # That picture has no copy, and the map's first tiles don't draw it.
        harmless |= {"/duplicates", "/duplicates.csv", "/map/<int:zoom>/<int:x>/<int:y>.json"}
    routes = {rule.rule for rule in site.app.url_map.iter_rules() if not is_staff(rule.rule)}
    responses = getattr(site, f"{audience}_walk")
    assert leaks(site, responses, level) >= routes - harmless
    assert max(response.status_code for _, _, response in responses) < 500


@pytest.mark.parametrize("audience", ["public", "room"])
def test_no_staff_route_answers_without_a_login(site, audience):
    answered = {
        route
        for route, _, response in getattr(site, f"{audience}_walk")
        if is_staff(route) and response.status_code < 300
    }
    assert answered == {"/staff/login"}


@pytest.mark.parametrize("audience", ["room", "staff"])
def test_nothing_restricted_may_be_cached(site, audience):
    cached = {
        route
        for route, _, response in getattr(site, f"{audience}_walk")
        if response.headers.get("Cache-Control") != "private, no-store"
    }
    assert cached == {"/static/<path:filename>", "/theme.css", "/logo", *ALWAYS_PUBLIC}


@pytest.mark.parametrize("audience", ["room", "staff"])
def test_the_strip_and_the_sitemap_are_the_publics_for_everyone(site, audience):
    def answers(responses):
        return {(sent, response.text) for route, sent, response in responses if route in ALWAYS_PUBLIC}

    public = answers(site.public_walk)
    assert answers(getattr(site, f"{audience}_walk")) == public
    showing = {sent.partition(" ")[0] for sent, text in public if site.ids["small.jpg"] in text}
    assert showing == {"/embed/similar", "/sitemap-1.xml"}


@pytest.mark.parametrize(("role", "with_csrf_token"), [("viewer", True), ("admin", False)])
def test_no_change_is_made_by_a_viewer_or_without_a_csrf_token(site, role, with_csrf_token):
    client = site.desk.client(role)
    headers = {"X-CSRFToken": client.csrf_token} if with_csrf_token else {}
    own_account = ("/staff/log", "/staff/account") if with_csrf_token else "/staff/login"
    statuses = {
        client.open(path, method=method, headers=headers).status_code
        for rule, method, path in addresses(site.app, site.hidden[:1])
        if is_staff(rule.rule) and method != "GET" and (not path.startswith(own_account) or "undo" in path)
    }
    assert statuses == {403}


def test_a_hidden_picture_is_answered_like_one_that_never_was(site):
    client = site.app.test_client()
    for path in (
        "/items/{}",
        "/items/{}/thumbnail.jpg",
        "/items/{}/preview.jpg",
        "/items/{}/citation.ris",
        "/items/{}/manifest.json",
        "/iiif/{}",
        "/iiif/{}/info.json",
        "/iiif/{}/full/max/0/default.jpg",
        "/iiif/{}/full/nonsense/0/default.jpg",
        "/api/items/{}",
        "/api/search?item={}",
    ):
        hidden, unknown = (client.get(path.format(one)) for one in (site.hidden[0], UNKNOWN))
        assert hidden.status_code == 404
        assert hidden.text.replace(site.hidden[0], UNKNOWN) == unknown.text


@pytest.mark.parametrize(("audience", "objects"), [("public", 4), ("room", 5), ("staff", 7)])
def test_each_count_is_the_audiences_own(site, audience, objects):
    client = site.desk.client("viewer") if audience == "staff" else site.app.test_client()
    get = partial(client.get, **READING_ROOM if audience == "room" else {})
    assert get("/healthz").json["items"] == get("/api/search?sort=date").json["total"] == objects
    assert f"litfass_items {objects}.0" in get("/metrics").text
    assert len(get("/map/0/0/0.json").json["dots"]) == 2 * objects
    sides = get(f"/api/items/{site.ids['sheet_2.jpg']}").json["object"]["pictures"]
    assert sides == (2 if audience == "staff" else 1)


def test_no_route_gives_the_public_more_than_a_thumbnail_of_that_level(site):
    def sides(responses):
        own = [response for _, sent, response in responses if site.ids["small.jpg"] in sent]
        return {read_picture(response.data).height for response in own if response.mimetype == "image/jpeg"}

    assert sides(site.public_walk) == {400}
    assert sides(site.room_walk) == sides(site.staff_walk) == {400, 948}


@pytest.mark.parametrize("audience", ["room", "staff"])
def test_nothing_restricted_may_be_read_by_another_site(site, audience):
    responses = getattr(site, f"{audience}_walk")
    assert {route for route, _, response in responses if response.access_control_allow_origin} == set()


def test_a_released_picture_shows_again(library):
    library.scan("a.jpg")
    library.index("file;Rechte\na.jpg;Geschützt\n", withhold=["Rechte=geschützt"])
    client = create_app(store=library.store).test_client()
    library.nightly(release=["rights=Geschützt"])
    assert client.get(f"/items/{library.id_of('a.jpg')}").status_code == 200
