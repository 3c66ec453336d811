"""The pictures whose records lack something."""

from typing import Literal, TypeAlias

import numpy as np

from litfass.arrays import Mask
from litfass.staff.suggestions import is_nobody
from litfass.store import Snapshot, queries

Gap: TypeAlias = Literal["record", "date", "creator"]


def lacking(snapshot: Snapshot, gap: Gap) -> Mask:
    """Of shape (rows,)."""
    find = {"record": queries.undescribed, "date": _undated, "creator": _anonymous}[gap]
    return snapshot.memo.get(("lacking", gap), lambda: find(snapshot))


def _undated(snapshot: Snapshot) -> Mask:
    return np.asarray(~snapshot.cards().years.any(axis=0))


def _anonymous(snapshot: Snapshot) -> Mask:
    cards = snapshot.cards()
    prefix = "creator="
    names_somebody = np.array(
        [value.startswith(prefix) and not is_nobody(value[len(prefix) :]) for value in cards.values], bool
    )
    anonymous = np.ones(snapshot.rows, bool)
    anonymous[cards.owners[names_somebody.take(cards.codes)]] = False
    return anonymous
