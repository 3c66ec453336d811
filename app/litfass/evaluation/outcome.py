"""The results of an evaluation."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.evaluation.datasets import Dataset
from litfass.evaluation.metrics import sign_test


@dataclass(frozen=True)
class Scores:
    """One row a query."""

    average_precisions: NDArray[Any]
    precisions: dict[int, float]
    curve: NDArray[Any]
    first_results: list[NDArray[np.intp]]
    search_ms: float


@dataclass(frozen=True)
class Outcome:
    descriptor: str
    distance: str
    centre: bool
    rerank: bool
    segmenter: str | None
    length: int
    ms_per_image: float
    scores: Scores

    @property
    def map(self) -> float:
        return float(self.scores.average_precisions.mean())

    @property
    def label(self) -> str:
        return f"{self.descriptor} ({self.distance}{', segmented' if self.segmenter else ''})"


@dataclass
class Evaluation:
    dataset: Dataset
    protocol: str
    queries: NDArray[np.intp]
    results: list[Outcome] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    queries_without_objects: int = 0

    def per_class(self, outcome: Outcome) -> dict[str, float]:
        members = self.dataset.membership[self.queries].T
        return {
            name: round(float(outcome.scores.average_precisions[own].mean()), 4)
            for name, own in zip(self.dataset.classes, members, strict=True)
            if own.any()
        }

    @cached_property
    def sign_tests(self) -> list[dict[str, Any]]:
        """Segmented against whole for each descriptor. Without a segmenter, the best against each other."""
        if any(outcome.segmenter for outcome in self.results):
            pairs = list(zip(self.results[1::2], self.results[::2], strict=True))
        else:
            best, *others = sorted(self.results, key=lambda outcome: -outcome.map)
            pairs = [(best, other) for other in others]
        return [
            {"method": first.label, "against": second.label}
            | sign_test(first.scores.average_precisions, second.scores.average_precisions)._asdict()
            for first, second in pairs
        ]

    def summary(self, outcome: Outcome) -> dict[str, Any]:
        return {
            **{
                name: getattr(outcome, name)
                for name in ("descriptor", "distance", "centre", "rerank", "segmenter", "length")
            },
            "map": round(outcome.map, 4),
            **{f"p_at_{count}": round(value, 4) for count, value in outcome.scores.precisions.items()},
            "ms_per_image": round(outcome.ms_per_image, 2),
            "ms_per_search": round(outcome.scores.search_ms, 2),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.name,
            "protocol": self.protocol,
            "images": len(self.dataset.files),
            "classes": len(self.dataset.classes),
            "queries": len(self.queries),
            "queries_without_objects": self.queries_without_objects,
            "results": [
                self.summary(outcome)
                | {
                    "per_class": self.per_class(outcome),
                    "precision_recall": outcome.scores.curve.round(4).tolist(),
                }
                for outcome in self.results
            ],
            "sign_tests": self.sign_tests,
            "skipped": self.dataset.skipped + self.skipped,
        }
