"""`litfass serve`."""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from litfass.cli.common import store_option
from litfass.machine import collector_paused


def _index_first(source: str, store: Path | None) -> None:
    """Index a source before serving. If that fails, what the store already holds is still served.

    It runs in a process of its own: the decoders' thread pools would not survive the fork into workers.
    """
    from litfass.indexing.options import check_location
    from litfass.search import Collection

    check_location(source)
    options = ["--store", str(store)] if store else []
    command = [sys.executable, "-P", "-m", "litfass", "index", *options, "--", source]
    failed = subprocess.run(command).returncode != 0
    if failed and not len(Collection(store)):
        raise SystemExit(1)


@contextmanager
def _metrics_folder() -> Iterator[None]:
    """Make the folder that workers count into. The metrics library looks for it when it is imported."""
    folder = tempfile.mkdtemp(prefix="litfass-metrics-")
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
    master = os.getpid()
    try:
        yield
    finally:
        if os.getpid() == master:  # A worker's exit passes through here too.
            shutil.rmtree(folder)


@click.command()
@click.argument("source", required=False)
@store_option
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on.  [default: 8000]")
@click.option(
    "--workers", type=click.IntRange(1), help="Server processes.  [default: one for every two cores]"
)
def serve(
    source: str | None, store: Path | None, host: str | None, port: int | None, workers: int | None
) -> None:
    """Serve the web app and the API, after indexing SOURCE if one is given.

    Each option is also an environment variable, such as LITFASS_PORT.
    """
    with _metrics_folder():
        with collector_paused():  # Importing leaves no garbage to find.
            from litfass.web.server import run_server
            from litfass.web.settings import Settings

            gc.freeze()

        settings = Settings.load(source=source, store=store, host=host, port=port, workers=workers)
        if settings.source:
            _index_first(settings.source, settings.store)
        run_server(settings)
