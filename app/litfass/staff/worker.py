"""The staff's long jobs: checking donations, finding the copies of many restricted pictures, following crops.

It is a process of low priority, so that neither Python's lock nor the cores are taken from visitors.
"""

import os
import sys
import time
from pathlib import Path
from threading import Thread

from litfass.errors import LitfassError
from litfass.machine import tune_process

_NICENESS = 15
# A donation arrives in many requests, and loading the model again for each would take longer than this.
_LINGER_SECONDS = 3
_POLL_SECONDS = 0.1
_RETRY_SECONDS = 2


def work(store: Path) -> None:
    """It ends when there is nothing left to do, or when the server has ended."""
    from litfass.indexing.decisions import add_copies
    from litfass.search import Collection
    from litfass.staff.donation_check import DonationCheck
    from litfass.store.staff.donations import Donations
    from litfass.store.staff.recropping import have_crops_changed
    from litfass.store.staff.uncompared import remove_uncompared, uncompared

    server = os.getppid()
    collection = Collection(store, audience="staff", threads=1, segmenter=None)
    donations = DonationCheck(collection)
    cropping = Thread()
    busy = time.monotonic()
    while os.getppid() == server and (cropping.is_alive() or time.monotonic() < busy + _LINGER_SECONDS):
        # Crops may have to wait for an indexer, and nothing else should wait for them.
        if have_crops_changed(store) and not cropping.is_alive():
            cropping = Thread(target=_follow_crops, args=(store,), daemon=True)
            cropping.start()
        # Rights come first.
        if keys := uncompared(store):
            for decision in collection.store.snapshot().whole_log.decisions:
                if decision.key == keys[0]:
                    add_copies(collection.store, decision)
            remove_uncompared(store, keys[0])
        elif Donations(store).has_waiting():
            donations.check_some()
        else:
            time.sleep(_POLL_SECONDS)
            continue
        busy = time.monotonic()


def _follow_crops(store: Path) -> None:
    from litfass.background import follow_crops
    from litfass.store.staff.recropping import following_crops

    with following_crops(store):
        while not follow_crops(store):
            time.sleep(_RETRY_SECONDS)


if __name__ == "__main__":
    tune_process()
    os.nice(_NICENESS)
    try:
        work(Path(sys.argv[1]))
    except LitfassError as error:
        sys.exit(f"The staff's background work has stopped: {error}")
    except KeyboardInterrupt:
        sys.exit(1)
