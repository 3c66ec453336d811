"""Withhold and release pictures. A decision needs no lock, so it takes effect while an indexer runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from litfass.catalogue.access import copy_at
from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.levels import Level
from litfass.derivations.copies import can_compare, find_copies
from litfass.errors import OptionError
from litfass.indexing.options import Location
from litfass.indexing.report import AccessReport, Standing, compare
from litfass.store import Snapshot, StoreReader, locate_store, queries
from litfass.store.decisions import add_decisions, update_decisions
from litfass.store.writer import StoreWriter


def withhold(
    *names: str,
    store: Location | None = None,
    level: str = "staff",
    reason: str = "",
    picture_only: bool = False,
) -> AccessReport:
    """Restrict objects, with their copies and whatever later takes their files' names.

    Args:
        names: Ids, shelf marks or file names.
        store: The store's folder.
        level: "staff", "reading-room" or "thumbnail".
        reason: It is kept with the decision.
        picture_only: An id means that picture, and not the rest of its object.
    """
    if (wanted := Level.parse(level)) == Level.PUBLIC:
        raise OptionError("to make something public, release it")

    def decide(snapshot: Snapshot) -> list[Decision]:
        return [
            Decision(
                replace(
                    queries.subject_of(snapshot, pictures), whole_object=not picture_only, shelf_mark=mark
                ),
                wanted,
                reason=reason,
            )
            for name in names
            for pictures, mark in _named(snapshot, name, picture_only)
        ]

    return _decide(store, decide)


def release(
    *names: str,
    store: Location | None = None,
    level: str = "public",
    reason: str = "",
    picture_only: bool = False,
) -> AccessReport:
    """Lift all that restricts these objects now, down to `level`. The arguments are those of `withhold`."""
    wanted = Level.parse(level)

    def decide(snapshot: Snapshot) -> list[Decision]:
        subjects: dict[int, Subject] = {}
        for name in names:
            named = [
                picture
                for pictures, _ in _named(snapshot, name, picture_only)
                for picture in sorted(pictures)
            ]
            if not (restricted := [picture for picture in named if snapshot.access.levels[picture] > wanted]):
                raise OptionError(f"{name} is not restricted" + (f" beyond {wanted.label}" if wanted else ""))
            for picture in restricted:
                subjects[picture] = replace(
                    queries.subject_of(snapshot, [picture]), whole_object=not picture_only
                )
        causes = queries.causes(snapshot, list(subjects))
        decisions = {
            picture: Decision(
                subject, wanted, sorted({one.restriction.name for one in causes[picture]}), reason
            )
            for picture, subject in subjects.items()
        }
        still = queries.access_with(snapshot, list(decisions.values()))
        return [
            replace(decision, lifts=[*decision.lifts, copy_at(still.levels[picture])])
            if still.levels[picture] > wanted
            else decision
            for picture, decision in decisions.items()
        ]

    return _decide(store, decide)


def _decide(store: Location | None, decide: Callable[[Snapshot], list[Decision]]) -> AccessReport:
    reader = StoreReader(locate_store(store))
    before, decisions = reader.read(lambda snapshot: (snapshot, decide(snapshot)))
    record_decisions(reader.path, decisions, reader)
    after = reader.snapshot()
    report = AccessReport()
    was = Standing.of(before.layout, before.access)
    compare(was, Standing.of(after.layout, after.access), partial(queries.names, after), report)
    report.published = []  # Those are an indexer's doing.
    return report


def _named(snapshot: Snapshot, name: str, picture_only: bool) -> list[tuple[set[int], str]]:
    """The pictures of each object that a name means, with its shelf mark; or each picture alone."""
    pictures = queries.pictures_with_id(snapshot, name)
    remaining = pictures or queries.pictures_named(snapshot, name)
    named = []
    while remaining:
        first = {min(remaining)}
        if picture_only:
            named.append((first, ""))
        else:
            whole = queries.whole_objects(snapshot, first)
            named.append((whole, queries.own_shelf_mark(snapshot, whole) if pictures else name))
        remaining -= named[-1][0]
    return named


def record_decisions(store: Path, decisions: Sequence[Decision], reader: StoreReader | None = None) -> None:
    """Store decisions, which take effect at once, and then add their pictures' verified copies."""
    if decisions:
        add_decisions(store, decisions)
    if restricting := [decision for decision in decisions if decision.level]:
        update_decisions(
            store, (reader or StoreReader(store)).read(partial(_with_copies, decisions=restricting))
        )


def _with_copies(snapshot: Snapshot, decisions: Sequence[Decision]) -> list[Decision]:
    layout = snapshot.layout
    found = []
    for decision in decisions if can_compare(snapshot) else ():
        pictures = queries.pictures_with_id(snapshot, decision.subject.id)
        if decision.subject.whole_object and not decision.loosens:
            pictures = queries.whole_objects(snapshot, pictures)
        rows = [row for row in layout.row_of_picture[sorted(pictures)].tolist() if row >= 0]
        copies = {copy for _, some in find_copies(snapshot, rows, layout.leading) for copy in some}
        if copies := copies - set(rows):
            found.append(
                replace(decision, subject=replace(decision.subject, copies=snapshot.ids(sorted(copies))))
            )
    return found


@contextmanager
def ending_spent_releases(writer: StoreWriter) -> Iterator[None]:
    """Once a table has lifted a restriction itself, no release overrules it if it comes back."""
    released = {picture: one for picture, one in writer.snapshot().access.decisions.items() if one.lifts}

    def restricting() -> dict[int, set[str]]:
        causes = queries.causes(writer.snapshot(), list(released)) if released else {}
        return {picture: {one.restriction.name for one in some} for picture, some in causes.items()}

    before = restricting()
    yield
    after = restricting()
    changed = []
    for picture, decision in released.items():
        if ended := (before[picture] - after[picture]).intersection(decision.lifts):
            changed.append(replace(decision, spent=sorted(ended.union(decision.spent))))
    update_decisions(writer.path, changed)


def withholdings_by_id(snapshot: Snapshot, ids: Sequence[str]) -> list[Decision]:
    """For `--withhold id=ID`. What is withheld already needs no further decision."""
    decisions = []
    for picture in (_picture(snapshot, item_id) for item_id in ids):
        earlier = snapshot.access.decisions.get(picture)
        subject = queries.subject_of(snapshot, [picture])
        if not (earlier and earlier.level == Level.STAFF and earlier.subject.id == subject.id):
            decisions.append(Decision(subject, Level.STAFF))
    return decisions


def releases_by_id(snapshot: Snapshot, ids: Sequence[str]) -> list[Decision]:
    """For `--release id=ID`, which undoes a decision and leaves what the records say."""
    decisions = []
    for item_id in ids:
        picture = _picture(snapshot, item_id)
        if not (picture in snapshot.access.decisions and snapshot.access.decisions[picture].level):
            raise OptionError(f"no decision withholds {item_id}. To overrule a record, use `litfass release`")
        decisions.append(Decision(queries.subject_of(snapshot, [picture]), Level.PUBLIC))
    return decisions


def _picture(snapshot: Snapshot, item_id: str) -> int:
    if pictures := queries.pictures_with_id(snapshot, item_id):
        return min(pictures)
    raise OptionError.unknown("item", item_id, queries.names_near(snapshot, item_id), listing=False)
