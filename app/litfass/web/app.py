"""Assemble the Flask app."""

from typing import Any

import jinja2
from flask import Flask, Response, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from litfass.assets import asset_folder
from litfass.search import Collection
from litfass.segmentation.background import BackgroundDetector
from litfass.web import api, downloads, failures, forms, language, media, monitoring, pages, presenting
from litfass.web.admission import Admission
from litfass.web.context import Site
from litfass.web.settings import Settings
from litfass.web.uploads import RequestInMemory

_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(**given: Any) -> Flask:
    """Keywords are `Settings`. No model is loaded yet, so the app is safe to fork."""
    settings = Settings.load(**given)
    app = Flask(__name__, static_folder=asset_folder("static"), template_folder=asset_folder("templates"))
    app.request_class = RequestInMemory
    limit = int(settings.max_upload_mb * 1e6)
    app.config.update(MAX_CONTENT_LENGTH=limit, MAX_FORM_MEMORY_SIZE=limit)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": jinja2.StrictUndefined}
    detector = None if settings.segmenter == "none" else BackgroundDetector(settings.segmenter)
    collection = Collection(settings.store, threads=settings.threads, segmenter=detector)
    app.extensions["litfass"] = Site(settings, collection, Admission(settings.threads))
    monitoring.register(app)
    language.register(app)
    presenting.register(app, settings)
    failures.register(app)
    app.before_request(forms.admit_body)
    app.teardown_request(forms.release_body)
    for blueprint in (pages.blueprint, api.blueprint, downloads.blueprint, media.blueprint):
        app.register_blueprint(blueprint)

    origins = {origin.strip().rstrip("/") for origin in settings.cors_origins.split(",")} - {""}

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(_SECURITY_HEADERS)
        if origins and request.blueprint in ("api", "media", "downloads"):
            response.vary.add("Origin")
            if origins & {"*", request.origin}:
                response.access_control_allow_origin = "*" if "*" in origins else request.origin
        return response

    if prefix := settings.url_prefix.rstrip("/"):
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {prefix: app.wsgi_app})  # type: ignore[method-assign]
    return app
