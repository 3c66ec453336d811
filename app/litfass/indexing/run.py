"""One indexing run: plan, commit the plan at once, add the new files, and bring the derivations up to date."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from litfass.derivations import kept_up
from litfass.derivations.matrices import Matrices
from litfass.errors import LitfassError, SourceError, StoreError
from litfass.indexing.adding import add_files
from litfass.indexing.apply import apply_plan, remove_gone, report_tables
from litfass.indexing.awaiting import awaited_after_failure, still_awaited
from litfass.indexing.decisions import ending_spent_releases, record_decisions
from litfass.indexing.levels import before_pages_move, outlasting_joins
from litfass.indexing.options import IndexOptions, Location
from litfass.indexing.plan import Plan, make_plan
from litfass.indexing.report import IndexReport, Standing, compare
from litfass.indexing.stages import run_stages
from litfass.store import FileState, NewFile, Page, Snapshot, locate_store, queries
from litfass.store.decisions import update_decisions
from litfass.store.layout import Layout
from litfass.store.opening import format_of, no_store, require_store
from litfass.store.runs import FailedFile, Run, last_run, record_failures, recording_run
from litfass.store.schema import FORMAT_VERSION
from litfass.store.writer import StoreWriter


def index(source: Location | None = None, **options: Any) -> IndexReport:
    """Index a folder or a IIIF address. With no `source`, bring all known sources up to date.

    Args:
        source: The folder or address.
        options: The options of `litfass index`, which `IndexOptions` lists.

    Raises:
        LitfassError: If an option is wrong, nothing has been changed.
    """
    asked = IndexOptions(source, **options)
    return run_index(asked, asked.asked_stages)


def run_index(asked: IndexOptions, stages: Sequence[str]) -> IndexReport:
    """A run that goes on to these of the planned stages."""
    store = locate_store(asked.store)
    with ExitStack() as stack:
        if not format_of(store):
            if not asked.may_restrict:  # Such a run's failure must be recorded, which needs a store.
                asked.check()
            if asked.source is None:
                require_store(store)
            if asked.dry_run:
                store = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        elif asked.dry_run and format_of(store) < FORMAT_VERSION:
            raise StoreError(
                f"the store at {store} must be migrated first, and a dry run changes nothing: run `litfass status`"
            )
        writer = stack.enter_context(StoreWriter.open(store))
        previous = last_run(store)
        awaited = previous.awaited_table if previous else ""
        run = (
            Run(0, awaited_table=awaited)
            if asked.dry_run
            else stack.enter_context(recording_run(store, awaited))
        )
        try:
            report = _run(writer, asked, stages, run)
        except OSError as error:  # The store's own failures have been named already.
            raise SourceError(f"{error.filename or 'the run failed'}: {error.strerror or error}") from error
        if report.refused:
            run.result, run.message = "incomplete", " ".join(report.refused)
        return report


def _run(writer: StoreWriter, options: IndexOptions, stages: Sequence[str], run: Run) -> IndexReport:
    try:
        options.check()
        if options.source is None and not writer.state.matrices:
            raise no_store(writer.path)
        plan = make_plan(writer, options, run.awaited_table)
    except (LitfassError, KeyboardInterrupt):
        run.awaited_table = awaited_after_failure(writer, options) or run.awaited_table
        raise
    plan.questions += still_awaited(run, options)
    report = IndexReport(dry_run=options.dry_run)
    for number, listing in plan.walk.listings.items():
        report.ignored += listing.other_files
        for path, reason in listing.failures.items():
            report.fail(plan.walk.records.get(number) or writer.state.sources[number], path, reason)
    writer.coming = plan.coming
    before = writer.snapshot()
    (_rehearse if options.dry_run else _carry_out)(writer, plan, before, options, report)
    for source in plan.walk.sources.values():
        source.finish()
    if not options.dry_run:
        _record_outcome(writer, plan, report, run)
        report.stages_left_out = run_stages(writer, options.device, stages)
    return report


def _record_outcome(writer: StoreWriter, plan: Plan, report: IndexReport, run: Run) -> None:
    run.counts = {
        "added": report.added,
        "updated": report.updated,
        "removed": report.removed,
        "failed": len(report.failed),
    }
    if not plan.questions:  # Otherwise no new file was tried.
        sources = writer.state.sources.values()
        unwalked = {source.shown_location for source in sources if source.number not in plan.walk.sources}
        failed = [FailedFile(one.source, one.path, one.reason) for one in report.failed]
        record_failures(writer.path, failed, unwalked)


def _carry_out(
    writer: StoreWriter, plan: Plan, before: Snapshot, options: IndexOptions, report: IndexReport
) -> None:
    # In this order, a kill at any moment leaves more hidden rather than less.
    record_decisions(writer.path, plan.withholdings)
    for record in plan.matrices.added:
        if record.fingerprint in plan.matrices.models:
            writer.put_model(record, plan.matrices.models[record.fingerprint])
    decided = writer.snapshot()
    with ending_spent_releases(writer), writer.change() as change:
        origins = apply_plan(change, plan, decided, decided.log, options, report)
    record_decisions(writer.path, plan.releases)
    record_decisions(writer.path, before_pages_move(writer.snapshot(), _replaced_pages(plan)))
    writer.tidy()

    derivations = kept_up(writer.state, options.device)
    Matrices(options.device).update(writer)
    replaced = add_files(writer, plan, options, derivations, report)
    if plan.changes.gone and plan.changes.pending:
        # A file that was renamed and altered at once is only known as a copy while its original is there.
        for derivation in (one for one in derivations if one.keeps_pace):
            derivation.update(writer)
    with writer.change() as change:
        remove_gone(change, plan, options, report)
    for derivation in derivations:
        derivation.update(writer)

    after = writer.snapshot()
    update_decisions(writer.path, queries.outgrown_decisions(after))
    record_decisions(writer.path, outlasting_joins(after))
    report_tables(writer, plan, origins, report)
    standing = Standing.of(after.layout, after.access)
    compare(Standing.of(before.layout, before.access), standing, partial(queries.names, after), report)
    _count(plan, replaced, before.layout, after.layout, report)


def _replaced_pages(plan: Plan) -> list[int]:
    """The serials of the pages of those files of several that have changed."""
    firsts = [file.replaces for file in plan.changes.pending if file.replaces is not None]
    ranges = (range(first, first + plan.known[first].pages) for first in firsts)
    return [serial for pages in ranges if len(pages) > 1 for serial in pages]


def _rehearse(
    writer: StoreWriter, plan: Plan, before: Snapshot, options: IndexOptions, report: IndexReport
) -> None:
    """The same on the catalogue alone, in a transaction that is rolled back. No file is decoded."""
    with writer.change(rehearse=True) as change:
        log = before.log.plus(plan.withholdings)
        origins = apply_plan(change, plan, before, log, options, report)
        change.add_files(_undecoded(plan))
        remove_gone(change, plan, options, report)
        layout, access = change.outcome(log.plus(plan.releases))
        report_tables(writer, plan, origins, report)
        compare(Standing.of(before.layout, before.access), Standing.of(layout, access), change.names, report)
    replaced = [file.replaces for file in plan.changes.pending if file.replaces is not None]
    _count(plan, replaced, before.layout, layout, report)


def _undecoded(plan: Plan) -> list[NewFile]:
    files = []
    for file in plan.changes.pending:
        digest = plan.walk.sources[file.source].digest(file.path) or b"%d/%b" % file[:2]
        pages = plan.known[file.replaces].pages if file.replaces is not None else 1
        files.append(
            NewFile(FileState(*file[:4], digest), [Page(1, 1, (b"", b""))] * max(1, pages), file.replaces)
        )
    return files


def _count(plan: Plan, replaced: Sequence[int], before: Layout, after: Layout, report: IndexReport) -> None:
    was_current = np.zeros(after.picture_count, bool)
    was_current[before.pictures[before.leading]] = True
    is_current = after.row_of_picture >= 0
    derivatives = set(before.serials[before.current & ~before.leading].tolist())

    def pictures(files: Sequence[int]) -> int:
        return sum(plan.known[first].pages or 1 for first in files if first not in derivatives)

    report.added = int(np.count_nonzero(is_current & ~was_current))
    # A picture that has only proved to be another's derivative is still there.
    has_file = np.zeros(after.picture_count, bool)
    has_file[before.pictures[after.current[: len(before.pictures)]]] = True
    report.removed = int(np.count_nonzero(was_current & ~is_current & ~has_file))
    report.updated = pictures([*replaced, *plan.changes.moved])
    report.unchanged = pictures([*plan.changes.unchanged, *plan.changes.touched])
    report.derivatives = int(np.count_nonzero(after.current & ~after.leading))
