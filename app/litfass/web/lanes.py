"""Choose the lane that a search waits in."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from litfass.descriptors import parse_blend
from litfass.machine import release_freed_memory
from litfass.search import Query
from litfass.web import examples
from litfass.web.admission import LARGE_UPLOAD_BYTES
from litfass.web.context import current_distance, site

_MANY_PICTURES = 6
_MANY_ITEMS = 10  # An item costs less than a picture: it needs no decoding and no network.
_SLOW_DISTANCES = ("sift-matches",)


@contextmanager
def search_slot(query: Query) -> Iterator[None]:
    """Hold a slot for this request's search. The body is read first: a slow client must not hold a slot."""
    admission = site().admission
    if not _is_slow(query):
        with admission.search.slot():
            yield
        return
    with admission.slow.slot():
        # Each thread keeps what it has freed, so one large search after another would add up.
        release_freed_memory()
        yield


def _is_slow(query: Query) -> bool:
    sizes = [upload.stream.seek(0, io.SEEK_END) for upload in examples.uploads()]
    sizes += [len(token) for token in examples.tokens()]
    pictures = len(sizes) + len(query.region)
    items = len(query.item) + len(query.unlike)
    if query.objects or pictures > _MANY_PICTURES or items > _MANY_ITEMS or sum(sizes) > LARGE_UPLOAD_BYTES:
        return True
    if not (pictures or items):
        return False
    descriptors = [name for name, _ in parse_blend(query.descriptor)] or [""]
    return any(current_distance(name) in _SLOW_DISTANCES for name in descriptors)
