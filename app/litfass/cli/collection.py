"""The commands that build a collection and report on it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    device_option,
    json_option,
    key_value_pairs,
    plain,
    print_json,
    print_table,
    store_option,
    write_output,
)

if TYPE_CHECKING:
    from litfass.indexing import IndexReport

_SHOWN_PROBLEMS = 50
_HOW_TO_ADD = {
    "identify": ("Identification", "litfass index --identify"),
    "text": ("Search by description", "litfass index --descriptor siglip2"),
    "colour": ("Search by colour", "litfass index --descriptor palette"),
    "lettering": ("Lettering", "litfass index --ocr"),
    "duplicates": ("Duplicates", "litfass duplicates"),
    "map": ("Map", "litfass map"),
}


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


@click.command()
@store_option
@json_option
def status(store: Path | None, as_json: bool) -> None:
    """Show what a store holds."""
    from litfass.search import Collection
    from litfass.store.cards import ALWAYS_PUBLIC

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
    rows += [
        (what, "yes" if facts["offers"][key] else f"no: `{command}` adds it")
        for key, (what, command) in _HOW_TO_ADD.items()
    ]
    if facts["columns"]:
        publication = facts["publication"]
        public = [
            column
            for column in facts["columns"]
            if column in (*ALWAYS_PUBLIC, *publication.get("public", []))
        ]
        rows.append(("Public columns", ", ".join(public)))
        rows.append(
            ("Private columns", ", ".join(column for column in facts["columns"] if column not in public))
        )
    rules = [f"{column}={value}" for column, value in facts["publication"].get("withhold", [])]
    if facts["withheld"] or rules:
        rows.append(("Withheld", "; ".join([f"{facts['withheld']:,} items", *rules])))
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


@click.command("map")
@store_option
@click.option(
    "--descriptor", default="", metavar="NAME", help="Whose vectors to lay out.  [default: the first]"
)
@click.option("--again", is_flag=True, help="Make a new layout, though there is one.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For t-SNE.")
@click.option(
    "--picture",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Export the map as a .jpg or .png of thumbnails.",
)
@json_option
def map_(store: Path | None, picture: Path | None, as_json: bool, **options: Any) -> None:
    """Lay the collection out as a map, for the /map page."""
    from PIL import Image

    from litfass.projection import contact_sheet, lay_out
    from litfass.search import Collection

    lay_out(store, **options)
    if picture:
        try:
            Image.fromarray(contact_sheet(store)).save(picture)
        except (OSError, ValueError) as error:
            raise click.FileError(str(picture), str(error)) from error
    count = len(Collection(store))
    if as_json:
        print_json({"items": count, "picture": picture and str(picture)})
    else:
        click.echo(f"The map has {count:,} items. Indexing places new ones on it.")


@click.command()
@store_option
@click.option("--repair/--no-repair", default=True, help="Rebuild what is damaged.  [default: on]")
@device_option
@json_option
def verify(store: Path | None, repair: bool, device: str, as_json: bool) -> None:
    """Find and repair damaged files in a store."""
    from litfass.indexing.verify import verify_store

    findings = verify_store(store, repair=repair, device=device)
    if as_json:
        print_json({"damage": [vars(finding) for finding in findings]})
    elif findings:
        print_table(
            ("Damaged", "Repaired"),
            [(finding.what, "yes" if finding.repaired else "no") for finding in findings],
        )
    else:
        click.echo("The store is sound.")
    if not all(finding.repaired for finding in findings):
        raise SystemExit(1)
