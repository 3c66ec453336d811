"""Suggestions, scored leave-one-out against always saying the other objects' most common value."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

import litfass
from benchmarks import inputs
from litfass.staff.records import fields_of
from litfass.staff.suggestions import suggest, witnesses_of


def _scores(store: Path, columns: list[str]) -> dict[str, dict[str, int]]:
    """An object is never its own witness, so its value is left out by itself."""
    view = litfass.Collection(store, audience="staff").view()
    items = sorted(view.sample(view.count), key=lambda item: item.path)
    fields = fields_of(view.snapshot, view.snapshot.layout.pictures[[item.row for item in items]].tolist())
    witnesses = [witnesses_of(view, item) for item in items]
    scores = {}
    for column in columns:
        cases = [
            (own[column], some) for own, some in zip(fields.values(), witnesses, strict=True) if column in own
        ]
        counts = Counter(truth for truth, _ in cases)
        suggested = [(truth, found.value) for truth, some in cases if (found := suggest(column, some))]

        def most_common(truth: str, counts: Counter[str] = counts) -> str:
            return (counts - Counter([truth])).most_common(1)[0][0]

        scores[column] = {
            "objects": len(cases),
            "suggested": len(suggested),
            "right": sum(truth == value for truth, value in suggested),
            "most_common_right": sum(truth == most_common(truth) for truth, _ in cases),
            "most_common_right_among_the_suggested": sum(
                truth == most_common(truth) for truth, _ in suggested
            ),
        }
    return scores


def run(scratch: Path) -> dict[str, Any]:
    historic = inputs.data("posters/historic")
    litfass.index(historic, store=scratch / "historic", metadata=historic / "metadata.csv")
    results = {
        f"historic posters, {key}": one
        for key, one in _scores(scratch / "historic", ["date", "creator"]).items()
    }

    # The posters have no subject terms, so the photographs' classes stand in for those.
    wang = inputs.data("wang")
    with (scratch / "wang.csv").open("w", newline="") as file:
        rows = [(path.relative_to(wang), path.parent.name) for path in inputs.jpegs(wang)]
        csv.writer(file).writerows([("file", "subject"), *rows])
    litfass.index(wang, store=scratch / "wang", metadata=scratch / "wang.csv", identify=False)
    return results | {"Wang, subject": _scores(scratch / "wang", ["subject"])["subject"]}
