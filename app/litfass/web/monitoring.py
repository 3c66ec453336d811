"""A log line and metrics for each request. Neither holds what was searched for, or who asked."""

import logging
import os
import time

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from litfass.web.context import site

_log = logging.getLogger("litfass.requests")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class _Items:
    def collect(self) -> list[GaugeMetricFamily]:
        return [GaugeMetricFamily("litfass_items", "Items that can be found.", len(site().collection))]


def register(app: Flask) -> None:
    seconds = Histogram(
        "litfass_request_seconds", "Time to answer.", ["route", "status"], registry=None, buckets=_BUCKETS
    )

    @app.before_request
    def start() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def record(response: Response) -> Response:
        taken, route = (
            time.perf_counter() - g.started,
            request.url_rule.rule if request.url_rule else "unknown",
        )
        seconds.labels(route, response.status_code).observe(taken)
        if (
            request.endpoint not in ("static", "media.picture", "api.health", "metrics")
            or response.status_code >= 500
        ):
            _log.info(
                "%s %s %s %d %.0f ms",
                time.strftime("%FT%T%z"),
                request.method,
                route,
                response.status_code,
                1000 * taken,
            )
        return response

    @app.get("/metrics")
    def metrics() -> Response:
        registry = CollectorRegistry()
        registry.register(_Items())
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        else:
            registry.register(seconds)
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
