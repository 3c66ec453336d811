"""Run the app behind gunicorn, sized to the cores that are really there."""

import os
from pathlib import Path
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from litfass.machine import cores
from litfass.progress import log
from litfass.web.app import create_app

# Most of these only wait: for a slow client, or for their turn to search.
_CONNECTION_THREADS = 64


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, options: dict[str, Any]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def run_server(store: Path | None, host: str, port: int, workers: int | None) -> None:
    workers = workers or max(1, cores() // 2)
    threads = os.environ.get("LITFASS_THREADS") or max(1, cores() // workers)
    app = create_app(store=store, threads=threads)
    collection = app.extensions["litfass"].collection
    options = {
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": _CONNECTION_THREADS,
        "control_socket_disable": True,
        "limit_request_line": 8190,
        "loglevel": "warning",
        "graceful_timeout": 10,
        "when_ready": lambda arbiter: log.info(
            "Serving %s items at %s/", f"{len(collection):,}", arbiter.LISTENERS[0]
        ),
        "post_worker_init": lambda _: collection.warm_up(),
    }
    _Server(app, options).run()
