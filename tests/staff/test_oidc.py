import pytest
import requests
from joserfc.jwk import RSAKey

from litfass.errors import LitfassError
from litfass.staff.accounts import Role
from litfass.web import create_app
from oidc_provider import CLIENT, Provider

ANNA = {"sub": "1", "email": "Anna@library.example", "email_verified": True}


@pytest.fixture(scope="module")
def provider():
    with Provider().running() as running:
        yield running


@pytest.fixture
def app(desk, provider):
    desk.accounts.add("anna@library.example", Role.EDITOR, oidc=True)
    return create_app(store=desk.library.store, oidc_issuer=provider.issuer, **CLIENT)


def callback(client, provider, claims):
    """The address to which the provider sends the browser back."""
    provider.claims = claims
    authorization = client.get("/staff/login/oidc?next=staff/log").location
    return requests.get(authorization, allow_redirects=False).headers["Location"]


def signs_in(app, provider, claims):
    client = app.test_client()
    assert client.get(callback(client, provider, claims)).status_code in (303, 401, 403)
    return client.get("/staff/").status_code == 200


def test_a_user_signs_in_through_the_provider(app, provider):
    client = app.test_client()
    assert client.get(callback(client, provider, ANNA)).location == "../../staff/log"
    assert "anna@library.example" in client.get("/staff/").text


@pytest.mark.parametrize(("subject", "expected"), [("1", True), ("2", False)])
def test_the_name_may_come_from_the_userinfo_of_the_same_subject(
    app, provider, monkeypatch, subject, expected
):
    monkeypatch.setattr(provider, "userinfo", ANNA)
    assert signs_in(app, provider, {"sub": subject}) == expected


@pytest.mark.parametrize(
    "fault",
    [
        {"email_verified": False},
        {"email": "stranger@library.example"},
        {"email": "editor"},  # That account is for a password.
        {"aud": "another client"},
        {"iss": "https://another.example"},
        {"nonce": "another"},
        {"exp": 1},
        None,
    ],
    ids=str,
)
def test_nobody_else_gets_in(app, provider, fault):
    assert not signs_in(app, provider, fault and ANNA | fault)


def test_a_token_that_another_key_has_signed_is_refused(app, provider, monkeypatch):
    monkeypatch.setattr(provider, "signing_key", RSAKey.generate_key(2048))
    assert not signs_in(app, provider, ANNA)


def test_whoever_inherits_an_address_doesnt_inherit_its_account(app, provider):
    assert signs_in(app, provider, ANNA)
    assert not signs_in(app, provider, ANNA | {"sub": "successor"})


def test_a_callback_only_works_in_the_browser_that_asked(app, provider):
    other = app.test_client()
    assert other.get(callback(app.test_client(), provider, ANNA)).status_code == 401
    assert other.get("/staff/").status_code == 302


def test_a_provider_that_doesnt_answer_as_one_is_reported(desk, provider):
    app = create_app(
        store=desk.library.store, oidc_issuer=f"{provider.issuer}/nothing", oidc_client_id="litfass"
    )
    assert "didn’t work" in app.test_client().get("/staff/login/oidc").text


def test_half_a_configuration_is_refused(desk, provider):
    with pytest.raises(LitfassError, match="LITFASS_OIDC_CLIENT_ID"):
        create_app(store=desk.library.store, oidc_issuer=provider.issuer)
