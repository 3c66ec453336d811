"""Write a long list of ids so briefly that it fits into an address.

A thousand whole ids are half as long again as the request line that servers accept. So an id is cut to its start,
which means the oldest item that begins so, and can never come to mean another. Any other id stays whole, after a dot.
"""

import re
from collections.abc import Sequence

from litfass.store import Snapshot, queries

_START_LENGTH = 7


def pack_ids(snapshot: Snapshot, item_ids: Sequence[str]) -> str:
    starts = [item_id[:_START_LENGTH] for item_id in item_ids]
    meant = queries.oldest_ids_starting(snapshot, starts)
    return "".join(
        start if meant.get(start) == item_id else f".{item_id}"
        for start, item_id in zip(starts, item_ids, strict=True)
    )


def unpack_ids(snapshot: Snapshot, packed: str) -> list[str]:
    """What names no item is left out."""
    parts = re.findall(rf"\.[a-z2-7]{{12}}|[a-z2-7]{{{_START_LENGTH}}}", packed)
    starts = [part.lstrip(".") for part in parts]
    meant = queries.oldest_ids_starting(snapshot, starts)
    return [meant[start] for start in starts if start in meant]
