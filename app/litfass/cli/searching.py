"""`litfass search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    centre_option,
    json_option,
    print_json,
    print_table,
    rerank_option,
    store_option,
)
from litfass.errors import ImageError

if TYPE_CHECKING:
    from litfass.search import Answer, Example


@click.command()
@click.argument("images", nargs=-1, metavar="[IMAGE]...", type=click.Path(path_type=Path))
@store_option
@click.option(
    "--item", multiple=True, metavar="ID", help="Search with an item of the collection. Repeatable."
)
@click.option("--top", type=int, help="How many results.  [default: 24]")
@click.option("--offset", type=int, help="How many results to skip.")
@click.option(
    "--descriptor", multiple=True, metavar="NAME[@WEIGHT]", help="What to compare by. Several are blended."
)
@click.option("--identify/--no-identify", default=True, help="Look for verified copies.  [default: on]")
@centre_option
@rerank_option
@click.option("--fold", is_flag=True, help="Show each group of copies as one result.")
@json_option
def search(
    images: tuple[Path, ...], store: Path | None, descriptor: tuple[str, ...], as_json: bool, **fields: Any
) -> None:
    """Find the items most like a picture, and any copies of it."""
    from litfass.search import Collection, Query

    query = Query.parse({**fields, "descriptor": "+".join(descriptor)})
    answer = Collection(store).answer(query, [_example(image) for image in images])
    if as_json:
        print_json(answer.to_json())
    else:
        _print_answer(answer, query.offset)


def _example(image: Path) -> "Example":
    from litfass.images import read_picture
    from litfass.search import Example

    try:
        return Example(read_picture(image))
    except ImageError as error:
        raise type(error)(f"{image}: {error}") from error


def _print_answer(answer: "Answer", offset: int) -> None:
    if found := answer.matches + answer.shared_parts:
        names = {"copy": "verified copy", "detail": "verified detail", "shared": "shares a part"}
        print_table(
            ("Found", "Points", "Id", "Path"), [(names[m.kind], m.inliers, m.id, m.path) for m in found]
        )
        click.echo()
    if answer.identified and not answer.matches:
        click.echo("No copy of this picture was found in the collection.\n")
    rows = [
        (
            rank,
            "" if result.distance is None else f"{result.distance:.4f}",
            result.id,
            result.path,
            result.metadata.get("title", ""),
        )
        for rank, result in enumerate(answer.results, offset + 1)
    ]
    print_table(("Rank", "Distance", "Id", "Path", "Title" if any(row[-1] for row in rows) else ""), rows)
