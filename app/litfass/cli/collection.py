"""The commands that build a collection and report on it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    device_option,
    json_option,
    plain,
    print_json,
    print_table,
    store_option,
    write_output,
)

if TYPE_CHECKING:
    from litfass.indexing import IndexReport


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
@device_option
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
    """Index the pictures in a folder.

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
    print_report(report, as_json)
    if report.refused:
        raise SystemExit(1)


def print_report(report: "IndexReport", as_json: bool = False) -> None:
    for refusal in report.refused:
        click.secho(plain(refusal), fg="yellow", err=True)
    if as_json:
        print_json(report.to_json())
        return
    for failure in report.failed:
        click.echo(plain(f"Skipped {failure.path or '.'}: {failure.reason}"), err=True)
    counts = {name: getattr(report, name) for name in ("added", "updated", "unchanged", "removed")}
    summary = ", ".join(
        f"{count:,} {name}" for name, count in {**counts, "failed": len(report.failed)}.items()
    )
    click.echo(summary + (f"; files that aren't pictures: {report.ignored:,}" if report.ignored else ""))


@click.command()
@store_option
@json_option
def status(store: Path | None, as_json: bool) -> None:
    """Show what a store holds."""
    from litfass.search import Collection

    facts = Collection(store).status()
    if as_json:
        print_json(facts)
        return
    rows = [("Items", f"{facts['items']:,}"), *(("Source", source) for source in facts["sources"])]
    rows += [
        ("Descriptor", f"{name} ({about['length']} values, {about['distance']})")
        for name, about in facts["descriptors"].items()
    ]
    rows += [("Unfinished", f"{name}: `litfass index` resumes it") for name in facts["unfinished"]]
    rows.append(("Identification", "on" if facts["identify"] else "off: `litfass index --identify` adds it"))
    rows.append(
        (
            "Duplicates",
            "kept up to date" if facts["duplicates_checked"] else "`litfass duplicates` finds them",
        )
    )
    print_table(("Store", facts["store"]), rows)


@click.command()
@store_option
@click.option(
    "--csv",
    "csv_file",
    type=click.Path(path_type=Path, allow_dash=True),
    help="Write the groups to a CSV file, or - for stdout.",
)
@json_option
def duplicates(store: Path | None, csv_file: Path | None, as_json: bool) -> None:
    """List the groups of copies and variants in the collection."""
    from litfass.indexing import find_duplicates
    from litfass.search import Collection
    from litfass.search.export import groups_csv

    find_duplicates(store)
    groups = Collection(store).duplicates()
    if csv_file:
        write_output(csv_file, groups_csv(groups))
    if as_json:
        print_json({"groups": [{"items": [item.to_json() for item in group]} for group in groups]})
    elif not groups:
        click.echo("No copies or variants were found.", err=True)
    elif not csv_file:
        rows = [(number, item.id, item.path) for number, group in enumerate(groups, 1) for item in group]
        print_table(("Group", "Id", "Path"), rows)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False), default="demo")
@click.option(
    "--count", type=click.IntRange(1, 100_000), default=96, show_default=True, help="How many posters."
)
def demo(folder: Path, count: int) -> None:
    """Draw a collection of generated posters into FOLDER (default: ./demo)."""
    from litfass.demo import write_demo

    try:
        write_demo(folder, count)
    except OSError as error:
        raise click.FileError(str(folder), error.strerror) from error
    click.echo(f"{count} generated posters are in {folder}. See them with: litfass serve {folder}")
