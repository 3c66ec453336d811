import json
import stat
import time
from unittest import mock

import pytest
from click.testing import CliRunner

from desk import PASSWORD, csrf_token_of, sign_in
from litfass.cli import main
from litfass.web import create_app


def later(seconds):
    return mock.patch("time.time", return_value=time.time() + seconds)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def add_user(library, name, password):
    arguments = ["user", "add", name, "--role", "editor", "--password-stdin", "--store", str(library.store)]
    return CliRunner().invoke(main, arguments, input=password)


@pytest.fixture
def indexed(library):
    library.scan("a.png")
    library.index()
    return library


def test_without_a_user_there_is_no_staff_side(indexed):
    client = create_app(store=indexed.store).test_client()
    access = f"/api/items/{indexed.id_of('a.png')}/access"
    assert [client.get(path).status_code for path in ("/staff/", "/staff/login", access)] == [404] * 3
    assert client.put(access, json={"level": "staff"}).status_code == 404
    page = client.get("/", headers=bearer("for a proxy"))
    assert page.status_code == 200
    assert "staff" not in page.text.lower()
    assert "Set-Cookie" not in page.headers
    assert not (indexed.store / "staff").exists()


def test_a_running_server_notices_the_first_user_and_the_last(indexed):
    client = create_app(store=indexed.store).test_client()
    client.get("/staff/login")
    add_user(indexed, "Änne", "pass wört\r\n")
    assert sign_in(client, " änne", "pass wört").status_code == 303
    assert client.get("/staff/").status_code == 200
    indexed.cli("user", "remove", "Änne")
    assert client.get("/staff/").status_code == 404


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("anna", "short", "8 to"),
        ("anna", "", "8 to"),
        (" ", PASSWORD, "name"),
        ("EDITOR", PASSWORD, "already"),
    ],
)
def test_a_user_that_cant_be_added_is_refused_with_the_cause(desk, name, password, cause):
    result = add_user(desk.library, name, password)
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert len(desk.accounts.users()) == 3


def test_a_user_without_a_password_can_only_use_tokens(desk):
    desk.library.cli("user", "add", "robot", "--role", "viewer")
    token = json.loads(desk.library.cli("user", "token", "robot").stdout)["token"]
    assert sign_in(desk.app.test_client(), "robot", "").status_code == 401
    assert desk.visitor.get("/api/search?q=hetze", headers=bearer(token)).json["total"] == 1


def test_a_mistyped_name_gets_the_nearest(desk):
    assert "did you mean 'editor'" in desk.library.cli("user", "token", "editr").stderr


def test_the_secret_is_the_owners_alone_and_nothing_usable_is_stored(desk):
    token = desk.accounts.issue("editor", "token")
    desk.client("editor")
    folder = desk.library.store / "staff"
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in (folder, *folder.iterdir())}
    assert modes == {"staff": 0o700, "secret": 0o600, "staff.sqlite": 0o600}
    stored = (folder / "staff.sqlite").read_bytes()
    assert token.encode() not in stored
    assert PASSWORD.encode() not in stored


def test_a_login_is_known_to_every_worker(desk):
    name, cookie = next((one.key, one.value) for one in desk.client("viewer")._cookies.values())
    other = create_app(store=desk.library.store).test_client()
    other.set_cookie(name, cookie)
    assert other.get("/staff/").status_code == 200


def test_a_login_expires(desk):
    client = desk.client("viewer")
    with later(11 * 3600):
        assert client.get("/staff/").status_code == 200
    with later(13 * 3600):
        assert client.get("/staff/").status_code == 302
        assert client.get("/api/search?q=hetze").json["total"] == 0


@pytest.mark.parametrize("how", ["revoke", "remove", "password", "sign out"])
def test_an_ended_login_is_worthless_even_if_its_cookie_was_kept(desk, how):
    client = desk.client("viewer")
    name, cookie = next((one.key, one.value) for one in client._cookies.values())
    if how == "sign out":
        desk.post("/staff/logout", by="viewer")
    else:
        desk.post(f"/staff/users/{how}", by="admin", name="viewer", password="another password")
    client.set_cookie(name, cookie)
    assert client.get("/staff/").status_code == 302


def test_a_role_changes_at_once(desk):
    desk.client("editor")
    desk.library.cli("user", "role", "editor", "viewer")
    assert desk.set_level("P-2.png", "staff").status_code == 403


def test_only_an_admin_manages_users_and_not_their_own(desk):
    assert desk.get("/staff/users").status_code == 403
    assert desk.post("/staff/users", name="new", role="editor", password=PASSWORD).status_code == 403
    assert "Another admin" in desk.post("/staff/users/remove", by="admin", name="admin").text
    assert len(desk.accounts.users()) == 3


def test_failed_logins_are_slowed_even_for_the_right_password(desk):
    client = desk.app.test_client()
    assert [sign_in(client, "editor", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    refused = sign_in(client, "editor")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "2")
    elsewhere = {"environ_base": {"REMOTE_ADDR": "10.0.0.9"}}
    assert sign_in(desk.app.test_client(), "editor", **elsewhere).status_code == 303
    with later(3):
        assert sign_in(client, "editor").status_code == 303


def test_guesses_from_many_addresses_are_slowed_too(desk):
    statuses = [
        sign_in(desk.visitor, "editor", "wrong", environ_base={"REMOTE_ADDR": f"10.0.0.{number}"}).status_code
        for number in range(21)
    ]
    assert statuses == [401] * 20 + [429]


def test_a_login_needs_its_forms_token(desk):
    assert desk.visitor.post("/staff/login", data={"name": "editor", "password": PASSWORD}).status_code == 403


def test_a_second_tabs_login_form_leads_on(desk):
    earlier = csrf_token_of(desk.visitor.get("/staff/login"))
    sign_in(desk.visitor, "editor")
    assert desk.visitor.post("/staff/login", data={"csrf_token": earlier}).location == "../staff/"


def test_a_csrf_token_from_before_the_login_is_void(desk):
    client = desk.app.test_client()
    earlier = csrf_token_of(client.get("/staff/login"))
    sign_in(client, "editor")
    assert client.post("/staff/donations", data={"csrf_token": earlier}).status_code == 403


@pytest.mark.parametrize(
    ("asked", "location"),
    [
        ("staff/objects?q=a%20b", "../staff/objects?q=a%20b"),
        *(
            (elsewhere, "../staff/")
            for elsewhere in ("//example.org", "https://example.org", "a/../..//b", "a\nb")
        ),
    ],
)
def test_a_login_leads_on_only_within_the_site(desk, asked, location):
    assert sign_in(desk.visitor, "editor", data={"next": asked}).location == location


@pytest.mark.parametrize(("address", "is_secure"), [("", False), ("https://posters.example", True)])
def test_the_cookie_is_kept_from_scripts_and_other_sites(desk, address, is_secure):
    client = create_app(store=desk.library.store, public_url=address).test_client()
    cookie = client.get("/staff/login").headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Lax" in cookie
    assert ("Secure" in cookie) == is_secure


@pytest.mark.parametrize("path", ["/", "/api/search?sort=date", "/staff/"])
def test_a_wrong_or_expired_token_gets_401(desk, path):
    expired = desk.accounts.issue("editor", "token", -1)
    login = desk.accounts.issue("editor", "login", 60)
    for token in ("wrong", "", expired, login):
        response = desk.visitor.get(path, headers=bearer(token))
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_public_side_outlives_damaged_accounts(desk):
    client = desk.client("editor")
    (desk.library.store / "staff/staff.sqlite").write_text("damaged" * 1000)
    assert client.get("/api/search?sort=date").json["total"] == 3
    assert client.get("/staff/").status_code == 503
