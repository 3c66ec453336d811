"""How the last indexing run ended. It has a file of its own, which can be written when the catalogue can't."""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Literal, TypeAlias

_FILE = "last-run"

# Incomplete: it held something back, to be safe.
RunResult: TypeAlias = Literal["running", "interrupted", "failed", "incomplete", "ok"]


@dataclass
class Run:
    started: float  # In seconds since 1970.
    result: RunResult = "running"
    message: str = ""
    finished: float | None = None
    # The tables and rules that failed runs were to bring, one a line. Nobody knows which new files they restrict.
    awaited_table: str = ""

    @property
    def went_wrong(self) -> bool:
        return self.result not in ("running", "ok")


def last_run(store: Path) -> Run | None:
    try:
        with (store / _FILE).open() as file:
            run = Run(**json.load(file))
            if run.result == "running":
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    return replace(run, result="interrupted", message="the indexer was killed")
            return run
    except (OSError, ValueError, TypeError):
        return None


@contextmanager
def recording_run(store: Path, awaited_table: str) -> Iterator[Run]:
    """Record a run's start and end. It counts as failed if it raises, and as ok unless it says otherwise."""
    run = Run(time.time(), awaited_table=awaited_table)
    with _written(store, run):
        try:
            yield run
            run.result = "ok" if run.result == "running" else run.result
        except BaseException as error:
            run.result = "failed" if isinstance(error, Exception) else "interrupted"
            run.message = str(error) or type(error).__name__
            raise
        finally:
            run.finished = time.time()
            with _written(store, run):
                pass


@contextmanager
def _written(store: Path, run: Run) -> Iterator[None]:
    """The file stays locked meanwhile, by which a reader tells a running indexer from a killed one."""
    file: IO[str] | None = None
    with suppress(OSError):  # A full disk is reported by the run itself.
        file = (store / f"{_FILE}-partial").open("w")
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(asdict(run), file)
        file.flush()
        (store / f"{_FILE}-partial").replace(store / _FILE)
    try:
        yield
    finally:
        with suppress(OSError):
            if file:
                file.close()
