"""`litfass serve`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from litfass.cli.common import store_option


def _index_first(source: str, store: Path | None) -> None:
    """In a process of its own: the decoders' thread pools would not survive the fork into workers.

    If indexing fails, what the store already holds is still served.
    """
    from litfass.indexing.sources import check_location
    from litfass.search import Collection

    check_location(source)
    options = ["--store", str(store)] if store else []
    failed = subprocess.run(
        [sys.executable, "-P", "-m", "litfass", "index", *options, "--", source]
    ).returncode
    if failed and not len(Collection(store)):
        raise SystemExit(1)


@click.command(context_settings={"auto_envvar_prefix": "LITFASS"})
@click.argument("source", required=False, envvar="LITFASS_SOURCE")
@store_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="The port to listen on."
)
@click.option(
    "--workers", type=click.IntRange(1), help="Server processes.  [default: one for every two cores]"
)
def serve(source: str | None, store: Path | None, host: str, port: int, workers: int | None) -> None:
    """Serve the web app and the API, after indexing SOURCE if one is given.

    Each option is also an environment variable, such as LITFASS_PORT.
    """
    if source:
        _index_first(source, store)
    # Workers count into files here. The metrics library reads the variable when it is imported.
    counters = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="litfass-metrics-")
    from litfass.web.server import run_server

    master = os.getpid()
    try:
        run_server(store, host, port, workers)
    finally:
        if os.getpid() == master:  # A worker's exit passes through here too.
            shutil.rmtree(counters)
