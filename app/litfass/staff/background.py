"""Start the process that does the staff's long jobs, unless it is running. See `worker`."""

import fcntl
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

from litfass.store.staff.donations import Donations
from litfass.store.staff.folder import FOLDER, writing_staff_files
from litfass.store.staff.uncompared import uncompared


def has_work(store: Path) -> bool:
    return bool(uncompared(store)) or Donations(store).has_waiting()


def start(store: Path) -> None:
    """The worker inherits the lock. Whoever started it looks for further work when it ends, even by a crash."""
    with writing_staff_files(store):
        lock = (store / FOLDER / "worker.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return
    threading.Thread(target=_supervise, args=(store, lock), daemon=True).start()


def _supervise(store: Path, lock: IO[str]) -> None:
    with lock:
        command = [sys.executable, "-P", "-m", "litfass.staff.worker", str(store)]
        status = subprocess.run(command, stdin=subprocess.DEVNULL, pass_fds=[lock.fileno()]).returncode
    # After an error of its own, which it has logged, the next visit to a donation tries again.
    if status <= 0 and (store / FOLDER).exists() and has_work(store):
        start(store)
