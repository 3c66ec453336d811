"""OpenID Connect's code flow. Authlib checks the state, the nonce, and the token's signature, issuer and audience."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from flask import current_app
from werkzeug.wrappers import Response

from litfass.errors import AccountError
from litfass.web.context import site
from litfass.web.settings import Settings

_TIMEOUT_SECONDS = 10


@cache
def _client(settings: Settings) -> Any:
    from authlib.integrations.flask_client import OAuth

    return OAuth(current_app).register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value() or None,
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": _TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _provider() -> Iterator[Any]:
    try:
        yield _client(site().settings)
    except Exception as error:  # Authlib, its JOSE library and requests each have their own.
        raise AccountError(f"{type(error).__name__}: {error}") from error


def redirect_to_provider(callback: str) -> Response:
    with _provider() as client:
        response: Response = client.authorize_redirect(callback)
    return response


def vouched_for() -> tuple[str, str]:
    """The name that the provider gives the user, and their lasting identity there."""
    claim = site().settings.oidc_claim
    with _provider() as client:
        token = client.authorize_access_token()
        claims = dict(token["userinfo"])
        if claim not in claims:  # A provider may keep all but the subject for its userinfo endpoint.
            further = dict(client.userinfo(token=token))
            if further.get("sub") == claims["sub"]:
                claims = further | claims
    name = claims.get(claim)
    if not isinstance(name, str) or not name.isprintable():
        raise AccountError(
            f"the provider gave no {claim}: set LITFASS_OIDC_CLAIM to one of {', '.join(claims)}"
        )
    if claim == "email" and claims.get("email_verified") not in (True, "true"):
        raise AccountError(
            f"the provider hasn't verified {name}: let it, or set LITFASS_OIDC_CLAIM to another claim"
        )
    return name, f"{claims['iss']} {claims['sub']}"
