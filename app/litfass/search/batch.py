"""Check a whole folder against the holdings, one picture at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from litfass.catalogue.names import printable
from litfass.errors import ImageError, SourceError
from litfass.images import read_picture
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.search.answer import Answer
from litfass.search.collection import Collection
from litfass.search.example import Example
from litfass.search.export import item_row, to_csv
from litfass.search.query import Query
from litfass.sources.folder import join, list_folder


class Checked(NamedTuple):
    name: str
    answer: Answer | str  # Or why the file has none.


def search_folder(collection: Collection, query: Query, folder: Path) -> list[Checked]:
    listing = list_folder(str(folder))
    if not listing.files:
        raise SourceError(f"{folder}: there are no pictures in it")

    def ask(path: bytes) -> Checked:
        try:
            example = Example(read_picture(join(str(folder), path)))
            return Checked(printable(path), collection.answer(query, [example]))
        except ImageError as error:
            return Checked(printable(path), str(error))

    checked = [Checked(printable(path), reason) for path, reason in listing.failures.items()]
    with progress_bar("Searching", len(listing.files)) as bar:
        for one in in_parallel(ask, sorted(listing.files)):
            checked.append(one)
            bar.update()
    return checked


def batch_csv(checked: Sequence[Checked]) -> str:
    """For each picture, its verified matches and then the most similar other items."""
    rows: list[dict[str, object]] = []
    for name, answer in checked:
        if isinstance(answer, str):
            rows.append({"query": name, "held": "unknown", "error": answer})
            continue
        own = {"query": name, "held": "yes" if answer.matches else "no" if answer.identified else "unknown"}
        matched = {match.id for match in answer.matches}
        found = [
            item_row(match, **own, relation=match.kind, inliers=match.inliers) for match in answer.matches
        ]
        found += [
            item_row(result, **own, relation="similar", distance=result.distance)
            for result in answer.results
            if result.id not in matched
        ]
        rows += found or [dict(own)]
    return to_csv(rows, ("query", "held", "relation", "inliers", "distance", "id", "path"))
