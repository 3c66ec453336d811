"""Every error becomes a readable page, or under /api and /iiif a JSON document."""

from collections.abc import Mapping
from typing import NamedTuple

from flask import Flask, Response, current_app, jsonify, make_response, request
from flask_babel import gettext
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge, RequestTimeout

from litfass.errors import ChangeError, LitfassError, OptionError, Parameter, StoreError
from litfass.web.context import site
from litfass.web.page_models.simple import ErrorPage
from litfass.web.presenting import render
from litfass.web.problems import sentence
from litfass.web.uploads import BrokenUpload, FormTooLarge

_BAD_INPUT = ("bad_image", "bad_query", "bad_descriptor", "bad_change", "bad_account")
_STATUS = dict.fromkeys(_BAD_INPUT, 400) | {"not_found": 404, "too_large": 413, "not_implemented": 501}
_CODES = {400: "bad_query", 404: "not_found", 413: "too_large", 503: "busy"}


class _Failure(NamedTuple):
    code: str
    message: str  # In English, for programmers.
    reason: str = ""
    parameters: Mapping[str, Parameter] = {}


def register(app: Flask) -> None:
    """Let the app answer its errors."""
    app.register_error_handler(LitfassError, _own_error)
    app.register_error_handler(HTTPException, _http_error)


def _own_error(error: LitfassError) -> Response:
    if isinstance(error, OptionError):
        return _respond(400, _Failure(ChangeError.code, str(error)))
    if error.code in _STATUS:
        return _respond(_STATUS[error.code], _Failure(error.code, str(error), error.reason, error.parameters))
    current_app.logger.error("%s", error)  # It may name a path on the server, so only the log has it.
    message = "the server can't do this at the moment: its log has the cause"
    return _respond(503, _Failure(error.code, message, error.reason))


def _http_error(error: HTTPException) -> Response:
    if isinstance(error, InternalServerError) and site().warm_up_failed:
        return _own_error(StoreError("a request failed, as the warm-up had before it"))
    status = error.code or 500
    failure = _Failure(_CODES.get(status, error.name.lower().replace(" ", "_")), str(error.description))
    if isinstance(error, FormTooLarge):
        failure = failure._replace(reason="form_too_large")
    elif isinstance(error, BrokenUpload | RequestTimeout):
        failure = failure._replace(reason="broken_upload")
    elif isinstance(error, RequestEntityTooLarge):
        limit = site().settings.max_upload_mb
        message = f"the upload is larger than the limit of {limit:g} MB"
        failure = _Failure(failure.code, message, "too_many_bytes", {"megabytes": limit})

    response = _respond(status, failure)
    response.headers.update([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def is_from_script() -> bool:
    """Whether one of the pages' scripts is asking."""
    return request.headers.get("X-Requested-With") == "fetch"


def wants_json() -> bool:
    return request.path.startswith(("/api/", "/iiif/", "/healthz")) or is_from_script()


def sentence_for(error: LitfassError) -> str:
    return sentence(error.code, error.reason, error.parameters)


def _respond(status: int, failure: _Failure) -> Response:
    if status in (404, 405) and _is_staff():
        failure = failure._replace(
            message=gettext("there is nothing at this address: it may have been deleted")
        )
    if wants_json():
        document = failure._asdict() | {"parameters": dict(failure.parameters)}
        return make_response(
            jsonify(error=document | ({"text": _text(failure)} if is_from_script() else {})), status
        )
    return make_response(
        render("error.html", ErrorPage(_heading(failure), _text(failure), _is_staff())), status
    )


def _is_staff() -> bool:
    return request.path.startswith("/staff/") and site().has_staff()


def _text(failure: _Failure) -> str:
    """The staff get the technical message, where it has no translation."""
    if _is_staff() and not failure.reason:
        return failure.message[:1].upper() + failure.message[1:].rstrip(".") + "."
    return sentence(failure.code, failure.reason, failure.parameters)


def _heading(failure: _Failure) -> str:
    headings: dict[str, str] = {
        "form_too_large": gettext("This request is too large"),
        "broken_upload": gettext("The upload didn’t arrive in full"),
        "bad_image": gettext("This picture can’t be read"),
        "too_large": gettext("This picture is too large"),
        "not_found": gettext("This page doesn’t exist"),
        "busy": gettext("The server is busy"),
        "unauthorized": gettext("This isn’t allowed"),
        "forbidden": gettext("This isn’t allowed"),
    }
    general = gettext("This didn’t work") if _is_staff() else gettext("This search didn’t work")
    return headings.get(failure.reason) or headings.get(failure.code) or str(general)
