"""The log as people read it: one change for each batch of entries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from litfass.catalogue.decisions import Decision
from litfass.catalogue.edits import Edit, Log
from litfass.catalogue.fields import displayed
from litfass.catalogue.levels import Level


@dataclass(frozen=True)
class LoggedChange:
    batch: str
    who: str
    when: str
    reason: str
    ids: list[str]  # Of the pictures that it names.
    is_undone: bool
    level: Level = Level.PUBLIC
    shelf_mark: str = ""
    edits: Sequence[Edit] = ()
    target: "LoggedChange | None" = None  # What an undo, or a chain of them, goes back to.
    restores: bool = False  # It is an undo that brings its target back.

    @property
    def summary(self) -> str:
        if self.target:
            return f"{'redo' if self.restores else 'undo'}: {self.target.summary}"
        edits = [
            f"{edit.column}={displayed(edit.value)}" if edit.column else edit.action for edit in self.edits
        ]
        return ", ".join(edits) or self.level.label


def changes_of(log: Log) -> list[LoggedChange]:
    """The newest comes first."""
    undone = log.undone()
    batches: dict[str, list[Decision]] = defaultdict(list)
    for decision in log.decisions:
        batches[decision.batch].append(decision)
    changes = {batch: _of_decisions(decisions, batch in undone) for batch, decisions in batches.items()}
    edits: dict[str, list[Edit]] = defaultdict(list)
    for edit in log.edits:
        edits[edit.batch].append(edit)
    for batch, some in edits.items():
        changes[batch] = _of_edits(some, batch in undone, changes.get(some[0].undoes))
    return sorted(changes.values(), key=lambda change: change.when, reverse=True)


def _of_decisions(decisions: list[Decision], is_undone: bool) -> LoggedChange:
    first = decisions[0]
    ids = list(dict.fromkeys(item_id for decision in decisions for item_id in decision.subject.ids))
    signature = first.batch, first.who, first.when, first.reason
    return LoggedChange(*signature, ids, is_undone, first.level, first.subject.shelf_mark)


def _of_edits(edits: list[Edit], is_undone: bool, undone: LoggedChange | None) -> LoggedChange:
    first = edits[0]
    signature = first.batch, first.who, first.when, first.reason
    if undone is None:
        ids = list(dict.fromkeys(name.id for edit in edits for name in (*edit.pictures, *edit.apart)))
        return LoggedChange(*signature, ids, is_undone, edits=edits)
    restores = undone.target is not None and not undone.restores
    return LoggedChange(*signature, undone.ids, is_undone, target=undone.target or undone, restores=restores)
