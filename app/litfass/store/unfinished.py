"""What indexing has yet to do, so that nobody takes a part of the collection for all of it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from litfass.stages import CROP, DUPLICATES, LETTERING_PROGRESS, MAP, OCR, PICTURES, SIGLIP
from litfass.store import Snapshot, queries
from litfass.store.activity import Activity, current_activity


@dataclass(frozen=True)
class Unfinished:
    """`done` and `total` count files or pictures. `seconds_left` is null until an indexer has this stage in hand, and a pace."""

    stage: str
    done: int
    total: int
    problem: str = ""  # Why it couldn't start.
    is_in_hand: bool = False
    seconds_left: int | None = None

    @property
    def share(self) -> float:
        """In whole percent, and never all."""
        return min(99, 100 * self.done // max(1, self.total)) / 100


def unfinished_stages(snapshot: Snapshot) -> list[Unfinished]:
    """In the order in which they run."""
    return snapshot.memo.get(Unfinished, lambda: list(_unfinished(snapshot)))


def under_way(snapshot: Snapshot) -> list[Unfinished]:
    """What visitors are told of: those stages, without any that couldn't start."""
    return [one for one in unfinished_stages(snapshot) if not one.problem]


def _unfinished(snapshot: Snapshot) -> Iterator[Unfinished]:
    state = snapshot.state
    configuration = state.configuration
    stages = configuration.stages
    if backlogs := state.backlogs.values():
        found = sum(backlog.found for backlog in backlogs)
        yield Unfinished(PICTURES, found - sum(backlog.left for backlog in backlogs), found)

    siglip = state.newest(SIGLIP)
    is_on = {
        DUPLICATES: configuration.duplicates and configuration.identify,
        SIGLIP: siglip and SIGLIP not in (*snapshot.matrices, *stages.skipped),
        OCR: configuration.ocr,
    }
    uncropped = len(queries.crops_due(snapshot)) if CROP in stages.planned else 0
    progress = {
        CROP: max(0, state.progress.get(CROP, 0) - uncropped),
        DUPLICATES: state.progress.get(DUPLICATES, 0),
        MAP: 0,
        SIGLIP: siglip.rows if siglip else 0,
        OCR: state.progress.get(LETTERING_PROGRESS, 0),
    }
    for stage, done in progress.items():
        if (stage in stages.planned or is_on.get(stage)) and done < snapshot.rows:
            yield Unfinished(stage, done, snapshot.rows, stages.problems.get(stage, ""))


def with_time_left(snapshot: Snapshot) -> list[Unfinished]:
    """The same for the keeper, with an estimate for the stage that is being worked on."""
    activity = current_activity(snapshot.path)
    timed = []
    for one in unfinished_stages(snapshot):
        if activity and activity.stage == one.stage:
            timed.append(replace(one, is_in_hand=True, seconds_left=_seconds_left(one, activity)))
        else:
            timed.append(one)
    return timed


def _seconds_left(stage: Unfinished, activity: Activity) -> int | None:
    if stage.done <= activity.done_before:
        return None
    rate = (stage.done - activity.done_before) / max(1e-3, time.time() - activity.started)
    return round((stage.total - stage.done) / rate)
