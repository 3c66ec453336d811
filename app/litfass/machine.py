"""What this machine offers, and how the native libraries are told to share it."""

import ctypes
import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

T = TypeVar("T")
R = TypeVar("R")

_CGROUP_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@cache
def cores() -> int:
    """The cores this process may really use, after cpusets and a container's CPU quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if _CGROUP_QUOTA.exists():
        quota, period = _CGROUP_QUOTA.read_text().split()
        if quota != "max":
            count = min(count, math.ceil(int(quota) / int(period)))
    return count


def has_cuda_driver() -> bool:
    """Whether asking torch about a GPU is worth the seconds that importing it takes."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def disable_telemetry() -> None:
    """Must run before the libraries are imported, which is when they read these variables."""
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        os.environ.setdefault(name, "1")


def silence_rival_thread_pools() -> None:
    """Litfass spreads its work over the cores itself, and idle BLAS threads spin against it.

    Only programs call this, before NumPy is imported: a library leaves its host's settings alone.
    """
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")


def in_parallel(work: Callable[[T], R], inputs: Iterable[T], *, ahead: int = 4) -> Generator[R, None, None]:
    """Like `map`, on one thread a core, with at most `ahead` results a thread held in memory."""
    pool = ThreadPoolExecutor(cores())
    pending: deque[Future[R]] = deque()
    try:
        for value in inputs:
            pending.append(pool.submit(work, value))
            if len(pending) >= ahead * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def cache_folder(name: str) -> Path:
    """For things that can be made again, and that several stores can share."""
    folder = Path(os.environ.get("LITFASS_CACHE") or platformdirs.user_cache_dir("litfass"), name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
