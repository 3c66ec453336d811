"""Every error becomes a readable page, or under /api a JSON document."""

from flask import Flask, Response, current_app, jsonify, make_response, request
from flask_babel import gettext
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge, RequestTimeout

from litfass.errors import ChangeError, LitfassError, OptionError, StoreError
from litfass.web.context import site
from litfass.web.page_models.simple import ErrorPage
from litfass.web.presenting import render
from litfass.web.uploads import BrokenUpload, FormTooLarge

_BAD_INPUT = ("bad_image", "bad_query", "bad_descriptor", "bad_change", "bad_account")
_STATUS = dict.fromkeys(_BAD_INPUT, 400) | {"not_found": 404, "too_large": 413, "not_implemented": 501}
_CODES = {400: "bad_query", 404: "not_found", 413: "too_large", 503: "busy"}


def register(app: Flask) -> None:
    """Let the app answer its errors."""
    app.register_error_handler(LitfassError, _own_error)
    app.register_error_handler(HTTPException, _http_error)


def _own_error(error: LitfassError) -> Response:
    if isinstance(error, OptionError):
        return _respond(error, 400, ChangeError.code, str(error))
    if error.code in _STATUS:
        return _respond(error, _STATUS[error.code], error.code, str(error))
    current_app.logger.error("%s", error)  # It may name a path on the server, so only the log has it.
    return _respond(error, 503, error.code, "the server can't do this at the moment: its log has the cause")


def _http_error(error: HTTPException) -> Response:
    if isinstance(error, InternalServerError) and site().warm_up_failed:
        return _own_error(StoreError("a request failed, as the warm-up had before it"))
    status = error.code or 500
    code = _CODES.get(status, error.name.lower().replace(" ", "_"))
    message = str(error.description)
    if isinstance(error, RequestEntityTooLarge) and not isinstance(error, FormTooLarge):
        message = f"the upload is larger than the limit of {site().settings.max_upload_mb:g} MB"
    response = _respond(error, status, code, message)
    response.headers.update([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def wants_json() -> bool:
    """Whether a program is asking, or one of the pages' scripts."""
    return (
        request.path.startswith(("/api/", "/healthz")) or request.headers.get("X-Requested-With") == "fetch"
    )


def _respond(error: Exception, status: int, code: str, message: str) -> Response:
    if status in (404, 405) and _is_staff():
        message = gettext("there is nothing at this address: it may have been deleted")
    if wants_json():
        return make_response(jsonify(error={"code": code, "message": message}), status)
    sentence = message[:1].upper() + message[1:].rstrip(".") + "."
    return make_response(
        render("error.html", ErrorPage(_heading(error, code), sentence, _is_staff())), status
    )


def _is_staff() -> bool:
    return request.path.startswith("/staff/") and site().has_staff()


def _heading(error: Exception, code: str) -> str:
    if isinstance(error, FormTooLarge):
        return str(gettext("This request is too large"))
    if isinstance(error, BrokenUpload | RequestTimeout):
        return str(gettext("The upload didn’t arrive in full"))
    headings: dict[str, str] = {
        "bad_image": gettext("This picture can’t be read"),
        "too_large": gettext("This picture is too large"),
        "not_found": gettext("This page doesn’t exist"),
        "busy": gettext("The server is busy"),
        "unauthorized": gettext("This isn’t allowed"),
        "forbidden": gettext("This isn’t allowed"),
    }
    if code not in headings and _is_staff():
        return str(gettext("This didn’t work"))
    return headings.get(code) or str(gettext("This search didn’t work"))
