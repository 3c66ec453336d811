"""A log line and metrics for each request. Neither holds what was searched for, or who asked."""

import logging
import os
import time
from collections.abc import Iterator
from typing import get_args

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from litfass.store.runs import RunResult
from litfass.web.context import view

_log = logging.getLogger("litfass.requests")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
# These are too many to log, unless they fail.
_QUIET_ENDPOINTS = (
    "static",
    "media.picture",
    "iiif.image",
    "api.health",
    "metrics",
    "staff.donations.picture",
    "staff.donations.progress",
)


class _Store:
    """Collects the store's own figures whenever the metrics are asked for."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("litfass_items", "Objects that can be found.", view().count)
        if run := view().last_run():
            failed = "1 if the last indexing run failed, was killed or held something back."
            yield GaugeMetricFamily("litfass_last_run_failed", failed, run.went_wrong)
            yield GaugeMetricFamily("litfass_last_run_start_time_seconds", "When it started.", run.started)
            if run.finished:
                yield GaugeMetricFamily("litfass_last_run_end_time_seconds", "When it ended.", run.finished)
            results = GaugeMetricFamily("litfass_last_run_result", "1 for how it ended.", labels=["result"])
            for result in get_args(RunResult):
                results.add_metric([result], result == run.result)
            yield results


def register(app: Flask) -> None:
    """Time and log the app's requests, and add `/metrics`."""
    seconds = Histogram(
        "litfass_request_seconds", "Time to answer.", ["route", "status"], registry=None, buckets=_BUCKETS
    )

    @app.before_request
    def start() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def record(response: Response) -> Response:
        taken = time.perf_counter() - g.started
        route = request.url_rule.rule if request.url_rule else "unknown"
        status = response.status_code
        seconds.labels(route, status).observe(taken)
        if request.endpoint not in _QUIET_ENDPOINTS or status >= 500:
            now = time.strftime("%FT%T%z")
            _log.info("%s %s %s %d %.0f ms", now, request.method, route, status, 1000 * taken)
        return response

    @app.get("/metrics")
    def metrics() -> Response:
        registry = CollectorRegistry()
        registry.register(_Store())
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        else:
            registry.register(seconds)
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
