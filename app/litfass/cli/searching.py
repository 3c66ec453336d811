"""`litfass search`. Its query options are the fields of `Query`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litfass.cli.common import (
    json_option,
    plain,
    print_json,
    print_table,
    rerank_option,
    store_option,
    write_output,
)
from litfass.errors import ImageError

if TYPE_CHECKING:
    from litfass.catalogue.levels import Audience
    from litfass.search import Answer, Collection, Example, Query


@click.command()
@click.argument("images", nargs=-1, metavar="[IMAGE]...", type=click.Path(path_type=Path))
@store_option
@click.option(
    "--item", multiple=True, metavar="ID", help="More like this item, by id or shelf mark. Repeatable."
)
@click.option("--unlike", multiple=True, metavar="ID", help="Less like this item. Repeatable.")
@click.option(
    "--region", multiple=True, metavar="X,Y,W,H", help="Only this part of the picture, in shares from 0 to 1."
)
@click.option("--segmenter", metavar="NAME", help="Search with the objects that detr or mask-rcnn finds.")
@click.option("--text", metavar="WORDS", help="What is pictured.")
@click.option("--loose", is_flag=True, help="Also list what doesn't seem to fit the description.")
@click.option("--colour", "--color", multiple=True, metavar="RRGGBB[:SHARE]", help="Up to five colours.")
@click.option("--ask", metavar="WORDS", help="As the search box: word hits, then what pictures them.")
@click.option(
    "-q", "--q", metavar="WORDS", help="Only items with these words in their metadata or lettering."
)
@click.option("--year-from", type=int, metavar="YEAR", help="Only items from this year on.")
@click.option("--year-to", type=int, metavar="YEAR", help="Only items up to this year.")
@click.option("--creator", multiple=True, metavar="NAME", help="Only items by this creator. Repeatable.")
@click.option("--folder", multiple=True, metavar="PATH", help="Only items in this folder. Repeatable.")
@click.option(
    "--facet", multiple=True, metavar="COLUMN=VALUE", help="Only items with this value. Repeatable."
)
@click.option(
    "--descriptor", multiple=True, metavar="NAME[@WEIGHT]", help="What to compare by. Several are blended."
)
@click.option(
    "--centre/--no-centre",
    "--center/--no-center",
    default=None,
    help="Subtract the collection's mean from every vector.  [default: where SigLIP ranks unasked]",
)
@rerank_option
@click.option("--identify/--no-identify", default=True, help="Look for verified copies.  [default: on]")
@click.option("--sort", type=click.Choice(["date", "-date", "added"]), help="The order, without a picture.")
@click.option("--object", metavar="ID", help="Only this item's object, picture by picture.")
@click.option(
    "--audience",
    type=click.Choice(["public", "reading-room", "staff"]),
    help="Whose view to search.  [default: public, or staff for a folder]",
)
@click.option("--fold", is_flag=True, help="Show each group of copies as one result.")
@click.option("--facets", is_flag=True, help="Add the facets' counts to the JSON.")
@click.option(
    "--find", multiple=True, metavar="COLUMN=TEXT", help="With --facets, count the values with this text."
)
@click.option(
    "--top",
    type=int,
    help="How many results.  [default: 24; for each picture of a folder 1 row, or 3 in JSON]",
)
@click.option("--offset", type=int, help="How many results to skip.")
@click.option(
    "--csv",
    "csv_file",
    type=click.Path(path_type=Path, allow_dash=True),
    help="Write a CSV file, or - for stdout.",
)
@json_option
def search(
    images: tuple[Path, ...],
    store: Path | None,
    segmenter: str | None,
    audience: "Audience | None",
    csv_file: Path | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Search by pictures, words, colours or filters, alone or together.

    Several IMAGEs are one query. A folder is checked picture by picture, and gives CSV.
    """
    from litfass.search import Collection, Query
    from litfass.search.export import results_csv

    is_batch = any(image.is_dir() for image in images)
    if is_batch and len(images) > 1:
        raise click.UsageError("a folder must be the only IMAGE")
    fields |= {"descriptor": "+".join(fields["descriptor"]), "objects": bool(segmenter)}
    query = Query.parse(fields | ({"top": 3} if is_batch and fields["top"] is None else {}))
    collection = Collection(
        store,
        audience=audience or ("staff" if is_batch else "public"),
        threads=1 if is_batch else None,
        segmenter=segmenter,
    )
    if is_batch:
        _check_folder(collection, query, images[0], fields["top"] or 1, csv_file, as_json)
        return
    answer = collection.answer(query, [_example(image) for image in images])
    if csv_file:
        write_output(csv_file, results_csv(answer.results))
    if as_json:
        print_json(answer.to_json())
    elif not csv_file:
        _print_answer(answer, query, [*map(str, images), *query.item])


def _example(image: Path) -> "Example":
    from litfass.images import read_picture
    from litfass.search import Example

    try:
        return Example(read_picture(image))
    except ImageError as error:
        raise type(error)(f"{image}: {error}") from error


def _check_folder(
    collection: "Collection",
    query: "Query",
    folder: Path,
    rows_each: int,
    csv_file: Path | None,
    as_json: bool,
) -> None:
    from litfass.search.batch import batch_csv, search_folder

    checked = search_folder(collection, query, folder)
    if csv_file or not as_json:
        write_output(csv_file or Path("-"), batch_csv(checked, rows_each))
    if as_json:
        print_json({"queries": [one.to_json() for one in checked]})


def _notes(answer: "Answer", query: "Query", pictures: list[str]) -> Iterator[str]:
    where = "among the items that pass the filters" if query.is_filtered else "in the collection"
    for name, verdict in zip(pictures, answer.verdicts, strict=False):
        picture = name if len(answer.verdicts) > 1 else "this picture"
        if verdict == "not-held":
            yield f"No copy of {picture} was found {where}."
        elif verdict == "unknown":
            yield f"It isn't known whether the collection holds {picture}."
    if answer.follows:
        yield f"These are like the held {', '.join(answer.follows)}. --no-identify ranks by the upload itself."
    if query.ask and answer.word_hits is not None and answer.word_hits < answer.total:
        yield f"{answer.word_hits:,} have these words. The others are guesses at what is pictured."
    if answer.unfinished:
        yield f"Indexing hasn't finished: {', '.join(answer.unfinished)}."


def _print_answer(answer: "Answer", query: "Query", pictures: list[str]) -> None:
    if answer.objects is not None:
        labels = ", ".join(found.label for found in answer.objects)
        click.echo(
            plain(f"Objects: {labels}" if labels else "No object was found, so the whole picture was used.")
            + "\n"
        )
    if found := answer.matches + answer.shared_parts:
        names = {"copy": "verified copy", "detail": "verified detail", "shared": "shares a part"}
        print_table(
            ("Found", "Points", "Id", "Path"), [(names[m.kind], m.inliers, m.id, m.path) for m in found]
        )
        click.echo()
    for note in _notes(answer, query, pictures):
        click.echo(plain(note) + "\n")
    rows: Sequence[Sequence[object]] = [
        (
            rank,
            "" if result.distance is None else f"{result.distance:.4f}",
            result.id,
            result.path + (f"#{result.page}" if result.page else ""),
            result.metadata.get("title", ""),
        )
        for rank, result in enumerate(answer.results, query.offset + 1)
    ]
    if rows:
        print_table(("Rank", "Distance", "Id", "Path", "Title" if any(row[-1] for row in rows) else ""), rows)
    else:
        click.echo("Nothing was found.")
