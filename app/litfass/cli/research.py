"""The commands for comparing and training methods."""

import json
from dataclasses import asdict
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
    from litfass.training import Tuning

_REPORT_SUFFIXES = (".html", ".csv", ".json")


@click.command()
@json_option
def descriptors(as_json: bool) -> None:
    """List the descriptors, with their parameters, sources and licences."""
    from litfass.descriptors import METHODS

    if as_json:
        print_json({"descriptors": [method.to_json() for method in METHODS.values()]})
        return
    rows = []
    for method in METHODS.values():
        parameters = ",".join(f"{key}={value}" for key, value in method.defaults.items() if key != "distance")
        rows.append(
            (
                method.name,
                method.aspect,
                method.length,
                method.distance,
                method.source,
                method.licence,
                parameters,
            )
        )
    print_table(("Name", "Aspect", "Length", "Distance", "Source", "Licence", "Parameters"), rows)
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
    sweep: dict[str, str],
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure retrieval quality on labelled pictures.

    DATASET is a folder of class folders, a folder of pictures named CLASS_NAME.jpg, or a COCO annotation file.
    """
    import litfass.evaluation
    from litfass.descriptors import DEFAULT_DESCRIPTOR

    if report and (report.suffix.lower() not in _REPORT_SUFFIXES or not report.parent.is_dir()):
        raise click.BadParameter(
            "name an .html, .csv or .json file in a folder that exists", param_hint="--report"
        )
    # The extra arguments are further names after one --descriptor.
    all_names = [*names, *ctx.args] or [DEFAULT_DESCRIPTOR]
    swept_values = {key: values.split(",") for key, values in sweep.items()}
    evaluation = litfass.evaluation.evaluate(dataset, all_names, sweep=swept_values, **options)
    if report:
        write_output(report, _report_content(evaluation, report.suffix.lower()))
    if as_json:
        print_json(evaluation.to_json())
    else:
        _print_evaluation(evaluation)


def _report_content(evaluation: "Evaluation", suffix: str) -> str:
    from litfass.evaluation.report import html_report
    from litfass.search.export import to_csv

    if suffix == ".html":
        return html_report(evaluation)
    if suffix == ".csv":
        return to_csv([result.summary() for result in evaluation.results])
    return json.dumps(evaluation.to_json(), indent=2)


def _print_evaluation(evaluation: "Evaluation") -> None:
    dataset = evaluation.dataset
    sizes = f"{len(dataset.files):,} pictures, {len(evaluation.queries):,} queries"
    click.echo(f"{plain(dataset.name)}: {sizes}, {evaluation.protocol} protocol\n")
    _print_results(evaluation)
    if evaluation.is_segmented:
        click.echo()
        _print_curves(evaluation)
    if evaluation.sign_tests:
        click.echo()
        _print_sign_tests(evaluation)
    if count := evaluation.queries_without_objects:
        click.echo(f"\nIn {count} queries no object was found, so the whole picture was used.")
    for reason in evaluation.skipped:
        click.echo(plain(f"Skipped {reason}"), err=True)


def _print_results(evaluation: "Evaluation") -> None:
    precision_names = [f"P@{count}" for count in evaluation.results[0].scores.precisions]
    rows = []
    for result in evaluation.results:
        scores = [f"{value:.3f}" for value in (result.map, *result.scores.precisions.values())]
        rows.append((result.label, result.length, *scores, f"{result.ms_per_image:.1f}"))
    print_table(("Method", "Length", "mAP", *precision_names, "ms/image"), rows)


def _print_curves(evaluation: "Evaluation") -> None:
    from litfass.evaluation.metrics import RECALL_LEVELS

    rows = [
        (result.label, *(f"{value:.3f}" for value in result.scores.curve)) for result in evaluation.results
    ]
    print_table(("Precision at recall", *(f"{level:.1f}" for level in RECALL_LEVELS)), rows)


def _print_sign_tests(evaluation: "Evaluation") -> None:
    rows = []
    for comparison in evaluation.sign_tests:
        test = comparison.test
        rows.append(
            (comparison.method, comparison.against, test.wins, test.losses, test.ties, f"{test.p:.3g}")
        )
    print_table(("Sign test", "Against", "Wins", "Losses", "Ties", "p"), rows)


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
        print_json(asdict(tuning))
    else:
        _print_tuning(tuning)


def _print_tuning(tuning: "Tuning") -> None:
    pictures = tuning.pictures
    change = f"{tuning.map_before:.3f} before, {tuning.map_after:.3f} after"
    click.echo(f"mAP on {pictures.test:,} held-out pictures: {change}.")
    if pictures.left_out:
        click.echo(f"{pictures.left_out:,} pictures were left out, because their classes are too small.")
    if tuning.improved:
        click.echo(f"Use it with: litfass index --descriptor {tuning.checkpoint}")
    else:
        verdict = "worse" if tuning.map_after < tuning.map_before else "no better"
        click.secho(f"It got {verdict}: keep {tuning.descriptor}.", fg="yellow")
    click.echo(f"The plots are in {tuning.report}.")
