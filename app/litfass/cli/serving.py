"""`litfass serve`."""

import gc
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import click

from litfass.cli.common import stage_options, store_option
from litfass.machine import collector_paused


@contextmanager
def _indexing(source: str, store: Path | None, switches: dict[str, bool | None]) -> Iterator[None]:
    """Index a source behind the server, once there is something to serve. If that fails, the rest is still served."""
    from litfass.background import indexing_behind
    from litfass.indexing.options import IndexOptions
    from litfass.store import locate_store

    IndexOptions(source, **switches).check()  # type: ignore[arg-type]
    with indexing_behind(locate_store(store), source, switches):
        yield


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
@stage_options
def serve(
    source: str | None,
    store: Path | None,
    host: str | None,
    port: int | None,
    workers: int | None,
    **switches: bool | None,
) -> None:
    """Serve the web app and the API, while SOURCE, if one is given, is indexed behind them.

    The server's options are also environment variables, such as LITFASS_PORT. The others switch the stages of that indexing.
    """
    with _metrics_folder():
        with collector_paused():  # Importing leaves no garbage to find.
            from litfass.web.server import run_server
            from litfass.web.settings import Settings

            gc.freeze()

        settings = Settings.load(source=source, store=store, host=host, port=port, workers=workers)
        if not settings.source and any(value is not None for value in switches.values()):
            raise click.UsageError("the stages are about indexing: give a SOURCE")
        with _indexing(settings.source, settings.store, switches) if settings.source else nullcontext():
            run_server(settings)
