"""The staff's start page: how the runs went, and what needs attention."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from flask import Blueprint

from litfass.arrays import Mask
from litfass.catalogue.levels import Level
from litfass.staff.gaps import Gap, lacking
from litfass.store import queries
from litfass.store.runs import FailedFile, Run, failed_files, recent_runs
from litfass.store.unfinished import Unfinished, with_time_left
from litfass.web.context import view
from litfass.web.page_models.stages import stage_labels
from litfass.web.presenting import render
from litfass.web.staff.common import PAGE_SIZE, Paging, local_time, short_location

blueprint = Blueprint("health", __name__)

_SHOWN_RUNS = 10


@dataclass
class HealthPage:
    stages: list[tuple[Unfinished, str]]  # Each with its label.
    levels: dict[str, int]  # Objects that have a picture of each level.
    gaps: dict[str, int]
    failed_files: int
    unmatched_rows: int
    runs: list[tuple[Run, str]]  # Each with its time.


@blueprint.get("/")
def overview() -> bytes:
    snapshot = view().snapshot

    def count(mask: Mask) -> int:
        return int(np.count_nonzero(view().objects.firsts(mask & view().visible)))

    page = HealthPage(
        stages=[(one, stage_labels()[one.stage]) for one in with_time_left(snapshot)],
        levels={level.label: count(snapshot.levels == level) for level in Level},
        gaps={gap: count(lacking(snapshot, gap)) for gap in get_args(Gap)},
        failed_files=len(failed_files(snapshot.path)),
        unmatched_rows=queries.unmatched_rows(snapshot, 0, 0)[1],
        runs=[(run, local_time(run.started)) for run in recent_runs(snapshot.path)[:_SHOWN_RUNS]],
    )
    return render("staff/health.html", page)


@dataclass
class FailedFilesPage:
    files: list[FailedFile]
    paging: Paging


@blueprint.get("/failed-files")
def files() -> bytes:
    failed = failed_files(view().snapshot.path)
    paging = Paging.of(len(failed))
    return render("staff/failed_files.html", FailedFilesPage(failed[paging.shown], paging))


@dataclass
class UnmatchedRowsPage:
    rows: list[queries.UnmatchedRow]
    paging: Paging


@blueprint.get("/unmatched-rows")
def rows() -> bytes:
    paging = Paging.of(queries.unmatched_rows(view().snapshot, 0, 0)[1])
    found, _ = queries.unmatched_rows(view().snapshot, paging.offset, PAGE_SIZE)
    page = UnmatchedRowsPage([row._replace(table=short_location(row.table)) for row in found], paging)
    return render("staff/unmatched_rows.html", page)
