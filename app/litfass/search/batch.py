"""Check a whole folder against the holdings, one picture at a time."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from litfass.catalogue.names import printable
from litfass.errors import ImageError, SourceError
from litfass.images import read_picture
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.search.collection import Collection
from litfass.search.export import item_row, to_csv
from litfass.search.photo_check import PhotoCheck, Repeats, check_photo
from litfass.search.query import Query
from litfass.sources.folder import join, list_folder

_COLUMNS = ("query", "held", "relation", "inliers", "distance", "id", "path", "verdict", "repeat_of")
# Each photo is compared with the earlier ones, so a huge folder's are forgotten after so many.
_REMEMBERED_PHOTOS = 2000


class Checked(NamedTuple):
    name: str
    check: PhotoCheck | str  # Or why the file has none.
    repeat_of: str | None = None

    def to_json(self) -> dict[str, object]:
        if isinstance(self.check, str):
            return {"query": self.name, "error": self.check}
        own = {"query": self.name, "verdict": self.check.verdict, "repeat_of": self.repeat_of}
        return own | self.check.answer.to_json()


def search_folder(collection: Collection, query: Query, folder: Path) -> list[Checked]:
    listing = list_folder(str(folder))
    if not listing.files:
        raise SourceError(f"{folder}: there are no pictures in it")

    def ask(path: bytes) -> Checked:
        try:
            picture = read_picture(join(str(folder), path))
        except ImageError as error:
            return Checked(printable(path), str(error))
        return Checked(printable(path), collection.read(lambda view: check_photo(view, query, picture)))

    checked = [Checked(printable(path), reason) for path, reason in listing.failures.items()]
    repeats: Repeats[str] = Repeats(_REMEMBERED_PHOTOS)
    with progress_bar("Searching", len(listing.files)) as bar:
        for name, check, first in in_parallel(ask, sorted(listing.files)):
            if isinstance(check, PhotoCheck):
                first = repeats.find(check.held_object, check.impression)
                repeats.note(first or name, check.held_object, check.impression)
                check = replace(check, impression=None)
            checked.append(Checked(name, check, first))
            bar.update()
    return checked


def batch_csv(checked: Sequence[Checked], rows_each: int) -> str:
    """A picture's first row has its verdict. Any further rows have its other matches, then similar items."""
    rows: list[dict[str, object]] = []
    for name, check, repeat_of in checked:
        if isinstance(check, str):
            rows.append({"query": name, "held": "unknown", "verdict": "unknown", "error": check})
            continue
        answer = check.answer
        found: dict[str, dict[str, object]] = {}
        for match in filter(None, [check.match, *answer.matches]):
            held = "no" if match.kind == "shared" else "yes"
            found[match.object.id] = item_row(
                match, query=name, held=held, relation=match.kind, inliers=match.inliers
            )
        for result in answer.results:
            row = item_row(result, query=name, relation="similar", distance=result.distance)
            found.setdefault(result.object.id, row)
        first, *further = list(found.values())[:rows_each] or [{"query": name}]
        held = "unknown" if check.verdict == "unknown" else "yes" if answer.matches else "no"
        rows += [first | {"held": held, "verdict": check.verdict, "repeat_of": repeat_of or ""}, *further]
    return to_csv(rows, _COLUMNS)
