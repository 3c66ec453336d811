"""The two kinds of `Pool`: this machine's cores, and a Ray cluster."""

import multiprocessing
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

from litfass.derivations.builders import MatrixBuilder
from litfass.descriptors.model_folder import PICTURE_FILES
from litfass.errors import SourceError, require
from litfass.indexing import workers
from litfass.indexing.workers import Opened, Result, Work
from litfass.machine import ONE_THREAD_EACH, cores, die_with_parent, is_single_threaded, tune_process
from litfass.store import MatrixRecord

_IDLE_SECONDS = 10
_RETRIES = 4


class LocalPool:
    """A fork starts at once, but is only safe in a process without threads, such as the command's.

    Elsewhere loky starts the processes. Unlike multiprocessing it doesn't run the calling program again.
    """

    def __init__(self, work: Work, files: int) -> None:
        self.size = min(cores(), files)
        self._work = work
        self._forked: ProcessPoolExecutor | None = None
        if is_single_threaded():
            self._forked = ProcessPoolExecutor(
                self.size, multiprocessing.get_context("fork"), die_with_parent
            )
            self._forked.submit(int)  # All are forked now, before any thread starts.

    @staticmethod
    def _spawned() -> Any:
        """The running pool, or after a crash a new one. Its processes leave by themselves once idle."""
        import loky

        return loky.get_reusable_executor(
            cores(), timeout=_IDLE_SECONDS, initializer=tune_process, env=ONE_THREAD_EACH
        )

    def submit(self, files: Sequence[Opened]) -> Future[list[Result]]:
        executor: Executor = self._forked or self._spawned()
        try:
            return executor.submit(workers.decode_files, self._work, files)
        except BrokenExecutor:
            self._forked = None
            return self.submit(files)

    def result(self, task: Future[list[Result]]) -> list[Result] | None:
        try:
            return task.result()
        except BrokenExecutor:
            return None

    def close(self, *, abort: bool) -> None:
        if self._forked:
            self._forked.shutdown(cancel_futures=True)
        elif abort:
            self._spawned().shutdown(kill_workers=True)


class ClusterPool:
    """Nodes need to see the pictures under the same path, but not the store: the models are sent to them."""

    def __init__(self, address: str, work: Work) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        self._ray = require("ray", "ray")
        try:
            self._ray.init(address, logging_level="error", log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise SourceError(f"no Ray cluster answers at {address}: {error}") from error
        self.size = max(1, int(self._ray.cluster_resources().get("CPU", 1)))
        self._models = self._ray.put([(builder.record, _model_files(builder)) for builder in work.builders])
        self._crops = work.crops
        self._task = self._ray.remote(num_cpus=1, max_retries=_RETRIES)(_decode_on_node)

    def submit(self, files: Sequence[Opened]) -> Any:
        # Inside a list, Ray passes the reference and not the models themselves.
        return self._task.remote([self._models], self._crops, files)

    def result(self, task: Any) -> list[Result] | None:
        try:
            return list(self._ray.get(task))
        except self._ray.exceptions.WorkerCrashedError:
            return None
        except self._ray.exceptions.RayError as error:
            raise SourceError(f"the cluster failed: {str(error).strip().splitlines()[-1]}") from error

    def close(self, *, abort: bool) -> None:
        self._ray.shutdown()


_unpacked: dict[str, list[MatrixBuilder]] = {}  # On a node: the one run's builders.


def _model_files(builder: MatrixBuilder) -> dict[str, bytes]:
    """By their paths within the store."""
    paths = (f"{builder.record.model_folder}/{name}" for name in PICTURE_FILES)
    return {path: (builder.store / path).read_bytes() for path in paths if (builder.store / path).exists()}


def _decode_on_node(references: list[Any], crops: bool, files: Sequence[Opened]) -> list[Result]:
    run = references[0].hex()
    if run not in _unpacked:
        tune_process()
        _unpacked.clear()
        _unpacked[run] = _unpack(require("ray", "ray").get(references[0]))
    return workers.decode_files(Work(_unpacked[run], crops), files)


def _unpack(models: Sequence[tuple[MatrixRecord, dict[str, bytes]]]) -> list[MatrixBuilder]:
    folder = Path(tempfile.mkdtemp(prefix="litfass-"))
    for _, files in models:
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
    builders = [MatrixBuilder(folder, record, on_gpu=False) for record, _ in models]
    weakref.finalize(builders[0], shutil.rmtree, folder, ignore_errors=True)
    return builders
