"""An evaluation as one HTML file that needs nothing else."""

import base64
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import jinja2
import numpy as np

from litfass.assets import asset_folder
from litfass.evaluation.metrics import RECALL_LEVELS, relevant_to
from litfass.evaluation.results import Evaluation
from litfass.images import encode_jpeg, fit, read_picture

_EXAMPLES = 3
_THUMBNAIL_SIDE = 150
_THUMBNAIL_QUALITY = 70


class _Hit(NamedTuple):
    thumbnail: str
    relevant: bool


class _Strip(NamedTuple):
    """One method's first results."""

    label: str
    hits: list[_Hit]


class _Example(NamedTuple):
    thumbnail: str
    classes: list[str]
    strips: list[_Strip]


def render(template: str, **values: object) -> str:
    """Fill one of the templates in templates/reports."""
    loader = jinja2.FileSystemLoader(asset_folder("templates") / "reports")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template(template).render(values)


def html_report(evaluation: Evaluation) -> str:
    """Render the tables, the curves, and every method's results for a few queries."""

    @cache
    def thumbnail(row: int) -> str:
        pixels = fit(read_picture(evaluation.dataset.files[row]).pixels, _THUMBNAIL_SIDE)
        content = encode_jpeg(pixels, _THUMBNAIL_QUALITY)
        return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"

    # The middles of equal parts, so that the examples come from different classes.
    edges_and_middles = np.linspace(0, len(evaluation.queries) - 1, 2 * _EXAMPLES + 1).astype(int)
    examples = [_example(evaluation, position, thumbnail) for position in np.unique(edges_and_middles[1::2])]
    recalls = [f"{level:g}" for level in RECALL_LEVELS]
    return render("evaluation.html", evaluation=evaluation, recalls=recalls, examples=examples)


def _example(evaluation: Evaluation, position: int, thumbnail: Callable[[int], str]) -> _Example:
    """Show the query at this position among the queries."""
    dataset = evaluation.dataset
    query = int(evaluation.queries[position])
    relevant = relevant_to(dataset.membership, query)
    strips = []
    for result in evaluation.results:
        rows = result.scores.first_results[position].tolist()
        strips.append(_Strip(result.label, [_Hit(thumbnail(row), bool(relevant[row])) for row in rows]))
    return _Example(thumbnail(query), dataset.classes_of(query), strips)
