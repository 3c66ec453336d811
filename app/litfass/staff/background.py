"""Start the process that does the staff's long jobs, unless it is running. See `worker`."""

import fcntl
import subprocess
import sys
import threading
import time
from pathlib import Path

from litfass.errors import StoreError
from litfass.progress import log
from litfass.store.staff.donations import Donations
from litfass.store.staff.folder import FOLDER
from litfass.store.staff.recropping import have_crops_changed
from litfass.store.staff.uncompared import uncompared

_PAUSE_AFTER_FAILURE_SECONDS = 2

_lock = threading.Lock()
_wanted: set[Path] = set()
_supervised: set[Path] = set()


def has_work(store: Path) -> bool:
    return bool(uncompared(store)) or have_crops_changed(store) or Donations(store).has_waiting()


def start(store: Path) -> None:
    """Return at once. One thread in each of the server's processes waits for its turn to run the worker."""
    with _lock:
        _wanted.add(store)
        if store not in _supervised:
            _supervised.add(store)
            threading.Thread(target=_supervise, args=(store,), daemon=True).start()


def _supervise(store: Path) -> None:
    while _is_wanted(store):
        try:
            _run_worker(store)
        except (OSError, StoreError) as error:
            log.error("The staff's background work can't start: %s", error)


def _is_wanted(store: Path) -> bool:
    """Whether `start` has been called since the last time. If not, the supervision is over."""
    with _lock:
        if store not in _wanted:
            _supervised.remove(store)
            return False
        _wanted.remove(store)
        return True


def _run_worker(store: Path) -> None:
    """The worker inherits the lock, so it holds it even if the server is killed."""
    command = [sys.executable, "-P", "-m", "litfass.staff.worker", str(store)]
    with (store / FOLDER / "worker.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        while has_work(store):
            status = subprocess.run(command, stdin=subprocess.DEVNULL, pass_fds=[lock.fileno()]).returncode
            if status:
                time.sleep(_PAUSE_AFTER_FAILURE_SECONDS)
            if status > 0:  # It has logged an error of its own. The next visit to a donation tries again.
                return
