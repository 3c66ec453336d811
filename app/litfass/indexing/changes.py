"""Compare what the sources hold with what the store knows, without decoding anything."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from litfass.catalogue.names import FileName, printable
from litfass.machine import in_parallel
from litfass.sources import Listing
from litfass.store import FileState


class Pending(NamedTuple):
    """A file to decode."""

    source: int
    path: bytes
    size: int
    version: int
    replaces: int | None = None


@dataclass
class Changes:
    """Known files are named by their numbers, which are their first pages' serials."""

    unchanged: list[int] = field(default_factory=list)
    touched: dict[int, FileState] = field(default_factory=dict)  # Same place and content, new time.
    moved: dict[int, FileState] = field(default_factory=dict)
    displaced: list[int] = field(default_factory=list)  # Files that another was moved over.
    pending: list[Pending] = field(default_factory=list)
    gone: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # By source.


def find_changes(
    known: Mapping[int, FileState],
    listings: Mapping[int, Listing],
    digest_of: Callable[[Pending], bytes | None],
) -> Changes:
    """Ids follow content, even through a swap of names. Every known file's source needs a listing."""
    changes = Changes()
    number_at = {file[:2]: number for number, file in known.items()}
    vacated = dict(known)
    arrivals = []
    for source, listing in listings.items():
        for path, stamp in listing.files.items():
            number = number_at.get((source, path))
            if number is not None and stamp == known[number][2:4]:
                del vacated[number]
                changes.unchanged.append(number)
            else:
                arrivals.append(Pending(source, path, *stamp, number))
    arrivals.sort(key=lambda arrival: arrival[:2])

    # Only a file of a vacated one's size can be that one, so new files are not read twice.
    sizes = {file.size for file in vacated.values()}
    suspects = [arrival for arrival in arrivals if arrival.size in sizes]
    digests = dict(zip(suspects, in_parallel(digest_of, suspects), strict=True))
    for arrival, digest in digests.items():
        if arrival.replaces is not None and digest == known[arrival.replaces].digest:
            changes.touched[arrival.replaces] = _now_at(arrival, vacated.pop(arrival.replaces))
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
    gone = {number: file for number, file in vacated.items() if not listings[file.source].hides(file.path)}
    _match_other_formats(changes, gone)
    for number, file in gone.items():
        changes.gone[file.source].append(number)
    return changes


def _now_at(arrival: Pending, file: FileState) -> FileState:
    return FileState(*arrival[:4], file.digest, file.pages)


def _match_moves(
    changes: Changes, vacated: dict[int, FileState], digests: Mapping[Pending, bytes | None]
) -> None:
    """Among identical files, one that kept its path is matched first, then one that kept its name."""
    arrivals = {
        file: digest for file, digest in digests.items() if digest and file.replaces not in changes.touched
    }
    for kept in (lambda path: path, lambda path: path.rpartition(b"/")[2], lambda _: b""):
        numbers = defaultdict(list)
        for number, file in reversed(vacated.items()):
            numbers[file.digest, kept(file.path)].append(number)
        for arrival, digest in list(arrivals.items()):
            if candidates := numbers.get((digest, kept(arrival.path))):
                number = candidates.pop()
                changes.moved[number] = _now_at(arrival, vacated.pop(number))
                del arrivals[arrival]


def _match_other_formats(changes: Changes, gone: dict[int, FileState]) -> None:
    """A new `a.tif` where `a.jpg` has gone is its rescan."""

    def name(file: FileState | Pending) -> tuple[int, str, str]:
        return file.source, *FileName.of(printable(file.path))[:2]

    by_name = {name(file): number for number, file in gone.items()}
    for position, file in enumerate(changes.pending if gone else ()):
        if file.replaces is None and (number := by_name.pop(name(file), None)) is not None:
            changes.pending[position] = file._replace(replaces=number)
            del gone[number]
