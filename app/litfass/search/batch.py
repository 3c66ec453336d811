"""Check a whole folder against the holdings, one picture at a time."""

from collections.abc import Sequence
from pathlib import Path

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
from litfass.store.catalogue import printable

Outcome = tuple[str, Answer | str]  # A file's name, and its answer or why it has none.


def search_folder(collection: Collection, query: Query, folder: Path) -> list[Outcome]:
    listing = list_folder(str(folder))
    if not listing.files:
        raise SourceError(f"{folder}: there are no pictures in it")

    def ask(path: bytes) -> Outcome:
        try:
            return printable(path), collection.answer(query, [Example(read_picture(join(str(folder), path)))])
        except ImageError as error:
            return printable(path), str(error)

    outcomes: list[Outcome] = [(printable(path), reason) for path, reason in listing.failures.items()]
    with progress_bar("Searching", len(listing.files)) as bar:
        for outcome in in_parallel(ask, sorted(listing.files)):
            outcomes.append(outcome)
            bar.update()
    return outcomes


def batch_csv(outcomes: Sequence[Outcome]) -> str:
    """For each picture, its verified matches and then the most similar other items."""
    rows: list[dict[str, object]] = []
    for name, answer in outcomes:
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
