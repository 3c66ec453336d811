import pytest

import litfass
from desk import Desk
from library import Library
from litfass.web import create_app

ROOM = "10.1.0.0/16, 2001:db8::/32"
PROXY = "127.0.0.1"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("room"))
    library.scan("a.png")
    library.index()
    litfass.withhold("a.png", store=library.store, level="reading-room")
    return library


def sees(room, address, headers, **settings):
    client = create_app(store=room.store, **{"reading_room": ROOM} | settings).test_client()
    return client.get("/api/search?sort=date", headers=headers, environ_base={"REMOTE_ADDR": address}).json[
        "total"
    ]


@pytest.mark.parametrize(
    ("proxies", "address", "headers", "is_inside"),
    [
        ("none", "10.1.2.3", {}, True),
        ("none", "::ffff:10.1.2.3", {}, True),
        ("none", "2001:db8::7", {}, True),
        ("none", "10.2.0.1", {}, False),
        ("none", "", {}, False),
        ("none", "203.0.113.5", {"X-Forwarded-For": "10.1.2.3"}, False),
        ("none", "10.1.0.1", {"X-Forwarded-For": "203.0.113.5"}, False),  # A proxy that nobody named.
        ("none", "10.1.0.1", {"Forwarded": "for=203.0.113.5"}, False),
        (PROXY, PROXY, {"X-Forwarded-For": "10.1.2.3"}, True),
        (PROXY, PROXY, {"X-Forwarded-For": "10.1.2.3, 203.0.113.5"}, False),  # The client wrote the first.
        (PROXY, PROXY, {"X-Forwarded-For": "10.1.2.3, unknown"}, False),
        (PROXY, PROXY, {"X-Real-IP": "10.1.2.3"}, False),
        (PROXY, "203.0.113.5", {"X-Forwarded-For": "10.1.2.3"}, False),
        (PROXY, "10.1.2.3", {}, True),
        (f"{PROXY},10.1.0.1", PROXY, {"X-Forwarded-For": "10.1.2.3, 10.1.0.1"}, True),
        (f"{PROXY},10.1.0.1", PROXY, {"X-Forwarded-For": "10.1.0.1"}, False),
        ("10.1.0.1", "10.1.0.1", {}, False),  # A proxy within the range, which sends no header.
    ],
)
def test_who_is_in_the_reading_room(room, proxies, address, headers, is_inside):
    assert sees(room, address, headers, trusted_proxies=proxies) == is_inside


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"READING_ROOM": "127.0.0.1"}, "LITFASS_TRUSTED_PROXIES: with a reading room, name the proxies"),
        (
            {"READING_ROOM": "10.1.2.3/16", "TRUSTED_PROXIES": "none"},
            "LITFASS_READING_ROOM: 10.1.2.3/16 has host bits",
        ),
        ({"READING_ROOM": "10.1.*", "TRUSTED_PROXIES": "none"}, "LITFASS_READING_ROOM"),
    ],
)
def test_a_doubtful_reading_room_stops_the_server(room, monkeypatch, variables, cause):
    for name, value in variables.items():
        monkeypatch.setenv(f"LITFASS_{name}", value)
    with pytest.raises(litfass.LitfassError, match=cause):
        create_app(store=room.store)


@pytest.mark.parametrize(
    ("origin", "is_inside"), [("https://elsewhere.example", False), ("http://localhost", True)]
)
def test_another_site_that_may_read_the_api_gets_the_publics_answer(room, origin, is_inside):
    assert sees(room, "10.1.2.3", {"Origin": origin}, trusted_proxies="none", cors_origins="*") == is_inside


def test_nor_does_that_site_get_a_staff_members(library):
    library.scan("a.png")
    library.index("file;gesperrt\na;ja\n")
    client = Desk(library, cors_origins="https://portal.example").client("viewer")
    assert client.get("/api/search?sort=date").json["total"] == 1
    assert (
        client.get("/api/search?sort=date", headers={"Origin": "https://portal.example"}).json["total"] == 0
    )
