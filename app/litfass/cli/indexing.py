"""`litfass index`."""

from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    device_option,
    json_option,
    key_value_pairs,
    plain,
    print_json,
    store_option,
)

if TYPE_CHECKING:
    from litfass.indexing import IndexReport

_SHOWN_PROBLEMS = 50


@click.command()
@click.argument("source", required=False)
@store_option
@click.option(
    "--descriptor",
    "descriptors",
    multiple=True,
    metavar="NAME",
    help="Add a descriptor. Repeatable.  [default: efficientnet-b0]",
)
@click.option("--weights", type=click.Path(exists=True), help="A local file with the descriptor's weights.")
@click.option(
    "--identify/--no-identify", default=None, help="Keep keypoints, to identify photos.  [default: on]"
)
@click.option("--ocr/--no-ocr", default=None, help="Read the lettering on each picture.  [default: off]")
@click.option(
    "--metadata", type=click.Path(), metavar="FILE", help="Import a CSV, TSV, xlsx or JSON Lines table."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=key_value_pairs,
    metavar="FIELD=HEADER",
    help="Say which column is the file, title, creator, date, identifier, rights, link or withheld.",
)
@click.option(
    "--encoding", metavar="NAME", help="The table's encoding.  [default: UTF-8, UTF-16 or Windows-1252]"
)
@click.option("--public", multiple=True, metavar="COLUMN", help="Show and search an extra column.")
@click.option(
    "--facet", "facets", multiple=True, metavar="COLUMN", help="Make a column public, and a filter."
)
@click.option("--private", multiple=True, metavar="COLUMN", help="Undo --public and --facet.")
@click.option(
    "--withhold", multiple=True, metavar="COLUMN=VALUE", help="Hide the items with this value, or id=ID."
)
@click.option("--release", multiple=True, metavar="COLUMN=VALUE", help="Undo --withhold.")
@click.option("--rate", type=click.FloatRange(0, min_open=True), help="IIIF requests a second.  [default: 5]")
@click.option("--language", metavar="CODE", help="The preferred language of IIIF labels.  [default: en]")
@device_option
@click.option("--ray", metavar="ADDRESS", help="Decode and describe on this Ray cluster.")
@click.option("--allow-mass-removal", is_flag=True, help="Remove missing files' items however many they are.")
@click.option(
    "--forget-source",
    "forget_sources",
    multiple=True,
    metavar="SOURCE",
    help="Remove a source and its items.",
)
@click.option("--drop", multiple=True, metavar="NAME", help="Remove a descriptor, or `keypoints`.")
@json_option
def index(
    source: str | None, descriptors: tuple[str, ...], weights: str | None, as_json: bool, **options: Any
) -> None:
    """Index the pictures in a folder, or of a IIIF collection or manifest.

    The store remembers its sources and descriptors: without SOURCE, it is brought up to date.
    """
    from litfass import indexing
    from litfass.descriptors import DEFAULT_DESCRIPTOR

    if weights:
        if len(descriptors) > 1:
            raise click.UsageError("with several descriptors, write NAME:weights=FILE instead of --weights")
        name = descriptors[0] if descriptors else DEFAULT_DESCRIPTOR
        descriptors = (f"{name}{',' if ':' in name else ':'}weights={weights}",)
    report = indexing.index(source, descriptors=descriptors, **options)
    _print_report(report, as_json)
    if report.refused:
        raise SystemExit(1)


def _print_report(report: "IndexReport", as_json: bool = False) -> None:
    for refusal in report.refused:
        click.secho(plain(refusal), fg="yellow", err=True)
    if as_json:
        print_json(report.to_json())
        return
    for failure in report.failed:
        click.echo(plain(f"Skipped {failure.path or '.'}: {failure.reason}"), err=True)
    for problem in report.rows_skipped[:_SHOWN_PROBLEMS]:
        click.echo(plain(f"Skipped line {problem.line} of {problem.table}: {problem.reason}"), err=True)
    if len(report.rows_skipped) > _SHOWN_PROBLEMS:
        click.echo(
            f"{len(report.rows_skipped):,} rows were skipped in all. --json lists every one.", err=True
        )
    counts = {name: getattr(report, name) for name in ("added", "updated", "unchanged", "removed")}
    summary = ", ".join(
        f"{count:,} {name}" for name, count in {**counts, "failed": len(report.failed)}.items()
    )
    more = {
        "described by the table": report.described,
        "withheld": report.withheld,
        "other files ignored": report.ignored,
    }
    click.echo(summary + "".join(f"; {what}: {count:,}" for what, count in more.items() if count))
