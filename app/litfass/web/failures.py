"""Every error becomes a readable page, or under /api a JSON document."""

from flask import Flask, Response, current_app, jsonify, make_response, render_template, request
from flask_babel import gettext
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from litfass.errors import LitfassError
from litfass.web.context import site

_STATUS = {"bad_image": 400, "bad_query": 400, "bad_descriptor": 400, "not_found": 404, "too_large": 413}
_CODES = {400: "bad_query", 404: "not_found", 413: "too_large", 503: "busy"}


def register(app: Flask) -> None:
    app.register_error_handler(LitfassError, _own_error)
    app.register_error_handler(HTTPException, _http_error)


def _own_error(error: LitfassError) -> Response:
    if error.code in _STATUS:
        return _respond(_STATUS[error.code], error.code, str(error))
    current_app.logger.error("%s", error)  # It may name a path on the server, so only the log has it.
    return _respond(503, error.code, "the server can't do this at the moment: its log has the cause")


def _http_error(error: HTTPException) -> Response:
    status, message = error.code or 500, str(error.description)
    if isinstance(error, RequestEntityTooLarge):
        message = f"the upload is larger than the limit of {site().settings.max_upload_mb:g} MB"
    response = _respond(status, _CODES.get(status, error.name.lower().replace(" ", "_")), message)
    response.headers.update([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def _respond(status: int, code: str, message: str) -> Response:
    if request.path.startswith(("/api/", "/healthz")):
        return make_response(jsonify(error={"code": code, "message": message}), status)
    headings = {
        "bad_image": gettext("This picture can’t be read"),
        "too_large": gettext("This picture is too large"),
        "not_found": gettext("This page doesn’t exist"),
        "busy": gettext("The server is busy"),
    }
    heading = headings.get(code, gettext("This search didn’t work"))
    sentence = message[:1].upper() + message[1:].rstrip(".") + "."
    return make_response(render_template("error.html", heading=heading, message=sentence), status)
