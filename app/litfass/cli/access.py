"""The commands that decide who sees a picture."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from litfass.cli.common import json_option, plain, print_json, print_table, store_option, write_output
from litfass.cli.reports import print_level_changes

if TYPE_CHECKING:
    from litfass.indexing.report import AccessReport

F = TypeVar("F", bound=Callable[..., Any])


def _deciding(*levels: str) -> Callable[[F], F]:
    """The arguments that `withhold` and `release` share. The first level is the default."""
    options = [
        click.argument("names", nargs=-1, required=True, metavar="ID_OR_SHELF_MARK..."),
        store_option,
        click.option(
            "--level", type=click.Choice(levels), default=levels[0], show_default=True, help="The new level."
        ),
        click.option("--reason", default="", help="It is kept with the decision."),
        click.option(
            "--picture-only", is_flag=True, help="Only the named picture, not the rest of its object."
        ),
        json_option,
    ]

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _print(report: "AccessReport", as_json: bool) -> None:
    if as_json:
        print_json(report.to_json())
    elif report.released or report.restricted:
        print_level_changes(report)
    else:
        click.echo("The decision is recorded. No picture's level has changed.")


@click.command()
@_deciding("staff", "reading-room", "thumbnail")
def withhold(names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Take objects off the public site at once, even while an indexer runs.

    Their copies go too, and so does any file that later takes one of their names.
    """
    from litfass import indexing

    _print(indexing.withhold(*names, **options), as_json)


@click.command()
@_deciding("public", "thumbnail", "reading-room")
def release(names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Publish objects, whatever restricts them now. A restriction that a table adds later still applies."""
    from litfass import indexing

    _print(indexing.release(*names, **options), as_json)


@click.command()
@store_option
@click.option(
    "--export",
    "export_file",
    type=click.Path(path_type=Path, allow_dash=True),
    help="Write them to a JSON file, or - for stdout.",
)
@click.option(
    "--import",
    "import_file",
    type=click.Path(path_type=Path),
    help="Add those of such a file, even to a new store.",
)
@click.option(
    "--start-empty", is_flag=True, help="Go on without the decisions of a store that has lost them."
)
@json_option
def decisions(
    store: Path | None, export_file: Path | None, import_file: Path | None, start_empty: bool, as_json: bool
) -> None:
    """List, export or import what `withhold`, `release` and the staff have settled."""
    from litfass.indexing.decision_files import export_decisions, import_decisions, whole_log
    from litfass.staff.history import changes_of
    from litfass.store import locate_store
    from litfass.store.schema import CATALOGUE_FILE

    path = locate_store(store)
    if import_file or start_empty:
        added = import_decisions(path, import_file)
        if not (path / CATALOGUE_FILE).exists():
            notice = (
                f"There is no store at {path} yet: the decisions apply only to one that is indexed there."
            )
            click.secho(
                plain(f"{notice} If you meant an existing store, check --store."), fg="yellow", err=True
            )
        click.echo(f"New decisions: {added:,}", err=True)
    made = whole_log(path)
    if export_file:
        write_output(export_file, json.dumps(export_decisions(made), indent=2) + "\n")
    if as_json:
        print_json(export_decisions(made))
    elif not (export_file or import_file or start_empty):
        rows = [
            (one.when[:19], one.who, one.ids[0] if one.ids else "", one.shelf_mark, one.summary, one.reason)
            for one in reversed(changes_of(made))
        ]
        print_table(("When (UTC)", "Who", "Id", "Named", "Change", "Reason"), rows)
