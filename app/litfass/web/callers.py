"""Who is asking, and so which audience a request is answered for. In doubt, it is the public."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flask import Flask, Request, Response, g, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface, SessionMixin
from flask_login import LoginManager, UserMixin, current_user, login_user
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from litfass.errors import StoreError
from litfass.staff.accounts import User
from litfass.store.staff.folder import secret
from litfass.web import network
from litfass.web.context import Caller, caller, site, site_of

CROSS_ORIGIN_BLUEPRINTS = ("api", "media", "downloads")

# These are the same for everyone.
_SHARED_ENDPOINTS = ("static", "media.theme", "media.logo")
# These are answered as to the public, whoever asks.
_PUBLIC_BLUEPRINTS = ("strip", "crawlers")


@dataclass
class _Login(UserMixin):  # type: ignore[misc]
    id: str  # The credential, which the store can revoke.
    user: User


class _StaffSessions(SecureCookieSessionInterface):
    """Until there is a user, there is neither a secret nor a cookie."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        own = site_of(app)
        if not app.secret_key and own.has_staff():
            with suppress(StoreError):  # The staff's pages report it. The public's must go on.
                key = secret(own.collection.store.path)
                # Cookies ignore ports and the paths that a proxy strips, so two sites on a host need two names.
                app.config["SESSION_COOKIE_NAME"] = f"litfass-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
                app.secret_key = key
        return super().open_session(app, request) if request.cookies or "/staff/" in request.path else None

    def get_cookie_secure(self, app: Flask) -> bool:
        return network.is_https(site_of(app).settings)

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        if session.modified:
            super().save_session(app, session, response)


def register(app: Flask) -> None:
    """Find each request's caller before its route runs, and keep what isn't public out of caches."""
    app.session_interface = _StaffSessions()
    app.config.update(SESSION_COOKIE_SAMESITE="Lax", SESSION_PROTECTION=None, WTF_CSRF_TIME_LIMIT=None)
    LoginManager(app, add_context_processor=False).user_loader(_load_login)
    app.before_request(_identify)
    app.after_request(_guard_caches)


def _load_login(credential: str) -> _Login | None:
    user = site().accounts.holder(credential, "login")
    return _Login(credential, user) if user else None


def unauthorized(message: str) -> Unauthorized:
    return Unauthorized(message, www_authenticate=WWWAuthenticate("bearer"))


def _identify() -> None:
    if request.endpoint in _SHARED_ENDPOINTS or request.blueprint in _PUBLIC_BLUEPRINTS:
        return
    settings = site().settings
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and site().accounts.exist():
        if not (user := site().accounts.holder(token.strip(), "token")):
            raise unauthorized("the token is wrong, has expired or was revoked")
        g.caller = Caller("staff", user, has_token=True)
    elif allowed_origin() and network.is_from_another_site(settings):
        return  # That site can read the answer, wherever the browser stands and whoever is signed in.
    elif request.endpoint == "iiif.image" and network.is_embedded_elsewhere(settings):
        return  # That site's viewer has the public's `info.json`, and the tiles have to fit it.
    elif session and site().has_staff() and current_user.is_authenticated:
        g.caller = Caller("staff", current_user.user)
    elif network.is_in_reading_room(settings):
        g.caller = Caller("reading-room")


def is_open_to_all_sites() -> bool:
    """Whether this request is for IIIF, whose viewers run anywhere. An exported manifest's id is a list's."""
    return request.blueprint == "iiif" or request.path == "/list.json"


def allowed_origin() -> str | None:
    """The origin that may read this request's answer, if any."""
    if is_open_to_all_sites():
        return "*"
    origins = site().settings.allowed_origins
    if not origins or request.blueprint not in CROSS_ORIGIN_BLUEPRINTS:
        return None
    return "*" if "*" in origins else request.origin if request.origin in origins else None


def _guard_caches(response: Response) -> Response:
    if request.endpoint in _SHARED_ENDPOINTS:
        return response
    if caller().audience != "public" or request.path.startswith("/staff/"):
        response.headers["Cache-Control"] = "private, no-store"
    elif site().settings.reading_room:
        # Or the reading room might get the public's page.
        response.headers.setdefault("Cache-Control", "private")
    if site().has_staff():
        response.vary.update(("Cookie", "Authorization"))
    return response


def sign_in(user: User) -> None:
    credential = site().accounts.issue(user.name, "login", 3600 * site().settings.login_hours)
    sign_out()
    login_user(_Login(credential, user))


def sign_out() -> None:
    login: Any = current_user
    if login.is_authenticated:
        site().accounts.end(login.id)
    session.clear()
