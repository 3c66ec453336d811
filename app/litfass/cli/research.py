"""The commands for comparing and training methods."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    centre_option,
    device_option,
    json_option,
    key_value_pairs,
    plain,
    print_json,
    print_table,
    rerank_option,
    store_option,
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
    callback=key_value_pairs,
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
    options["sweep"] = {key: values.split(",") for key, values in options["sweep"].items()}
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


@click.command()
@click.argument("dataset", required=False, type=click.Path(path_type=Path))
@click.option("--column", metavar="COLUMN", help="Take the classes from this metadata column of the store.")
@store_option
@click.option(
    "--descriptor",
    default="",
    metavar="NAME",
    help="The network to start from.  [default: efficientnet-b0, or the store's first]",
)
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    default="finetuned.safetensors",
    show_default=True,
    help="The checkpoint. The plots go beside it, as .html.",
)
@click.option(
    "--loss",
    type=click.Choice(["proxy-anchor", "cross-entropy"]),
    default="proxy-anchor",
    show_default=True,
    help="cross-entropy is Kostelecká's recipe.",
)
@click.option("--quick", is_flag=True, help="Train only a projection of the vectors.")
@click.option("--epochs", type=click.IntRange(1), help="At most this many.")
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True), help="Adam's first.")
@click.option("--batch", type=click.IntRange(2), help="Pictures in a step.")
@click.option("--patience", type=click.IntRange(1), help="Stop after this many epochs with no better one.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For the split and the training."
)
@device_option
@json_option
def finetune(dataset: Path | None, as_json: bool, **options: Any) -> None:
    """Train a neural descriptor on class folders, or on a metadata column.

    If it is interrupted, the same command resumes.
    """
    from litfass import training

    tuning = training.finetune(dataset, **options)
    if as_json:
        print_json(vars(tuning))
        return
    click.echo(
        f"mAP on {tuning.pictures['test']:,} held-out pictures: {tuning.map_before:.3f} before, {tuning.map_after:.3f} after."
    )
    if tuning.pictures["left_out"]:
        click.echo(
            f"{tuning.pictures['left_out']:,} pictures were left out, because their classes are too small."
        )
    if tuning.improved:
        click.echo(f"Use it with: litfass index --descriptor {tuning.checkpoint}")
    else:
        click.secho(
            f"It got {'worse' if tuning.map_after < tuning.map_before else 'no better'}: keep {tuning.descriptor}.",
            fg="yellow",
        )
    click.echo(f"The plots are in {tuning.report}.")
