"""Where files are decoded and described: on threads, in processes or on a Ray cluster.

Each runs the same `decode`, and the results come back in order to this process, the one writer.
"""

import os
import shutil
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from litfass.errors import SourceError, require
from litfass.indexing.changes import Pending
from litfass.indexing.columns import Column
from litfass.indexing.pipeline import AHEAD, Decoded, decode
from litfass.machine import ONE_THREAD_EACH, cores, in_parallel, tune_process
from litfass.sources import Source
from litfass.sources.folder import FolderSource
from litfass.store import MatrixRecord

Outcomes: TypeAlias = Generator[Decoded | str, None, None]

# Threads start at once and share one model, but on more cores they queue for Python's lock.
_MOST_THREADS, _FEWEST_FILES_FOR_PROCESSES = 3, 200
_FILES_PER_TASK, _TASKS_PER_CORE, _RETRIES = 8, 4, 4

_columns: dict[str, list[Column]] = {}  # In a worker: the one run's columns, with their loaded models.


def decode_all(
    sources: Mapping[int, Source], columns: Sequence[Column], files: Sequence[Pending], ray: str | None
) -> Outcomes:
    folders = {number: source for number, source in sources.items() if isinstance(source, FolderSource)}
    in_folders = all(file.source in folders for file in files)
    if ray and not in_folders:
        raise SourceError("--ray reads folders only: a cluster would overrun a IIIF server's rate limit")
    if ray:
        return _on_cluster(ray, folders, columns, files)
    if in_folders and cores() > _MOST_THREADS and len(files) >= _FEWEST_FILES_FOR_PROCESSES:
        return _in_processes(folders, columns, files)
    return in_parallel(lambda file: decode(sources[file.source], columns, file), files, ahead=AHEAD)


def _in_tasks(
    submit: Callable[[Sequence[Pending]], Any],
    result: Callable[[Any], list[Decoded | str] | None],
    files: Sequence[Pending],
    workers: int,
) -> Outcomes:
    """`result` is None if the task's worker died. Its files are then tried alone, to find the one to blame."""
    running: deque[tuple[Any, Sequence[Pending]]] = deque()

    def collect() -> list[Decoded | str]:
        task, some = running.popleft()
        return result(task) or [
            (result(submit([file])) or ["decoding it crashed the worker"])[0] for file in some
        ]

    for start in range(0, len(files), _FILES_PER_TASK):
        some = files[start : start + _FILES_PER_TASK]
        running.append((submit(some), some))
        if len(running) >= _TASKS_PER_CORE * workers:
            yield from collect()
    while running:
        yield from collect()


def _work(
    run: str, load: Callable[[], list[Column]], sources: Mapping[int, Source], files: Sequence[Pending]
) -> list[Decoded | str]:
    if run not in _columns:
        tune_process()
        _columns.clear()
        _columns[run] = load()
    return [decode(sources[file.source], _columns[run], file) for file in files]


def _in_processes(
    sources: Mapping[int, Source], columns: Sequence[Column], files: Sequence[Pending]
) -> Outcomes:
    """Loky, unlike multiprocessing, doesn't run the calling program again in each process."""
    import loky

    run, plans = os.urandom(8).hex(), [(column.store, column.record, column.on_gpu()) for column in columns]

    def load() -> list[Column]:
        return [Column(store, record, partial(bool, gpu)) for store, record, gpu in plans]

    def pool() -> Any:
        """The running pool, or after a crash a new one. Its processes leave by themselves once idle."""
        return loky.get_reusable_executor(cores(), timeout=10, env=ONE_THREAD_EACH)

    def result(task: Any) -> list[Decoded | str] | None:
        try:
            return list(task.result())
        except loky.BrokenProcessPool:
            return None

    try:
        yield from _in_tasks(
            lambda some: pool().submit(_work, run, load, sources, some), result, files, cores()
        )
    finally:
        pool().shutdown(kill_workers=True)


def _on_cluster(
    address: str, sources: Mapping[int, Source], columns: Sequence[Column], files: Sequence[Pending]
) -> Outcomes:
    """Nodes need to see the pictures under the same path, but not the store: the models are sent to them."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    try:
        ray.init(address, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise SourceError(f"no Ray cluster answers at {address}: {error}") from error

    def result(task: Any) -> list[Decoded | str] | None:
        try:
            return list(ray.get(task))
        except ray.exceptions.WorkerCrashedError:
            return None
        except ray.exceptions.RayError as error:
            raise SourceError(f"the cluster failed: {str(error).strip().splitlines()[-1]}") from error

    try:
        run, models = (
            os.urandom(8).hex(),
            ray.put([(column.record, column.model_bytes()) for column in columns]),
        )
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_work)
        workers = max(1, int(ray.cluster_resources().get("CPU", 1)))
        yield from _in_tasks(
            lambda some: task.remote(run, lambda: _unpack(ray.get(models)), sources, some),
            result,
            files,
            workers,
        )
    finally:
        ray.shutdown()


def _unpack(models: Sequence[tuple[MatrixRecord, bytes | None]]) -> list[Column]:
    folder = Path(tempfile.mkdtemp(prefix="litfass-"))
    for record, model in models:
        if model:
            (folder / record.model_folder).mkdir(parents=True)
            (folder / record.model_folder / "model.onnx").write_bytes(model)
    columns = [Column(folder, record, lambda: False) for record, _ in models]
    weakref.finalize(columns[0], shutil.rmtree, folder, ignore_errors=True)
    return columns
