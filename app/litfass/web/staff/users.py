"""A user's own account, and for admins everybody's."""

from dataclasses import dataclass

from flask import Blueprint, request
from flask_babel import gettext
from werkzeug.wrappers import Response

from litfass.catalogue.fields import comparable
from litfass.errors import AccountError, TooManyAttemptsError
from litfass.staff.accounts import LONGEST_PASSWORD, SHORTEST_PASSWORD, ListedUser, Role
from litfass.web import network
from litfass.web.callers import sign_in
from litfass.web.context import caller, site
from litfass.web.presenting import render
from litfass.web.staff.common import go_to, notify, user
from litfass.web.staff.guard import needs

blueprint = Blueprint("users", __name__)

_TOKEN_DAYS = 365


@dataclass
class AccountPage:
    own: ListedUser
    new_token: str
    shortest_password: int = SHORTEST_PASSWORD


@dataclass
class UsersPage:
    users: list[ListedUser]
    has_oidc: bool
    shortest_password: int = SHORTEST_PASSWORD


def _account_page(new_token: str = "") -> bytes:
    own = next(one for one in site().accounts.users() if one.name == user().name)
    return render("staff/account.html", AccountPage(own, new_token))


@blueprint.get("/account")
def account() -> bytes:
    return _account_page()


@blueprint.post("/account")
@needs(Role.VIEWER)
def make_token() -> bytes:
    """A token can't make another, or none would ever expire."""
    if caller().has_token:
        raise AccountError("a token can't make another: use `litfass user token`")
    return _account_page(site().accounts.issue(user().name, "token", _TOKEN_DAYS * 86400))


@blueprint.post("/account/password")
@needs(Role.VIEWER)
def change_password() -> Response:
    new = request.form.get("new", "")
    try:
        with site().admission.passwords.slot():
            address = network.address_in_logins(site().settings)
            if not site().accounts.check_password(user().name, request.form.get("old", ""), address):
                notify(gettext("The current password is wrong."), is_problem=True)
            elif new != request.form.get("again"):
                notify(gettext("The two new passwords differ."), is_problem=True)
            elif _is_usable(new):
                site().accounts.set_password(user().name, new)
                sign_in(user())
                notify(gettext("The password has been changed, and your other logins have ended."))
    except TooManyAttemptsError:
        notify(gettext("Too many attempts have failed. Try again later."), is_problem=True)
    return go_to("staff.users.account")


def _is_usable(password: str) -> bool:
    is_usable = SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD
    if not is_usable:
        notify(
            gettext("A password needs at least %(count)s characters.", count=SHORTEST_PASSWORD),
            is_problem=True,
        )
    return is_usable


@blueprint.post("/account/revoke")
@needs(Role.VIEWER)
def revoke_own() -> Response:
    site().accounts.revoke(user().name)
    return go_to("staff.signing_in.form")


@blueprint.get("/users")
@needs(Role.ADMIN)
def listed() -> bytes:
    return render("staff/users.html", UsersPage(site().accounts.users(), bool(site().settings.oidc_issuer)))


@blueprint.post("/users")
@needs(Role.ADMIN)
def add() -> Response:
    form = request.form
    oidc = "oidc" in form
    password = form.get("password", "")
    if (oidc and not password) or _is_usable(password):
        try:
            added = site().accounts.add(
                form.get("name", ""), Role.parse(form.get("role", "")), password or None, oidc=oidc
            )
        except AccountError:
            notify(gettext("That name is taken, or can’t be used."), is_problem=True)
        else:
            notify(gettext("%(name)s can now sign in.", name=added.name))
    return go_to("staff.users.listed")


@blueprint.post("/users/<any(role, password, revoke, remove):action>")
@needs(Role.ADMIN)
def change(action: str) -> Response:
    accounts = site().accounts
    name = request.form.get("name", "")
    password = request.form.get("password", "")
    if comparable(name) == comparable(user().name):  # So there is always an admin left.
        notify(gettext("Another admin must change your own account."), is_problem=True)
    elif action != "password" or _is_usable(password):
        if action == "role":
            accounts.set_role(name, Role.parse(request.form.get("role", "")))
        elif action == "password":
            accounts.set_password(name, password)
        elif action == "revoke":
            accounts.revoke(name)
        else:
            accounts.remove(name)
        notify(gettext("The account of %(name)s has been changed.", name=name))
    return go_to("staff.users.listed")
