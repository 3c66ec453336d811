"""`litfass index`."""

from collections.abc import Callable
from typing import Any

import click

from litfass.cli.common import F, device_option, json_option, key_value_pairs, stage_options, store_option
from litfass.cli.reports import print_index_report


def _several(*names: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(*names, multiple=True, metavar=metavar, help=help)


@click.command()
@click.argument("source", required=False)
@store_option
@click.option(
    "--dry-run", is_flag=True, help="List what would be published and released, and change nothing."
)
@_several(
    "--descriptor",
    "descriptors",
    metavar="NAME",
    help="Add a descriptor. Repeatable.  [default: efficientnet-b0]",
)
@click.option("--weights", type=click.Path(exists=True), help="A local file with the descriptor's weights.")
@click.option(
    "--identify/--no-identify", default=None, help="Keep keypoints, to identify photos.  [default: on]"
)
@click.option(
    "--full", is_flag=True, help="Go on to each of the following five stages that isn't switched off."
)
@stage_options
@click.option(
    "--default-descriptor",
    metavar="NAME",
    help="What to rank by, or `auto`.  [default: the best that the store holds]",
)
@_several("--include", metavar="GLOB", help="Index only the files that fit. Undoes the same --exclude.")
@_several("--exclude", metavar="GLOB", help="Leave out these files or folders. Undoes the same --include.")
@click.option(
    "--group",
    metavar="REGEX",
    help="Capture the object's name in a path; or `none`, or `auto`.  [default: auto]",
)
@click.option(
    "--metadata", type=click.Path(), metavar="FILE", help="Import a CSV, TSV, xlsx or JSON Lines table."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=key_value_pairs,
    metavar="FIELD=HEADER",
    help="Say which column is the file, title, creator, date, identifier, rights, attribution, link, withheld or embargo.",
)
@click.option(
    "--encoding", metavar="NAME", help="The table's encoding.  [default: UTF-8, UTF-16 or Windows-1252]"
)
@_several("--public", metavar="COLUMN", help="Show and search an extra column.")
@_several("--facet", "facets", metavar="COLUMN", help="Make a column public, and a filter.")
@_several(
    "--private", metavar="COLUMN", help="Undo --public and --facet, or keep a new recognised column private."
)
@_several(
    "--withhold", metavar="COLUMN=VALUE", help="Keep the items with this value, or id=ID, for the staff."
)
@_several(
    "--access",
    metavar="COLUMN=VALUE:LEVEL",
    help="Give them a level: public, thumbnail, reading-room or staff.",
)
@_several("--publish-only", metavar="COLUMN=VALUE", help="Publish nothing but the items with this value.")
@_several("--release", metavar="COLUMN=VALUE", help="Undo --withhold, --access or --publish-only.")
@_several("--accept-missing", metavar="COLUMN", help="Go on although a column that restricted is gone.")
@click.option("--rate", type=click.FloatRange(0, min_open=True), help="IIIF requests a second.  [default: 5]")
@click.option("--language", metavar="CODE", help="The preferred language of IIIF labels.  [default: en]")
@device_option
@click.option("--ray", metavar="ADDRESS", help="Decode and describe on this Ray cluster.")
@click.option("--allow-mass-removal", is_flag=True, help="Remove missing files' items however many they are.")
@click.option("--allow-mass-release", is_flag=True, help="Lift restrictions however many they are.")
@click.option("--allow-unmatched", is_flag=True, help="Accept a rule or pattern that nothing fits yet.")
@_several("--forget-source", "forget_sources", metavar="SOURCE", help="Remove a source and its items.")
@_several("--forget-table", "forget_tables", metavar="FILE", help="Remove a table and all that it said.")
@_several("--drop", metavar="NAME", help="Remove a descriptor, or `keypoints`.")
@json_option
def index(
    source: str | None, descriptors: tuple[str, ...], weights: str | None, as_json: bool, **options: Any
) -> None:
    """Index the pictures in a folder, or of a IIIF collection or manifest.

    The store remembers its sources, tables, rules and descriptors: without SOURCE, it is brought up to date.
    """
    from litfass import indexing
    from litfass.descriptors import DEFAULT_DESCRIPTOR

    if weights:
        if len(descriptors) > 1:
            raise click.UsageError("with several descriptors, write NAME:weights=FILE instead of --weights")
        name = descriptors[0] if descriptors else DEFAULT_DESCRIPTOR
        descriptors = (f"{name}{',' if ':' in name else ':'}weights={weights}",)
    report = indexing.index(source, descriptors=descriptors, **options)
    print_index_report(report, as_json=as_json)
    if report.refused:
        raise SystemExit(1)
