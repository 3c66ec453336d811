"""Sign in, with a password or through OpenID Connect, and sign out."""

from dataclasses import dataclass

from flask import Blueprint, abort, redirect, request, session
from flask_babel import gettext, ngettext
from werkzeug.wrappers import Response

from litfass.errors import AccountError, TooManyAttemptsError
from litfass.progress import log
from litfass.staff.accounts import Role
from litfass.web import network
from litfass.web.callers import sign_in, sign_out
from litfass.web.context import site
from litfass.web.links import link, page_link
from litfass.web.presenting import render
from litfass.web.staff import oidc
from litfass.web.staff.common import go_back, go_to
from litfass.web.staff.guard import needs

blueprint = Blueprint("signing_in", __name__)

_LONGEST_NEXT = 1000  # It travels in the cookie.


@dataclass
class LoginPage:
    name: str
    next: str
    problem: str
    has_oidc: bool


def _page(problem: str = "", status: int = 200) -> Response:
    has_oidc = bool(site().settings.oidc_issuer)
    page = LoginPage(request.form.get("name", ""), request.values.get("next", ""), problem, has_oidc)
    return Response(render("staff/login.html", page), status, mimetype="text/html")


@blueprint.get("/login")
@needs(None)
def form() -> Response:
    return _page(
        gettext("Your login had ended, so your change was not saved.") if "lost" in request.args else ""
    )


@blueprint.post("/login")
@needs(None)
def with_password() -> Response:
    address = network.address_in_logins(site().settings)
    name = request.form.get("name", "")
    try:
        # A check takes 64 MB and a core, by design.
        with site().admission.passwords.slot():
            user = site().accounts.check_password(name, request.form.get("password", ""), address)
    except TooManyAttemptsError as error:
        wait = ngettext(
            "Too many attempts have failed. Try again in %(num)d second.",
            "Too many attempts have failed. Try again in %(num)d seconds.",
            error.seconds,
        )
        response = _page(wait, 429)
        response.headers["Retry-After"] = str(error.seconds)
        return response
    if user is None:
        return _page(gettext("The name or the password is wrong."), 401)
    sign_in(user)
    return go_back("staff.health.overview")


@blueprint.get("/login/oidc")
@needs(None)
def to_provider() -> Response:
    if not site().settings.oidc_issuer:
        abort(404)
    session["next"] = request.args.get("next", "")[:_LONGEST_NEXT]
    try:
        return oidc.redirect_to_provider(network.home_address(site().settings) + "staff/login/callback")
    except AccountError as error:
        return _provider_failed(error)


@blueprint.get("/login/callback")
@needs(None)
def from_provider() -> Response:
    if not site().settings.oidc_issuer:
        abort(404)
    try:
        name, identity = oidc.vouched_for()
    except AccountError as error:
        return _provider_failed(error)
    user = site().accounts.check_identity(name, identity)
    if user is None:
        return _page(gettext("%(name)s has no account here. An admin can add one.", name=name), 403)
    target = page_link(session.get("next", "")) or link("staff.health.overview")
    sign_in(user)
    return redirect(target, 303)


def _provider_failed(error: AccountError) -> Response:
    log.error("Signing in through OpenID Connect failed: %r", str(error))
    return _page(
        gettext("Signing in through your institution didn’t work. The server’s log has the cause."), 401
    )


@blueprint.post("/logout")
@needs(Role.VIEWER)
def logout() -> Response:
    sign_out()
    return go_to("staff.signing_in.form")
