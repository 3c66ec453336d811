"""How the last indexing runs ended. These files can be written when the catalogue can't."""

import fcntl
import json
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, TypeAlias

_FILE = "last-run"
_EARLIER_FILE = "earlier-runs"
_FAILURES_FILE = "failed-files"
_REMEMBERED_RUNS = 30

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
    counts: dict[str, int] = field(default_factory=dict)  # Of pictures added, updated, removed and failed.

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


def recent_runs(store: Path) -> list[Run]:
    """The newest comes first."""
    last = last_run(store)
    earlier = [Run(**one) for one in _read_list(store / _EARLIER_FILE)]
    return [last, *(run for run in earlier if run.started != last.started)] if last else earlier


class FailedFile(NamedTuple):
    source: str
    path: str
    reason: str


def failed_files(store: Path) -> list[FailedFile]:
    """The files that the last run over each source couldn't read."""
    return list(map(FailedFile._make, _read_list(store / _FAILURES_FILE)))


def record_failures(store: Path, failed: Sequence[FailedFile], unwalked_sources: Collection[str]) -> None:
    kept = [one for one in failed_files(store) if one.source in unwalked_sources]
    _write_list(store / _FAILURES_FILE, [*kept, *failed])


def _read_list(file: Path) -> list[Any]:
    try:
        return list(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return []


def _write_list(file: Path, entries: list[Any]) -> None:
    with suppress(OSError):  # A full disk is reported by the run itself.
        partial = file.with_name(f"{file.name}-partial")
        partial.write_text(json.dumps(entries))
        partial.replace(file)


@contextmanager
def recording_run(store: Path, awaited_table: str) -> Iterator[Run]:
    """Record a run's start and end. It counts as failed if it raises, and as ok unless it says otherwise."""
    _write_list(store / _EARLIER_FILE, list(map(asdict, recent_runs(store)[:_REMEMBERED_RUNS])))
    run = Run(time.time(), awaited_table=awaited_table)
    with written_and_locked(store / _FILE, asdict(run)):
        try:
            yield run
            run.result = "ok" if run.result == "running" else run.result
        except BaseException as error:
            run.result = "failed" if isinstance(error, Exception) else "interrupted"
            run.message = str(error) or type(error).__name__
            raise
        finally:
            run.finished = time.time()
            with written_and_locked(store / _FILE, asdict(run)):
                pass


@contextmanager
def written_and_locked(path: Path, document: object) -> Iterator[None]:
    """The file stays locked meanwhile, by which a reader tells a running indexer from a killed one."""
    draft = path.with_name(f"{path.name}-partial")
    file: IO[str] | None = None
    with suppress(OSError):  # A full disk is reported by the run itself.
        file = draft.open("w")
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(document, file)
        file.flush()
        draft.replace(path)
    try:
        yield
    finally:
        with suppress(OSError):
            if file:
                file.close()
