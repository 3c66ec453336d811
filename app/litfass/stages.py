"""The stages that a full run adds to a plain one, and what a store remembers about them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

PICTURES = "pictures"  # The plain run itself.
CROP = "crop"
DUPLICATES = "duplicates"
MAP = "map"
SIGLIP = "siglip2"
OCR = "ocr"
LETTERING_PROGRESS = "lettering"  # The OCR's name in the progress table.
STAGES = (CROP, DUPLICATES, MAP, SIGLIP, OCR)  # In the order in which they run.


@dataclass(frozen=True)
class Stages:
    planned: tuple[
        str, ...
    ] = ()  # A full run has yet to finish these. Until then, plain runs leave them alone.
    skipped: tuple[str, ...] = ()  # The keeper has switched these off.
    problems: dict[str, str] = field(default_factory=dict)  # Why a planned stage couldn't start.

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(tuple(stored["planned"]), tuple(stored["skipped"]), stored["problems"])

    def is_deferred(self, stage: str) -> bool:
        return stage in self.planned or stage in self.skipped

    def planning(self, stages: Iterable[str]) -> Self:
        wanted = {*self.planned, *stages}.difference(self.skipped)
        return replace(self, planned=tuple(stage for stage in STAGES if stage in wanted))

    def switched(self, stage: str, *, on: bool) -> Self:
        """Either way, the stage waits for no full run any longer."""
        skipped = {*self.skipped, stage} - ({stage} if on else set())
        return replace(
            self,
            planned=tuple(other for other in self.planned if other != stage),
            skipped=tuple(sorted(skipped)),
            problems={other: problem for other, problem in self.problems.items() if other != stage},
        )

    def with_problem(self, stage: str, problem: str) -> Self:
        """An empty problem takes the stage's earlier one away."""
        problems = {other: text for other, text in (self.problems | {stage: problem}).items() if text}
        return replace(self, problems=problems)
