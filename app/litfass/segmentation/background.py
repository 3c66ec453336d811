"""Run a detector in a low-priority process of its own: the server stays small, and searches go first."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache

from litfass.errors import DescriptorError, StoreError
from litfass.images import Pixels
from litfass.machine import die_with_parent
from litfass.segmentation.detectors import load_detector
from litfass.segmentation.objects import FoundObject

TIMEOUT_SECONDS = 120  # The first search also fetches the model.

_detector = cache(load_detector)


def _find(spec: str, pixels: Pixels) -> list[FoundObject]:
    return _detector(spec)(pixels)


def _start_worker() -> None:
    os.nice(10)
    die_with_parent()


class BackgroundDetector:
    """A `Segmenter`. Its process starts on first use, and again if it has died."""

    def __init__(self, spec: str) -> None:
        self._spec = spec
        self._pool: ProcessPoolExecutor | None = None
        self._process = 0
        self._lock = threading.Lock()

    def __call__(self, pixels: Pixels) -> list[FoundObject]:
        with self._lock:
            try:
                if self._pool is None:
                    self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker)
                    self._process = self._pool.submit(os.getpid).result()
                return self._pool.submit(_find, self._spec, pixels).result(TIMEOUT_SECONDS)
            except TimeoutError:
                os.kill(self._process, signal.SIGKILL)
                self._pool = None
                raise StoreError(f"the object detector didn't answer within {TIMEOUT_SECONDS} s").because(
                    "detector_timeout"
                ) from None
            except DescriptorError as error:  # The operator's to fix, and it may name a path.
                raise StoreError(str(error)) from error
            except BrokenProcessPool as error:
                self._pool = None
                raise StoreError("the object detector's process has died") from error
