"""Carry a plan out on the catalogue, under the guards against mass removal and mass release."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litfass.arrays import Rows
from litfass.catalogue.edits import Log
from litfass.catalogue.levels import Level
from litfass.catalogue.names import printable
from litfass.indexing.options import IndexOptions
from litfass.indexing.plan import Plan
from litfass.indexing.report import IndexReport, RowProblem, Standing
from litfass.indexing.walk import nothing_selected
from litfass.store import Snapshot, queries
from litfass.store.change import UNJOINED, Change
from litfass.store.runs import failed_files
from litfass.store.state import Backlog
from litfass.store.writer import StoreWriter

# More than this share (and more than a handful), or than this many, needs the keeper's consent.
_MASS_SHARE, _HANDFUL, _MASS_COUNT = 0.25, 5, 1000


def _is_mass(count: int, among: int) -> bool:
    return count > min(_MASS_COUNT, max(_HANDFUL, _MASS_SHARE * among))


def apply_plan(
    change: Change,
    plan: Plan,
    before: Snapshot,
    log: Log,
    options: IndexOptions,
    report: IndexReport,
) -> list[int]:
    """All but the new files and the removals. Returns the numbers of the imports' origins."""
    change.configure(plan.configuration)
    for record in plan.walk.records.values():
        if record != before.state.sources.get(record.number):
            change.put_source(record)
    for matrix in plan.matrices.added:
        change.add_matrix(matrix)
    for matrix in plan.matrices.dropped:
        change.drop_matrix(matrix)
    if not _only_retries(plan, before):
        change.put_backlogs(_backlogs(plan))
    _move_files(change, plan, report)
    if UNJOINED in before.state.progress:
        change.join_migrated()
    origins = [
        change.import_records(one.origin, one.entries, is_whole=one.is_whole, is_news=one.is_news)
        for one in plan.imports
    ]
    for one in plan.imports:
        one.entries = []  # A large table takes hundreds of megabytes.
    if plan.forgotten_origins:
        _forget_tables(change, plan, before, log, options)

    if change.has_written or queries.has_holds(before):
        _guard_releases(change, plan, before, log, options)
    report.refused += plan.questions
    if plan.questions:
        plan.changes.pending.clear()
    return origins


def _backlogs(plan: Plan) -> dict[int, Backlog]:
    """A source that is out of reach keeps the backlog that it had."""
    counts = Counter(file.source for file in plan.changes.pending)
    walked = [
        number for number, listing in plan.walk.listings.items() if counts[number] or not listing.hides(b"")
    ]
    return {number: Backlog(counts[number], counts[number]) for number in walked}


def _only_retries(plan: Plan, before: Snapshot) -> bool:
    """Such a run writes nothing, unless a file can be read now. Adding it then notes the backlog."""
    failed = {one.path for one in failed_files(before.path)}
    return bool(failed) and all(printable(file.path) in failed for file in plan.changes.pending)


def _move_files(change: Change, plan: Plan, report: IndexReport) -> None:
    changes, walk = plan.changes, plan.walk
    for first in changes.displaced:
        change.items.retire(first)
    change.relocate(changes.touched, moved=False)
    change.relocate(changes.moved, moved=True)
    staying = Counter(file.source for number, file in plan.known.items() if number not in changes.moved)
    for number, listing in walk.listings.items():
        # A source goes by itself once everything in it has moved to another.
        if number in walk.forgotten or not (listing.files or staying[number]):
            change.forget_source(number)
        elif number in walk.deselected:
            report.refused.append(
                f"{nothing_selected(walk.records[number])}, so its {staying[number]} items were kept. "
                "To take a pattern back, give it to the opposite option."
            )
        elif listing.hides(b""):
            report.refused.append(
                f"{walk.records[number].location} is missing, without pictures or partly unreadable, so its "
                f"{staying[number]} items were kept. If it is gone for good, use --forget-source."
            )


class _MassRelease(NamedTuple):
    pictures: Rows
    summary: str


def _mass_release(change: Change, before: Snapshot, log: Log, options: IndexOptions) -> _MassRelease | None:
    """What the change would release once all holds are off, if that needs a consent which the run lacks."""
    if not before.access.levels.any():
        return None
    change.hold({})
    after = Standing.of(*change.outcome(log))
    old = before.access.levels
    released = np.flatnonzero(after.levels < old)
    count = int(after.current[released].sum())
    restricted = int(np.count_nonzero(old[after.current]))
    if options.allow_mass_release or not _is_mass(count, restricted):
        return None
    return _MassRelease(released, f"{count:,} of the {restricted:,} restricted pictures would be released")


def _forget_tables(change: Change, plan: Plan, before: Snapshot, log: Log, options: IndexOptions) -> None:
    """If that is refused, the tables stay whole, and so do the reasons for their restrictions."""
    with change.undoable() as undo:
        for number in plan.forgotten_origins:
            change.forget_origin(number)
        if refused := _mass_release(change, before, log, options):
            undo()
            plan.questions.append(
                f"{refused.summary}, so no table was forgotten and no new file was added. Add --dry-run and "
                "--allow-mass-release to list them. If that is intended, run again with --allow-mass-release."
            )


def _guard_releases(change: Change, plan: Plan, before: Snapshot, log: Log, options: IndexOptions) -> None:
    """An emptied column looks just like a mass release. New restrictions apply all the same."""
    if refused := _mass_release(change, before, log, options):
        change.hold({picture: Level(before.access.levels[picture]) for picture in refused.pictures.tolist()})
        plan.questions.append(
            f"{refused.summary}. They were kept as they are, and no "
            "new file was added. `litfass index --dry-run --allow-mass-release` lists them. If that is "
            "intended, run again with --allow-mass-release."
        )


def remove_gone(change: Change, plan: Plan, options: IndexOptions, report: IndexReport) -> None:
    sizes = Counter(file.source for file in plan.known.values()) if plan.changes.gone else Counter()
    for source, gone in plan.changes.gone.items():
        if _is_mass(len(gone), sizes[source]) and not options.allow_mass_removal:
            report.refused.append(
                f"{len(gone)} of the {sizes[source]} pictures in {plan.walk.records[source].location} are gone, and "
                "their items were kept. If that is intended, run again with --allow-mass-removal."
            )
        else:
            for first in gone:
                change.items.retire(first)
    change.give_up_coming()
    if not plan.questions:  # What is left has failed, and is reported as that.
        change.put_backlogs(dict.fromkeys(_backlogs(plan), Backlog(0, 0)))


def report_tables(writer: StoreWriter, plan: Plan, origins: Sequence[int], report: IndexReport) -> None:
    for one, number in zip(plan.imports, origins, strict=True):
        if one.report:
            described, problems = writer.how_matched(number)
            by_line = dict(problems) | dict(one.problems)
            report.described += described
            report.tables.append(one.report)
            report.rows_skipped += [
                RowProblem(one.report.table, *problem) for problem in sorted(by_line.items())
            ]
