"""Run the app behind gunicorn."""

from contextlib import suppress
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from litfass.errors import StoreError
from litfass.progress import log
from litfass.staff import background
from litfass.web.app import build_app
from litfass.web.context import Site, site_of
from litfass.web.settings import Settings

# Most of these only wait: for a slow client, or for a slot to search in.
_CONNECTION_THREADS = 64


class _Server(BaseApplication):  # type: ignore[misc]
    """Gunicorn, with an app and options that come from Python."""

    def __init__(self, app: Flask, options: dict[str, Any]) -> None:
        self._app = app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def _start_worker(site: Site) -> None:
    """Load the model, and go on with the staff's work that a restart has interrupted."""
    site.warm_up()
    store = site.collection.store.path
    with suppress(StoreError):  # The staff's pages report it.
        if site.has_staff() and background.has_work(store):
            background.start(store)


def run_server(settings: Settings) -> None:
    """Serve until a signal ends the process."""
    app = build_app(settings)
    site = site_of(app)
    count = f"{len(site.collection):,}"
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    options = {
        "bind": f"{host}:{settings.port}",
        "workers": settings.workers,
        "worker_class": "gthread",
        "threads": _CONNECTION_THREADS,
        "control_socket_disable": True,
        "limit_request_line": 8190,
        "loglevel": "warning",
        "graceful_timeout": 10,
        "when_ready": lambda arbiter: log.info("Serving %s items at %s/", count, arbiter.LISTENERS[0]),
        "post_worker_init": lambda _: _start_worker(site),
    }
    _Server(app, options).run()
