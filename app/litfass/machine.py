"""What this machine offers, and how the native libraries are told to share it."""

import atexit
import ctypes
import gc
import math
import os
import platform
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

T = TypeVar("T")
R = TypeVar("R")

# Litfass spreads its work over the cores itself, and idle BLAS threads would spin against it.
ONE_THREAD_EACH = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
_CGROUP_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3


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


def tune_process() -> None:
    """Only programs call this, before NumPy is imported: a library leaves its host's settings alone."""
    for name, value in ONE_THREAD_EACH.items():
        os.environ.setdefault(name, value)
    # A large catalogue is millions of small objects, which the collector would scan again and again.
    gc.set_threshold(20_000, 20, 20)
    atexit.register(gc.freeze)  # Nor need it search them at the end, which takes a tenth of a quick command.
    # glibc hands each freed image back to the kernel and faults it in again, which doubles SIFT's time.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 16 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 64 * 2**20)
        mallopt(_M_TOP_PAD, 32 * 2**20)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work on many records. They form no cycles, and searching them for some takes a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """For a thread that needs Python's lock only briefly, between long calls. It would wait 5 ms each time."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def is_single_threaded() -> bool:
    """Whether this process has no other thread, not even a native library's. Only then is a fork safe."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1


def die_with_parent() -> None:
    """In a process that multiprocessing started: end at once when the parent does, even by `kill -9`."""
    import multiprocessing

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def release_freed_memory() -> None:
    """Loading a model leaves hundreds of megabytes of freed scraps, which glibc would keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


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


def cache_path(name: str) -> Path:
    """For things that can be made again, and that several stores can share. It may not exist yet."""
    return Path(os.environ.get("LITFASS_CACHE") or platformdirs.user_cache_dir("litfass"), name)


def cache_folder(name: str) -> Path:
    """Like `cache_path`, but the folder exists."""
    folder = cache_path(name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
