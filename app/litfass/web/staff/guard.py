"""Who may use a staff route. Unless it says otherwise, reading needs a viewer, and any change an editor."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import abort, current_app, redirect, request
from flask_babel import gettext
from werkzeug.exceptions import Forbidden
from werkzeug.wrappers import Response

from litfass.staff.accounts import Role
from litfass.store.staff.folder import secret
from litfass.web.callers import unauthorized
from litfass.web.context import caller, site
from litfass.web.failures import wants_json
from litfass.web.links import here, link, page_link

Route = TypeVar("Route", bound=Callable[..., Any])

_READING = ("GET", "HEAD", "OPTIONS")


def needs(role: Role | None) -> Callable[[Route], Route]:
    """Name the role that a route needs, or None for one that signs in."""

    def mark(route: Route) -> Route:
        vars(route)["role"] = role
        return route

    return mark


def admit() -> Response | None:
    """Run before each staff route, and before its body is read."""
    if not site().accounts.exist():
        abort(404)
    if not current_app.secret_key:
        secret(site().collection.store.path)  # It raises with the cause.
    is_change = request.method not in _READING
    route = current_app.view_functions[request.endpoint or ""]
    role: Role | None = getattr(route, "role", Role.EDITOR if is_change else Role.VIEWER)
    user = caller().user
    if role is not None and user is None:
        if wants_json():
            raise unauthorized(gettext("you aren’t signed in, or your login has ended"))
        return redirect(
            link("staff.signing_in.form", next=_page_to_return_to(is_change), lost=is_change or None)
        )
    if role is not None and user and user.role < role:
        raise Forbidden(gettext("your role doesn’t allow this"))
    if role is None and user:  # Another tab has signed in meanwhile.
        return redirect(page_link(request.values.get("next", "")) or link("staff.health.overview"), 303)
    if is_change and not caller().has_token:
        _check_csrf_token()
    return None


def _page_to_return_to(is_change: bool) -> str:
    """From the start page on. After a change, that is the page which held its form."""
    if not is_change:
        return here()
    _, found, rest = urlsplit(request.referrer or "").path.partition("/staff/")
    return f"staff/{rest if found else ''}"


def csrf_token() -> str:
    from flask_wtf.csrf import generate_csrf

    return str(generate_csrf())


def _check_csrf_token() -> None:
    from flask_wtf.csrf import ValidationError, validate_csrf

    try:
        validate_csrf(request.headers.get("X-CSRFToken") or request.form.get("csrf_token"))
    except ValidationError:
        raise Forbidden(
            gettext("this form is out of date: go back, reload the page and send it again")
        ) from None
