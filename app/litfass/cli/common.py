"""Options and output that several commands share."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

_STAGE_HELP = {
    "crop": "Crop scans to their sheets.",
    "duplicates": "Find the copies within the collection.",
    "map": "Lay the collection out as a map.",
    "siglip2": "Add SigLIP 2: the best ranking, and search by description.",
    "ocr": "Read the lettering on each picture.",
}


def _note_json(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    ctx.meta["json"] = value  # So that an error is a JSON document too.
    return value


def key_value_pairs(_: click.Context, parameter: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise click.BadParameter(f"write it as {parameter.metavar}")
    return {key: value for key, _, value in (text.partition("=") for text in texts)}


store_option = click.option(
    "--store",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The store.  [default: $LITFASS_STORE, else ./features]",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_note_json, help="Print one JSON document."
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    show_default=True,
    help="Where networks run.",
)
centre_option = click.option(
    "--centre", "--center", is_flag=True, help="Subtract the collection's mean from every vector."
)
rerank_option = click.option("--rerank", is_flag=True, help="Expand the query with its nearest neighbours.")


def stage_options(command: F) -> F:
    """A switch for each stage of a full run. The store remembers which are off."""
    for stage, what in reversed(_STAGE_HELP.items()):
        command = click.option(f"--{stage}/--no-{stage}", default=None, help=what)(command)
    return command


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def plain(text: str) -> str:
    """A file name or a catalogue entry must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[plain(str(value)) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        click.secho(line, bold=number == 0)


def write_output(file: Path, content: str) -> None:
    try:
        with click.open_file(file, "wb") as output:
            output.write(content.encode())
    except OSError as error:
        raise click.FileError(str(file), error.strerror) from error
