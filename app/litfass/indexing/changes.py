"""Compare what the sources hold with what the store knows, without decoding anything."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from litfass.machine import in_parallel
from litfass.sources.folder import Listing
from litfass.store import FileState


class Pending(NamedTuple):
    """A file to decode."""

    source: int
    path: bytes
    size: int
    mtime_ns: int
    replaces: int | None = None


@dataclass
class Changes:
    unchanged: int = 0
    touched: dict[int, FileState] = field(default_factory=dict)  # Same place and content, new time.
    moved: dict[int, FileState] = field(default_factory=dict)
    displaced: list[int] = field(default_factory=list)  # Rows whose file another was moved over.
    pending: list[Pending] = field(default_factory=list)
    gone: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # Rows, by source.


def find_changes(
    known: Mapping[int, FileState],
    listings: Mapping[int, Listing],
    digest_of: Callable[[Pending], bytes | None],
) -> Changes:
    """Ids follow content, even through a swap of names. Every known file's source needs a listing."""
    changes = Changes()
    row_at = {(file.source, file.path): row for row, file in known.items()}
    vacated, arrivals = dict(known), []
    for source, listing in listings.items():
        for path, stamp in listing.files.items():
            row = row_at.get((source, path))
            if row is not None and stamp == (known[row].size, known[row].mtime_ns):
                del vacated[row]
            else:
                arrivals.append(Pending(source, path, *stamp, row))
    changes.unchanged = len(known) - len(vacated)
    arrivals.sort(key=lambda arrival: arrival[:2])

    # Only a file of a vacated row's size can be that row, so new files are not read twice.
    sizes = {file.size for file in vacated.values()}
    suspects = [arrival for arrival in arrivals if arrival.size in sizes]
    digests = dict(zip(suspects, in_parallel(digest_of, suspects), strict=True))
    for arrival, digest in digests.items():
        if arrival.replaces is not None and digest == known[arrival.replaces].digest:
            changes.touched[arrival.replaces] = FileState(*arrival[:4], digest)
            del vacated[arrival.replaces]
    _match_moves(changes, vacated, digests)

    placed = {file[:2] for file in (changes.touched | changes.moved).values()}
    for arrival in arrivals:
        occupant = arrival.replaces if arrival.replaces in vacated else None
        if occupant is not None:
            del vacated[occupant]
        if arrival[:2] not in placed:
            changes.pending.append(arrival._replace(replaces=occupant))
        elif occupant is not None:
            changes.displaced.append(occupant)
    for row, file in vacated.items():
        if not listings[file.source].hides(file.path):
            changes.gone[file.source].append(row)
    return changes


def _match_moves(
    changes: Changes, vacated: dict[int, FileState], digests: Mapping[Pending, bytes | None]
) -> None:
    """Among identical files, one that kept its path is matched first, then one that kept its name."""
    arrivals = {
        file: digest for file, digest in digests.items() if digest and file.replaces not in changes.touched
    }
    for kept in (lambda path: path, lambda path: path.rpartition(b"/")[2], lambda _: b""):
        rows = defaultdict(list)
        for row, file in reversed(vacated.items()):
            rows[file.digest, kept(file.path)].append(row)
        for arrival, digest in list(arrivals.items()):
            if candidates := rows.get((digest, kept(arrival.path))):
                row = candidates.pop()
                changes.moved[row] = FileState(*arrival[:4], digest)
                del vacated[row], arrivals[arrival]
