"""The commands for comparing and training methods."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    centre_option,
    device_option,
    json_option,
    plain,
    print_json,
    print_table,
    rerank_option,
    write_output,
)

if TYPE_CHECKING:
    from litfass.evaluation import Evaluation


@click.command()
@json_option
def descriptors(as_json: bool) -> None:
    """List the descriptors, with their parameters, sources and licences."""
    from litfass.descriptors import METHODS

    rows = [method.to_json() for method in METHODS.values()]
    if as_json:
        print_json({"descriptors": rows})
        return
    for row in rows:
        row["parameters"] = ",".join(
            f"{key}={value}" for key, value in row["parameters"].items() if key != "distance"
        )
    print_table([key.title() for key in rows[0]], [list(row.values()) for row in rows])
    click.echo("\nChange parameters with NAME:KEY=VALUE,KEY=VALUE. Any timm model works as timm/MODEL.")


def _parse_sweep(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[str]]:
    if not all("=" in text for text in texts):
        raise click.BadParameter("write it as KEY=VALUE,VALUE, such as points=8,16,24")
    return {key: values.split(",") for key, _, values in (text.partition("=") for text in texts)}


@click.command(context_settings={"allow_extra_args": True})
@click.argument("dataset", type=click.Path(path_type=Path))
@click.option(
    "--descriptor",
    "names",
    multiple=True,
    metavar="NAME...",
    help="Descriptors, blends, or the presets kostelecka and huang.  [default: efficientnet-b0]",
)
@click.option(
    "--distance",
    "distances",
    multiple=True,
    type=click.Choice(["l1", "l2", "cosine", "intersection"]),
    help="Repeatable.  [default: each descriptor's own]",
)
@click.option(
    "--sweep",
    multiple=True,
    callback=_parse_sweep,
    metavar="KEY=VALUE,...",
    help="Try each value of a parameter. Repeatable.",
)
@centre_option
@rerank_option
@click.option(
    "--protocol",
    type=click.Choice(["standard", "thesis"]),
    default="standard",
    show_default=True,
    help="Who asks, and whether a query ranks itself.",
)
@click.option("--segmenter", metavar="NAME", help="Also query by objects: annotations, detr or mask-rcnn.")
@click.option(
    "--at", multiple=True, type=click.IntRange(1), metavar="K", help="Report P@K as well as P@10. Repeatable."
)
@click.option("--queries", type=click.IntRange(1), help="Use a random sample of this many queries.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For the choice of queries."
)
@device_option
@click.option(
    "--report", type=click.Path(path_type=Path, dir_okay=False), help="Write an .html, .csv or .json file."
)
@json_option
@click.pass_context
def evaluate(
    ctx: click.Context,
    /,
    dataset: Path,
    names: tuple[str, ...],
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure retrieval quality on labelled pictures.

    DATASET is a folder of class folders, a folder of pictures named CLASS_NAME.jpg, or a COCO annotation file.
    """
    import json

    from litfass import evaluation
    from litfass.descriptors import DEFAULT_DESCRIPTOR
    from litfass.evaluation.report import html_report
    from litfass.search.export import to_csv

    if report and (report.suffix.lower() not in (".html", ".csv", ".json") or not report.parent.is_dir()):
        raise click.BadParameter(
            "name an .html, .csv or .json file in a folder that exists", param_hint="--report"
        )
    done = evaluation.evaluate(dataset, [*names, *ctx.args] or [DEFAULT_DESCRIPTOR], **options)
    if report:
        formats = {
            ".html": lambda: html_report(done),
            ".csv": lambda: to_csv([done.summary(outcome) for outcome in done.results]),
            ".json": lambda: json.dumps(done.to_json(), indent=2),
        }
        write_output(report, formats[report.suffix.lower()]())
    if as_json:
        print_json(done.to_json())
    else:
        _print_evaluation(done)


def _print_evaluation(done: "Evaluation") -> None:
    click.echo(
        plain(
            f"{done.dataset.name}: {len(done.dataset.files):,} pictures, {len(done.queries):,} queries, {done.protocol} protocol"
        )
        + "\n"
    )
    counts = done.results[0].scores.precisions
    rows = [
        (
            outcome.label,
            outcome.length,
            *(f"{value:.3f}" for value in (outcome.map, *outcome.scores.precisions.values())),
            f"{outcome.ms_per_image:.1f}",
        )
        for outcome in done.results
    ]
    print_table(("Method", "Length", "mAP", *(f"P@{count}" for count in counts), "ms/image"), rows)
    if any(outcome.segmenter for outcome in done.results):
        click.echo()
        curves = [
            (outcome.label, *(f"{value:.3f}" for value in outcome.scores.curve)) for outcome in done.results
        ]
        print_table(("Precision at recall", *(f"{step / 10:.1f}" for step in range(11))), curves)
    if done.sign_tests:
        click.echo()
        tests = [(*list(test.values())[:-1], f"{test['p']:.3g}") for test in done.sign_tests]
        print_table(("Sign test", "Against", "Wins", "Losses", "Ties", "p"), tests)
    if done.queries_without_objects:
        click.echo(
            f"\nIn {done.queries_without_objects} queries no object was found, so the whole picture was used."
        )
    for reason in done.dataset.skipped + done.skipped:
        click.echo(plain(f"Skipped {reason}"), err=True)
