"""Assemble the Flask app."""

from typing import Any

import jinja2
from flask import Flask, Response, request
from werkzeug.datastructures import HeaderSet
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from litfass.assets import asset_folder
from litfass.machine import cache_path
from litfass.search import Collection
from litfass.segmentation.background import BackgroundDetector
from litfass.staff.accounts import Accounts
from litfass.tiling.cache import PyramidCache
from litfass.tiling.pyramids import Pyramids
from litfass.web import (
    api,
    callers,
    downloads,
    failures,
    iiif,
    language,
    media,
    monitoring,
    pages,
    portal,
    presenting,
    results,
    staff,
)
from litfass.web import map as map_pages
from litfass.web.admission import Admission
from litfass.web.context import App, Site, caller, site
from litfass.web.settings import Settings
from litfass.web.uploads import BoundedRequest

_VIEWER_STYLE = (
    "'sha256-9xTiqzfwFaL2SGb1rmr8gysEwVVjIvqWAgmZgqFqpEE='"  # The one rule that OpenSeadragon adds.
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {_VIEWER_STYLE}; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(**settings: Any) -> Flask:
    """Build the app. No model is loaded yet, so it is safe to fork.

    Args:
        settings: Fields of `Settings`. The others come from the environment.
    """
    return build_app(Settings.load(**settings))


def build_app(settings: Settings) -> Flask:
    """Build the app from settings that are loaded already."""
    app = App(__name__, static_folder=asset_folder("static"), template_folder=asset_folder("templates"))
    app.request_class = BoundedRequest
    app.config["MAX_CONTENT_LENGTH"] = settings.max_upload_bytes
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": jinja2.StrictUndefined}

    detector = None if settings.segmenter == "none" else BackgroundDetector(settings.segmenter)
    collection = Collection(
        settings.store, threads=settings.threads, segmenter=detector, public_pixels=settings.public_pixels
    )
    admission = Admission(settings.threads, settings.max_upload_bytes)
    pyramids = Pyramids(PyramidCache(cache_path("tiles"), settings.tile_cache_bytes))
    pyramids.cache.trim()
    app.extensions["litfass"] = Site(
        settings, collection, admission, Accounts(collection.store.path), pyramids
    )

    portal.register(app)  # First, so that it has the last word on its routes' headers.
    for module in (monitoring, callers, language, presenting, failures, staff):
        module.register(app)
    for module in (pages, results, map_pages, api, downloads, media, iiif):
        app.register_blueprint(module.blueprint)
    app.after_request(_add_security_headers)
    app.after_request(_allow_origins)

    if prefix := settings.url_prefix.rstrip("/"):
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {prefix: app.wsgi_app})  # type: ignore[method-assign]
    return app


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_SECURITY_HEADERS)
    return response


def _allow_origins(response: Response) -> Response:
    if callers.is_open_to_all_sites():
        # In case that a foreign page was taken for the site's own. A token is never sent unasked.
        if caller().audience == "public" or caller().has_token:
            response.access_control_allow_origin = "*"
        if request.method == "OPTIONS":  # An `Accept` header with a profile needs a preflight.
            response.access_control_allow_headers = HeaderSet(["Accept"])
    elif site().settings.allowed_origins and request.blueprint in callers.CROSS_ORIGIN_BLUEPRINTS:
        response.vary.add("Origin")
        if origin := callers.allowed_origin():
            response.access_control_allow_origin = origin
    return response
