"""A full run behind a server: at low priority, giving way to any other writer, and ending with the server.

This process only watches. Its child does the work, and is simply killed to give way: every stage resumes.
"""

import fcntl
import json
import logging
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from litfass.errors import LitfassError, StoreBusyError
from litfass.machine import tune_process
from litfass.progress import log

_NICENESS = 10  # Any lower, and visitors could wait for a commit that it is too starved to finish.
_POLL_SECONDS = 0.1
_PAUSE_SECONDS = 2  # Longer than the gap between two commands of a script.
_PATIENCE_SECONDS = 30  # For a walk of the source, where the store has pictures already.
_BUSY = 75  # The child's exit status if another writer was quicker.
_COMMAND = [sys.executable, "-P", "-m", "litfass.background"]


@contextmanager
def indexing_behind(store: Path, source: str, options: Mapping[str, object]) -> Iterator[None]:
    """Start the work, and wait until there is something to serve. It ends when this process does."""
    from litfass.store.opening import format_of, require_store

    if format_of(store):
        require_store(store)  # A migration must not be the one to give way.
    job = json.dumps({"source": source, "store": str(store), **options})
    started = time.time()
    starter = os.getpid()
    watcher = subprocess.Popen([*_COMMAND, "watch", job], stdin=subprocess.DEVNULL)
    try:
        while not _can_serve(store, started, has_ended=watcher.poll() is not None):
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        if os.getpid() == starter:  # A server's workers pass through here too.
            watcher.terminate()


def _can_serve(store: Path, started: float, *, has_ended: bool) -> bool:
    """It can once there are pictures, and the run has applied what the tables now restrict."""
    from litfass.store.activity import current_activity
    from litfass.store.opening import has_items
    from litfass.store.runs import last_run

    run = last_run(store)
    is_over = has_ended or bool(run and run.started >= started and run.result != "running")
    if has_items(store):
        return is_over or current_activity(store) is not None or time.time() > started + _PATIENCE_SECONDS
    if has_ended and (run is None or run.went_wrong):
        raise SystemExit(1)  # The indexer has said why.
    return has_ended


def _watch(job: str) -> None:
    server = os.getppid()
    store = Path(json.loads(job)["store"])
    for step in ("index", "stages"):
        for attempt in count():
            if (status := _attempt(store, step, job, server)) != _BUSY:
                break
            if not attempt:
                log.info("Indexing waits for another writer of the store.")
            time.sleep(_PAUSE_SECONDS)
        if status < 0:
            log.error(
                "The indexer was killed by signal %d. `litfass index --full` resumes its work.", -status
            )
        if status:
            return


def follow_crops(store: Path) -> bool:
    """Have the vectors follow the staff's crops, ahead of any stage. False if another writer was in the way."""
    return _attempt(store, "crops", json.dumps({"store": str(store)}), os.getppid()) != _BUSY


def _attempt(store: Path, step: str, job: str, server: int) -> int:
    from litfass.store.giving_way import in_background, is_wanted
    from litfass.store.opening import writer_lock

    if os.getppid() != server:
        sys.exit()
    try:
        with writer_lock(store, ask=step == "crops"):
            pass
    except StoreBusyError:
        return _BUSY

    command = [*_COMMAND, step, job]
    with in_background(store), subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as child:
        try:
            while child.poll() is None and os.getppid() == server and not is_wanted(store):
                time.sleep(_POLL_SECONDS)
            return _BUSY if child.returncode is None else child.returncode
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


def _end_with_the_watcher() -> None:
    """When its pipe closes, SIGIO ends this process group. A watching thread would keep the indexer from forking."""
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([sys.stdin], [], [], 0)[0]:
        sys.exit()  # It has closed already.


def _work(step: str, job: str) -> None:
    from litfass.indexing.maintenance import apply_crops, finish_stages
    from litfass.indexing.options import IndexOptions
    from litfass.indexing.run import run_index

    options = json.loads(job)
    if step == "crops":
        apply_crops(options["store"])
        return
    if step == "stages":
        finish_stages(options["store"])
        log.info("Indexing has finished.")
        return
    report = run_index(IndexOptions(**options, full=True), stages=())
    for failure in report.failed:
        log.warning("Skipped %r: %s", failure.path, failure.reason)
    for refusal in report.refused:
        log.warning("%s", refusal)
    log.info("%s", report.summary())


if __name__ == "__main__":
    tune_process()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    role, arguments = sys.argv[1:]
    try:
        if role == "watch":
            for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                signal.signal(ending, lambda *_: sys.exit())
            _watch(arguments)
        else:
            _end_with_the_watcher()
            os.nice(_NICENESS)
            _work(role, arguments)
    except StoreBusyError:
        sys.exit(_BUSY)
    except LitfassError as error:
        sys.exit(f"Error: {error}")
