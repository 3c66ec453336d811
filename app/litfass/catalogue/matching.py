"""Find the pictures that a record means. Nothing is guessed: a picture that it only could mean is marked so."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from litfass.catalogue.names import (
    MASTER_EXTENSIONS,
    FileName,
    Fit,
    lookups,
    meanings,
    other_sides,
    without_zeros,
    words,
)
from litfass.catalogue.records import Kind, Link, Record, State

_LONGEST_PAGE_NUMBER = 3
_NAMED_RIVALS = 3
_MOST_NAMESAKES = 200  # A name that more files bear, such as 001, says nothing about any of them.


class Candidate(NamedTuple):
    """A file that a key finds. One that is still to be indexed has a negative `picture`."""

    picture: int
    fit: Fit
    source: int
    path: str
    page: int


class NameIndex(Protocol):
    group: str

    def find(self, key: str) -> Sequence[Candidate]: ...

    def find_namesakes(self, key: str, limit: int) -> Sequence[Candidate]:
        """Like `find`, but also the files that the key finds only as `Fit.NAMESAKE`."""

    def find_harvested(self, key: str) -> Sequence[int]:
        """The pictures to which a harvest gives a shelf mark with this key."""


class Matching(NamedTuple):
    links: list[Link]
    keys: list[str]  # Those that were looked up: a file with one of them may change the result.
    problem: str


def match_record(
    record: Record,
    restricts: bool,
    previous: Sequence[Link],
    index: NameIndex,
    *,
    restricted_before: bool = True,
) -> Matching:
    """Link a record to pictures. Only a record that `restricts` is linked to those it merely could mean.

    `previous` are its links so far, by which it follows a picture that has been renamed or is gone.
    """
    fits: dict[int, Fit] = {}
    keys: list[str] = []
    problems = []
    held = {link.picture for link in previous if link.fit >= Fit.FOLLOWED}
    is_named = record.state != State.REPLACED and record.origin.kind != Kind.MERGED
    names = record.statement.names if is_named else []
    for name in names:
        key, page, found = _look_up(name, index, keys)
        chosen, rivals = _choose(name, key, found, held, index.group)
        if rivals:
            paths = sorted({rival.path for rival in rivals})
            problems.append(f"{name} could be {' or '.join(paths[:_NAMED_RIVALS])}")
        elif not chosen:
            problems.append(f"there is no picture named {name}")
        for candidate in found if restricts else ():
            fits.setdefault(candidate.picture, Fit.POSSIBLE)
        for candidate in rivals:
            fits[candidate.picture] = max(Fit.AMBIGUOUS, fits.get(candidate.picture, Fit.GONE))
        for candidate in chosen:
            fit = Fit.PAGE if page else candidate.fit
            fits[candidate.picture] = max(fit, fits.get(candidate.picture, fit))

    found_all = bool(names) and not problems
    if restricts and not found_all and record.state != State.REPLACED:
        for key in _namesake_keys(record):
            namesakes = index.find_namesakes(key, _MOST_NAMESAKES + 1)
            if len(namesakes) <= _MOST_NAMESAKES:
                keys.append(key)
                fits = {candidate.picture: Fit.NAMESAKE for candidate in namesakes} | fits
    if restricts and names and record.origin.kind == Kind.TABLE:
        for key in {shelf_mark_key(record), *(FileName.of(name).place for name in names)} - {""}:
            keys.append(key)
            fits = dict.fromkeys(index.find_harvested(key), Fit.POSSIBLE) | fits
    for link in previous:
        _carry_over(link, fits, record, found_all)
        if not restricted_before and link.fit > Fit.FORMER and fits.get(link.picture) == Fit.FORMER:
            # After renumbering, the row is another picture's. The one it left is exempt if it has its own.
            fits[link.picture] = Fit.POSSIBLE
    return Matching(_as_links(fits, record, restricts), keys, "; ".join(problems))


def _look_up(name: str, index: NameIndex, keys: list[str]) -> tuple[str, int, list[Candidate]]:
    """Try the name's keys until one names a picture. Returns that key, the page, and all that turned up."""
    found: list[Candidate] = []
    for key, page in lookups(name):
        keys.append(key)
        candidates = index.find(key)
        on_page = [candidate for candidate in candidates if page and candidate.page == page]
        found += on_page or candidates
        if any(candidate.fit >= Fit.ABOVE for candidate in candidates):
            return key, page if on_page else 0, found
    return "", 0, found


def shelf_mark_key(record: Record) -> str:
    identifier = record.statement.fields.get("identifier")
    return FileName.of(identifier).place if identifier else ""


def _namesake_keys(record: Record) -> list[str]:
    """What a restriction falls back on: the name in another folder or without its zeros, its sheet, the shelf mark."""
    names = [FileName.of(name) for name in record.statement.names]
    if record.origin.kind == Kind.MERGED:
        return [f"/{name.place}" for name in names]
    keys = [key for name in names for key in (words(name.plain_stem), *other_sides(name))]
    if mark := shelf_mark_key(record):
        keys.append(mark)
    return list(dict.fromkeys([*keys, *map(without_zeros, keys)]))


def _carry_over(link: Link, fits: dict[int, Fit], record: Record, found_all: bool) -> None:
    """Keep an earlier link that the names no longer give, so that no rename frees a picture."""
    now = fits.get(link.picture, Fit.GONE)
    described = link.fit >= Fit.FOLLOWED
    if now >= Fit.FOLLOWED or (record.state == State.REPLACED and link.fit < Fit.FORMER):
        return
    if described and not found_all and now != Fit.AMBIGUOUS:
        fits[link.picture] = Fit.FOLLOWED
    elif link.fit == Fit.FORMER or (not now and (described or link.fit == Fit.ABOVE)):
        # A harvest's names shift when a canvas is inserted, and each canvas has a record of its own.
        fits[link.picture] = Fit.POSSIBLE if record.origin.kind == Kind.HARVEST else Fit.FORMER
    elif now <= Fit.NAMESAKE and not (found_all and link.fit == Fit.NAMESAKE):
        fits[link.picture] = min(link.fit, Fit.POSSIBLE) if found_all else link.fit


def _as_links(fits: dict[int, Fit], record: Record, restricts: bool) -> list[Link]:
    described = sum(fit >= Fit.FOLLOWED and picture >= 0 for picture, fit in fits.items())
    shared = described > 1 and record.origin.kind == Kind.TABLE
    return [
        Link(picture, fit, shared and fit >= Fit.FOLLOWED)
        for picture, fit in fits.items()
        if picture >= 0 and (restricts or fit >= Fit.FOLLOWED)
    ]


def _choose(
    name: str, key: str, found: Sequence[Candidate], held: set[int], group: str
) -> tuple[list[Candidate], list[Candidate]]:
    """The candidates that the name means; or, if that is ambiguous, none and the rivals."""
    candidates = [candidate for candidate in found if candidate.fit >= Fit.ABOVE]
    if len(candidates) > 1 and FileName.of(name).extension:
        candidates = [candidate for candidate in candidates if candidate.fit == Fit.FILE] or candidates
    if len(candidates) <= 1:
        return candidates, []
    fits = {candidate.fit for candidate in candidates}
    places = {candidate.path: _place(candidate.path, key, fits, group) for candidate in candidates}
    for settles, is_preferred in _preferences(name, key, candidates, places, held):
        if settles and _is_one_object(candidates, places):
            break
        candidates = list(filter(is_preferred, candidates)) or candidates
    return (candidates, []) if _is_one_object(candidates, places) else ([], candidates)


def _place(path: str, key: str, fits: set[Fit], group: str) -> str:
    """`P-7/P-7_001.jpg` is found both by its folder and by its name, and the folder is the object."""
    places = [
        meaning.place for meaning in meanings(path, group) if meaning.key == key and meaning.fit in fits
    ]
    return min(places, key=len, default="")


def _preferences(
    name: str, key: str, candidates: Sequence[Candidate], places: dict[str, str], held: set[int]
) -> Iterator[tuple[bool, Callable[[Candidate], bool]]]:
    """Ways to narrow the candidates, in order. One that `settles` is only used while they are ambiguous."""
    wanted = FileName.of(name)

    def is_spelled_so(candidate: Candidate) -> bool:
        return wanted._replace(extension="").spells(FileName.of(candidate.path))

    file_places = {places[candidate.path] for candidate in candidates if candidate.fit == Fit.FILE}
    held_places = {places[candidate.path] for candidate in candidates if candidate.picture in held}
    may_be_a_page = key.isdigit() and len(key) <= _LONGEST_PAGE_NUMBER
    if len(file_places) == 1 and not (wanted.extension or wanted.folder or may_be_a_page):
        yield True, lambda candidate: places[candidate.path] in file_places
    yield False, lambda candidate: places[candidate.path] == key.lstrip("/")
    yield not (wanted.extension or wanted.folder), is_spelled_so
    yield not wanted.extension, lambda candidate: FileName.of(candidate.path).extension == wanted.extension
    yield not wanted.extension, lambda candidate: candidate.path == name.replace("\\", "/")
    yield True, lambda candidate: places[candidate.path] in held_places
    yield True, lambda candidate: candidate.picture in held


def _is_one_object(candidates: Sequence[Candidate], places: dict[str, str]) -> bool:
    """Whether they can all be meant at once: they lie in one place, and no two compete for one name."""
    if len({candidate.picture for candidate in candidates}) == 1:
        return True
    in_one_place = len({places[candidate.path] for candidate in candidates}) == 1
    if not in_one_place and any(candidate.fit != Fit.PART for candidate in candidates):
        return False
    by_name = defaultdict(list)
    for candidate in candidates:
        file = FileName.of(candidate.path)
        by_name[file.place if in_one_place else file.plain_stem, candidate.page].append(candidate)
    return all(_are_versions(namesakes, in_one_place) for namesakes in by_name.values())


def _are_versions(namesakes: Sequence[Candidate], in_one_place: bool) -> bool:
    """Namesakes that look different may still be versions of one sheet, such as a master and its crop."""
    files = {candidate.picture: candidate for candidate in namesakes}.values()
    if len(files) == 1:
        return True
    names = [FileName.of(file.path) for file in files]
    roles = {(name.folder, name.extension in MASTER_EXTENSIONS) for name in names}
    return in_one_place and len(roles) == len(files)
