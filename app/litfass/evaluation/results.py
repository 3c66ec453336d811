"""The results of an evaluation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from litfass.arrays import Reals, Rows
from litfass.evaluation.datasets import Dataset
from litfass.evaluation.metrics import SignTest, sign_test


@dataclass(frozen=True)
class Scores:
    """How well one method answered a protocol's queries."""

    average_precisions: Reals  # One a query.
    precisions: dict[int, float]  # K -> the mean precision among the first K results.
    curve: Reals  # The mean interpolated precision at each of `RECALL_LEVELS`.
    first_results: list[Rows]  # A few for each query, to show.
    search_ms: float  # The median.


@dataclass(frozen=True)
class MethodResult:
    """One way to search, with its scores."""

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
        """The mean average precision."""
        return float(self.scores.average_precisions.mean())

    @property
    def label(self) -> str:
        return f"{self.descriptor} ({self.distance}{', segmented' if self.segmenter else ''})"

    def summary(self) -> dict[str, Any]:
        """Return the single values, rounded: a row of the CSV report."""
        return {
            "descriptor": self.descriptor,
            "distance": self.distance,
            "centre": self.centre,
            "rerank": self.rerank,
            "segmenter": self.segmenter,
            "length": self.length,
            "map": round(self.map, 4),
            **{f"p_at_{count}": round(value, 4) for count, value in self.scores.precisions.items()},
            "ms_per_image": round(self.ms_per_image, 2),
            "ms_per_search": round(self.scores.search_ms, 2),
        }


@dataclass(frozen=True)
class Comparison:
    """A sign test between two methods, named by their labels."""

    method: str
    against: str
    test: SignTest

    def to_json(self) -> dict[str, Any]:
        return {"method": self.method, "against": self.against, **self.test._asdict()}


@dataclass(frozen=True)
class Evaluation:
    """Every method's result on one dataset."""

    dataset: Dataset
    protocol: str
    queries: Rows  # Positions in the dataset.
    results: list[MethodResult]  # With a segmenter, each method is there twice: whole, then segmented.
    skipped: list[str]  # The files and the descriptors that were left out, each with the reason.
    queries_without_objects: int

    @property
    def is_segmented(self) -> bool:
        return any(result.segmenter for result in self.results)

    def per_class(self, result: MethodResult) -> dict[str, float]:
        """Return the mAP of each class that has queries."""
        queries_by_class = self.dataset.membership[self.queries].T
        return {
            name: round(float(result.scores.average_precisions[own].mean()), 4)
            for name, own in zip(self.dataset.classes, queries_by_class, strict=True)
            if own.any()
        }

    @cached_property
    def sign_tests(self) -> list[Comparison]:
        """Segmented against whole for each descriptor. Without a segmenter, the best against each other."""
        if self.is_segmented:
            pairs = list(zip(self.results[1::2], self.results[::2], strict=True))
        else:
            best, *others = sorted(self.results, key=lambda result: -result.map)
            pairs = [(best, other) for other in others]
        return [_compare(challenger, baseline) for challenger, baseline in pairs]

    def to_json(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.name,
            "protocol": self.protocol,
            "images": len(self.dataset.files),
            "classes": len(self.dataset.classes),
            "queries": len(self.queries),
            "queries_without_objects": self.queries_without_objects,
            "results": [self._result_to_json(result) for result in self.results],
            "sign_tests": [comparison.to_json() for comparison in self.sign_tests],
            "skipped": self.skipped,
        }

    def _result_to_json(self, result: MethodResult) -> dict[str, Any]:
        return {
            **result.summary(),
            "per_class": self.per_class(result),
            "precision_recall": result.scores.curve.round(4).tolist(),
        }


def _compare(challenger: MethodResult, baseline: MethodResult) -> Comparison:
    test = sign_test(challenger.scores.average_precisions, baseline.scores.average_precisions)
    return Comparison(challenger.label, baseline.label, test)
