"""Withhold and release pictures. A decision needs no lock, so it takes effect while an indexer runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from litfass.catalogue.access import COPY
from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.levels import Level
from litfass.derivations.copies import can_compare, find_copies
from litfass.errors import OptionError
from litfass.indexing.options import Location
from litfass.indexing.report import AccessReport, Standing, compare
from litfass.store import Snapshot, StoreReader, locate_store, queries
from litfass.store.decisions import add_decisions, update_subjects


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
        subjects = [subject for name in names for subject in _subjects(snapshot, name, picture_only).values()]
        return [Decision(subject, wanted, reason=reason) for subject in subjects]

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
            named = _subjects(snapshot, name, picture_only)
            restricted = {
                picture: one for picture, one in named.items() if snapshot.access.levels[picture] > wanted
            }
            if not restricted:
                raise OptionError(f"{name} is not restricted" + (f" beyond {wanted.label}" if wanted else ""))
            subjects |= restricted
        causes = queries.causes(snapshot, list(subjects))
        decisions = {
            picture: Decision(
                subject, wanted, sorted({one.restriction.cause for one in causes[picture]}), reason
            )
            for picture, subject in subjects.items()
        }
        still = queries.access_with(snapshot, list(decisions.values()))
        return [
            replace(decision, lifts=[*decision.lifts, COPY]) if still.levels[picture] > wanted else decision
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


def _subjects(snapshot: Snapshot, name: str, picture_only: bool) -> dict[int, Subject]:
    pictures = queries.pictures_with_id(snapshot, name)
    shelf_mark = "" if pictures or picture_only else name
    pictures = pictures or queries.pictures_named(snapshot, name)
    chosen = sorted(pictures if picture_only else queries.whole_objects(snapshot, pictures))
    return {
        picture: replace(subject, whole_object=not picture_only, shelf_mark=shelf_mark)
        for picture, subject in zip(chosen, queries.subjects_of(snapshot, chosen), strict=True)
    }


def record_decisions(store: Path, decisions: Sequence[Decision], reader: StoreReader | None = None) -> None:
    """Store decisions, which take effect at once, and then add their pictures' verified copies."""
    if decisions:
        add_decisions(store, decisions)
    if restricting := [decision for decision in decisions if decision.level]:
        update_subjects(
            store, (reader or StoreReader(store)).read(partial(_with_copies, decisions=restricting))
        )


def _with_copies(snapshot: Snapshot, decisions: Sequence[Decision]) -> list[Decision]:
    by_row = {row: one for one in decisions if (row := snapshot.row_of(one.subject.id)) is not None}
    found = find_copies(snapshot, list(by_row), snapshot.layout.leading) if can_compare(snapshot) else ()
    return [
        replace(by_row[row], subject=replace(by_row[row].subject, copies=snapshot.ids(copies)))
        for row, copies in found
        if copies
    ]


def withholdings_by_id(snapshot: Snapshot, ids: Sequence[str]) -> list[Decision]:
    """For `--withhold id=ID`. What is withheld already needs no further decision."""
    decisions = []
    for picture in (_picture(snapshot, item_id) for item_id in ids):
        earlier = snapshot.access.decisions.get(picture)
        (subject,) = queries.subjects_of(snapshot, [picture])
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
        decisions += [Decision(subject, Level.PUBLIC) for subject in queries.subjects_of(snapshot, [picture])]
    return decisions


def _picture(snapshot: Snapshot, item_id: str) -> int:
    if pictures := queries.pictures_with_id(snapshot, item_id):
        return min(pictures)
    raise OptionError.unknown("item", item_id, queries.names_near(snapshot, item_id), listing=False)
