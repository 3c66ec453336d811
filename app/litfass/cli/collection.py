"""The commands that derive something from a collection, or maintain its store."""

from pathlib import Path
from typing import Any

import click

from litfass.cli.common import (
    device_option,
    json_option,
    print_json,
    print_table,
    store_option,
    write_output,
)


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
    "--descriptor",
    default="",
    metavar="NAME",
    help="Whose vectors to lay out.  [default: the last map's, or the store's default]",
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
    from litfass.indexing.maintenance import verify_store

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


@click.command()
@store_option
@json_option
def compact(store: Path | None, as_json: bool) -> None:
    """Reclaim the space of changed and removed files. Servers may keep running."""
    from litfass import indexing

    reclaimed = indexing.compact(store)
    if as_json:
        print_json(vars(reclaimed))
    else:
        click.echo(f"Reclaimed {reclaimed.rows:,} rows and {reclaimed.bytes / 1e6:,.1f} MB.")
