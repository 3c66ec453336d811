"""Withhold and release pictures. A decision needs no lock, so it takes effect while an indexer runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from litfass.catalogue.decisions import Decision, new_key
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.derivations.copies import can_compare, find_copies
from litfass.errors import OptionError
from litfass.indexing.levels import releasing, restricting, whole_objects
from litfass.indexing.options import Location
from litfass.indexing.report import AccessReport, Standing, compare
from litfass.stages import DUPLICATES
from litfass.store import Snapshot, StoreReader, locate_store, queries
from litfass.store.decisions import add_decisions, update_decisions
from litfass.store.writer import StoreWriter

_PORTION = 500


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
        decisions = []
        for name in names:
            pictures = named_pictures(snapshot, name, picture_only=picture_only)
            earlier = snapshot.access.decisions
            if any(picture in earlier and earlier[picture].level > wanted for picture in pictures):
                raise OptionError(
                    f"a decision restricts {name} further. To loosen that, use `litfass release --level`"
                )
            mark = "" if queries.pictures_with_id(snapshot, name) else name
            decisions += restricting(snapshot, pictures, wanted, picture_only=picture_only, shelf_mark=mark)
        return decisions

    return _decide(store, decide, reason)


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
        pictures: set[int] = set()
        for name in names:
            named = named_pictures(snapshot, name, picture_only=picture_only)
            if not (restricted := [picture for picture in named if snapshot.access.levels[picture] > wanted]):
                raise OptionError(f"{name} is not restricted" + (f" beyond {wanted.label}" if wanted else ""))
            pictures.update(restricted)
        return releasing(snapshot, sorted(pictures), wanted, picture_only=picture_only)

    return _decide(store, decide, reason)


def _decide(
    store: Location | None, decide: Callable[[Snapshot], list[Decision]], reason: str
) -> AccessReport:
    reader = StoreReader(locate_store(store))
    before, decisions = reader.read(lambda snapshot: (snapshot, decide(snapshot)))
    record_decisions(reader.path, as_one_batch(decisions, reason=reason), reader)
    after = reader.snapshot()
    report = AccessReport()
    was = Standing.of(before.layout, before.access)
    compare(was, Standing.of(after.layout, after.access), partial(queries.names, after), report)
    report.published = []  # Those are an indexer's doing.
    return report


def named_pictures(snapshot: Snapshot, name: str, *, picture_only: bool = False) -> set[int]:
    """The pictures that an id, a shelf mark or a file name means, with the rest of their objects."""
    pictures = queries.pictures_with_id(snapshot, name) or queries.pictures_named(snapshot, name)
    return pictures if picture_only else whole_objects(snapshot, pictures)


def as_one_batch(decisions: Sequence[Decision], *, reason: str, who: str | None = None) -> list[Decision]:
    """Sign decisions so that they stand in the log, and are undone, as one."""
    batch = new_key()
    reason = printable(reason.encode(errors="surrogateescape"))
    return [replace(one, reason=reason, who=who or one.who, batch=batch) for one in decisions]


def record_decisions(store: Path, decisions: Sequence[Decision], reader: StoreReader | None = None) -> None:
    """Store decisions, which take effect at once, and then add their pictures' verified copies."""
    if decisions:
        add_decisions(store, decisions)
    for decision in decisions:
        if decision.level:
            reader = reader or StoreReader(store)
            add_copies(reader, decision)


def add_copies(reader: StoreReader, decision: Decision) -> None:
    """Look up the copies of a decision's pictures, which an indexer would only do in its next run."""
    for ids in reader.read(partial(_to_compare, decision=decision)):
        if found := reader.read(partial(_copies_of, ids=ids)):
            subject = replace(decision.subject, copies=decision.subject.copies | found)
            decision = replace(decision, subject=subject)
            update_decisions(reader.path, [decision])


def _to_compare(snapshot: Snapshot, decision: Decision) -> list[list[str]]:
    """The ids of a decision's current pictures, in portions that take some seconds each."""
    are_known = snapshot.state.progress.get(DUPLICATES) == snapshot.rows
    if not can_compare(snapshot) or (are_known and decision.subject.others):
        return []
    pictures = set(queries.pictures_with_ids(snapshot, decision.subject.ids).values())
    if decision.subject.whole_object and not decision.loosens:
        pictures = whole_objects(snapshot, pictures)
    rows = snapshot.layout.row_of_picture[sorted(pictures)]
    ids = snapshot.ids(rows[rows >= 0])
    return [ids[start : start + _PORTION] for start in range(0, len(ids), _PORTION)]


def _copies_of(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, list[str]]:
    rows = [row for row in map(snapshot.row_of, ids) if row is not None]
    found = find_copies(snapshot, rows, snapshot.layout.leading)
    return {snapshot.ids([row])[0]: snapshot.ids(copies) for row, copies in found if copies}


@contextmanager
def ending_spent_releases(writer: StoreWriter) -> Iterator[None]:
    """Once a table has lifted a restriction itself, no release overrules it if it comes back."""
    snapshot = writer.snapshot()
    # Also those that are undone or overruled: they may come into force again.
    releases = [(one, queries.freed_by(snapshot, one)) for one in snapshot.whole_log.decisions if one.lifts]
    pictures = sorted({picture for _, freed in releases for picture in freed})

    def restricting() -> dict[int, set[str]]:
        causes = queries.causes(writer.snapshot(), pictures) if pictures else {}
        return {picture: {one.restriction.name for one in some} for picture, some in causes.items()}

    before = restricting()
    yield
    after = restricting()
    changed = []
    for decision, freed in releases:
        ended = {
            picture: (before[picture] - after[picture]).intersection(decision.lifts) for picture in freed
        }
        if spent := [picture for picture in freed if ended[picture]]:
            names = queries.names(writer.snapshot(), spent)
            changed.append(_with_spent(decision, {names[picture][0]: ended[picture] for picture in spent}))
    update_decisions(writer.path, changed)


def _with_spent(decision: Decision, by_id: dict[str, set[str]]) -> Decision:
    if not decision.subject.others:
        return replace(decision, spent=sorted(set(decision.spent).union(*by_id.values())))
    earlier = decision.spent_for
    now = {item_id: sorted(names.union(earlier.get(item_id, ()))) for item_id, names in by_id.items()}
    return replace(decision, spent_for=earlier | now)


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
