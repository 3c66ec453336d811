"""The staff's long jobs: checking donations, finding the copies of many restricted pictures, following crops.

It is a process of low priority, so that neither Python's lock nor the cores are taken from visitors.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from litfass.errors import LitfassError, StoreBusyError
from litfass.machine import tune_process

_NICENESS = 15
# A donation arrives in many requests, and loading the model again for each would take longer than this.
_LINGER_SECONDS = 3
_POLL_SECONDS = 0.1


def work(store: Path) -> None:
    """It ends when there is nothing left to do, or when the server has ended."""
    from litfass.indexing.decisions import add_copies
    from litfass.indexing.maintenance import apply_crops
    from litfass.search import Collection
    from litfass.staff.background import has_work
    from litfass.staff.donation_check import DonationCheck
    from litfass.store.staff.donations import Donations
    from litfass.store.staff.recropping import forget_changed_crops, have_crops_changed
    from litfass.store.staff.uncompared import remove_uncompared, uncompared

    server = os.getppid()
    collection = Collection(store, audience="staff", threads=1, segmenter=None)
    donations = DonationCheck(collection)
    busy = time.monotonic()
    while os.getppid() == server and time.monotonic() < busy + _LINGER_SECONDS:
        if not has_work(store):
            time.sleep(_POLL_SECONDS)
            continue
        # Rights come first.
        if keys := uncompared(store):
            for decision in collection.store.snapshot().whole_log.decisions:
                if decision.key == keys[0]:
                    add_copies(collection.store, decision)
            remove_uncompared(store, keys[0])
        elif have_crops_changed(store) and not Donations(store).has_waiting():
            forget_changed_crops(store)
            with suppress(StoreBusyError):  # The indexer that is at work sees to them when it ends.
                apply_crops(store)
        else:
            donations.check_some()
        busy = time.monotonic()


if __name__ == "__main__":
    tune_process()
    os.nice(_NICENESS)
    try:
        work(Path(sys.argv[1]))
    except LitfassError as error:
        sys.exit(f"The staff's background work has stopped: {error}")
    except KeyboardInterrupt:
        sys.exit(1)
