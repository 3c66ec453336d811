"""Run the app behind gunicorn."""

from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from litfass.progress import log
from litfass.web.app import build_app
from litfass.web.context import site_of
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
        "post_worker_init": lambda _: site.warm_up(),
    }
    _Server(app, options).run()
