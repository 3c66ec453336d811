"""A store's descriptors as spaces to rank in."""

import xxhash

from litfass.descriptors import parse_blend
from litfass.errors import QueryError, StoreError
from litfass.nearest import Space
from litfass.nearest.compressed import CompressedIndex, Part
from litfass.search.holdings import Holdings
from litfass.search.query import Query
from litfass.stages import SIGLIP
from litfass.store import MatrixRecord, Snapshot

_FEWEST_TO_CENTRE = 3


def descriptors_of(snapshot: Snapshot) -> dict[str, MatrixRecord]:
    """The searchable descriptors. The first is the default: the keeper's choice, else SigLIP, else the oldest."""
    chosen = snapshot.state.configuration.default_descriptor
    records = [record for record in snapshot.matrices.values() if record.recipe.is_descriptor]
    records.sort(key=lambda record: (record.name != chosen, not _is_siglip(record)))
    return {record.name: record for record in records}


def oldest_descriptor(snapshot: Snapshot) -> MatrixRecord:
    """The one that the store was built with. It stays the same when a better one is added."""
    choose_descriptors(snapshot, "")  # It raises if there is none.
    return next(record for record in snapshot.matrices.values() if record.recipe.is_descriptor)


def is_centred(holdings: Holdings, query: Query) -> bool:
    """Unless the query says otherwise, SigLIP is centred when it ranks by default."""
    if query.centre is not None or query.descriptor:
        return bool(query.centre)
    ((record, _),) = choose_descriptors(holdings.snapshot, "")
    return _is_siglip(record) and holdings.count >= _FEWEST_TO_CENTRE


def _is_siglip(record: MatrixRecord) -> bool:
    return record.recipe.method == SIGLIP and record.recipe.distance == "cosine"


def choose_descriptors(snapshot: Snapshot, text: str) -> list[tuple[MatrixRecord, float]]:
    """Names are only looked up, never parsed as specs: a visitor can't make the server load a file."""
    available = descriptors_of(snapshot)
    if not available:
        raise StoreError("the store has no complete descriptor yet: run `litfass index`")
    chosen = parse_blend(text) or [(next(iter(available)), 1.0)]
    for name, _ in chosen:
        if name not in available:
            raise QueryError(
                f"this collection has no descriptor {name!r}; it has {', '.join(available)}"
            ).because("unknown_descriptor", name=name)
    return [(available[name], weight) for name, weight in chosen]


def text_descriptor(snapshot: Snapshot) -> MatrixRecord | None:
    """The descriptor whose space words can be put into."""
    for record in snapshot.matrices.values():
        network = record.recipe.network
        if network and network.has_text_tower and record.recipe.distance == "cosine":
            return record
    return None


def space_of(holdings: Holdings, record: MatrixRecord, *, centre: bool, distance: str = "") -> Space:
    """A space's mean and spread take a scan to find, so it outlives the commits that leave it as it is."""
    snapshot = holdings.snapshot
    matrix = snapshot.matrix(record)
    parts = snapshot.open_parts(record, Part)
    index = CompressedIndex(parts, record.indexed_rows) if parts else None
    visible = holdings.memo.get("digest", lambda: xxhash.xxh3_64_digest(holdings.visible.data))
    return snapshot.cache.get(
        ("space", record.fingerprint, holdings.audience, centre, distance),
        (id(matrix), list(map(id, parts)), visible),
        lambda: Space(
            matrix, distance or record.recipe.distance, holdings.visible, centre=centre, index=index
        ),
    )
