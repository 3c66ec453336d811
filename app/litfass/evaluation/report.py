"""An evaluation as one HTML file that needs nothing else."""

import base64
from functools import cache
from typing import Any

import jinja2
import numpy as np

from litfass.assets import asset_folder
from litfass.evaluation.outcome import Evaluation
from litfass.images import encode_jpeg, fit, read_picture

_EXAMPLES, _THUMBNAIL_SIDE = 3, 150


def render(template: str, **values: Any) -> str:
    loader = jinja2.FileSystemLoader(asset_folder("templates") / "reports")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template(template).render(values)


def html_report(evaluation: Evaluation) -> str:
    dataset = evaluation.dataset

    @cache
    def thumbnail(row: int) -> str:
        content = encode_jpeg(fit(read_picture(dataset.files[row]).pixels, _THUMBNAIL_SIDE), 70)
        return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"

    examples = []
    for position in np.unique(
        np.linspace(0, len(evaluation.queries) - 1, 2 * _EXAMPLES + 1).astype(int)[1::2]
    ):
        query = evaluation.queries[position]
        own = dataset.membership[query]
        strips = [
            (
                outcome.label,
                [
                    (thumbnail(int(row)), bool(dataset.membership[row, own].any()))
                    for row in outcome.scores.first_results[position]
                ],
            )
            for outcome in evaluation.results
        ]
        classes = [name for name, member in zip(dataset.classes, own, strict=True) if member]
        examples.append({"query": thumbnail(int(query)), "classes": classes, "strips": strips})
    labels = [outcome.label for outcome in evaluation.results]
    precisions = [f"p_at_{count}" for count in evaluation.results[0].scores.precisions]
    return render(
        "evaluation.html", labels=labels, precisions=precisions, examples=examples, **evaluation.to_json()
    )
