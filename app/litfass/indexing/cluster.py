"""Decode and describe on a Ray cluster. The results come back to this process, the one writer."""

import os
import shutil
import tempfile
import weakref
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

from litfass.errors import SourceError, require
from litfass.indexing.changes import Pending
from litfass.indexing.columns import Column
from litfass.indexing.pipeline import Decoded, decode
from litfass.machine import tune_process
from litfass.sources import Source
from litfass.sources.folder import FolderSource
from litfass.store import MatrixRecord

_FILES_PER_TASK, _TASKS_PER_CORE, _RETRIES = 8, 3, 4
_Models = Sequence[tuple[MatrixRecord, bytes | None]]


class _Worker:
    """Nodes need to see the pictures under the same path, but not the store: the models are sent to them."""

    def __init__(self, models: _Models) -> None:
        tune_process()
        folder = Path(tempfile.mkdtemp(prefix="litfass-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.columns = [Column(folder, record, "cpu") for record, _ in models]
        for record, model in models:
            if model:
                (folder / record.model_folder).mkdir(parents=True)
                (folder / record.model_folder / "model.onnx").write_bytes(model)


_workers: dict[tuple[str, ...], _Worker] = {}


def _decode_some(
    key: tuple[str, ...], models: list[Any], sources: Mapping[int, Source], files: Sequence[Pending]
) -> list[Decoded | str]:
    if key not in _workers:
        _workers.clear()
        _workers[key] = _Worker(require("ray", "ray").get(models[0]))
    return [decode(sources[file.source], _workers[key].columns, file) for file in files]


def decode_on_cluster(
    address: str, sources: Mapping[int, Source], columns: Sequence[Column], files: Sequence[Pending]
) -> Generator[Decoded | str, None, None]:
    if not all(isinstance(sources[file.source], FolderSource) for file in files):
        raise SourceError("--ray reads folders only: a cluster would overrun a IIIF server's rate limit")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    try:
        ray.init(address, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise SourceError(f"no Ray cluster answers at {address}: {error}") from error
    try:
        # In a list, so that Ray passes the reference, and a worker fetches the models only once.
        models = [ray.put([(column.record, column.model_bytes()) for column in columns])]
        key = tuple(column.record.fingerprint for column in columns)
        folders = {number: source for number, source in sources.items() if isinstance(source, FolderSource)}
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_decode_some)
        running: deque[tuple[Any, Sequence[Pending]]] = deque()

        def collect() -> list[Decoded | str]:
            reference, some = running.popleft()
            try:
                return list(ray.get(reference))
            except ray.exceptions.RayError as error:
                return [f"the cluster failed on it or on a file beside it ({type(error).__name__})"] * len(
                    some
                )

        window = _TASKS_PER_CORE * max(1, int(ray.cluster_resources().get("CPU", 1)))
        for start in range(0, len(files), _FILES_PER_TASK):
            some = files[start : start + _FILES_PER_TASK]
            running.append((task.remote(key, models, folders, some), some))
            if len(running) >= window:
                yield from collect()
        while running:
            yield from collect()
    finally:
        ray.shutdown()
