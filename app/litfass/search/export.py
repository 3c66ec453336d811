"""Lists of items as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from litfass.search.answer import Result
from litfass.search.item import Item

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001


def _inert(value: object) -> object:
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_formula else value


def to_csv(rows: Sequence[Mapping[str, object]], columns: Iterable[str] = ()) -> str:
    """The byte order mark is what makes Excel read UTF-8."""
    header = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, header))
    writer.writerows([_inert(row.get(key, "")) for key in header] for row in rows)
    return "\ufeff" + text.getvalue()


def item_row(item: Item, **first: object) -> dict[str, object]:
    own = {**first, "id": item.id, "path": item.path, "width": item.width, "height": item.height}
    if item.object.pictures > 1:
        own |= {"object": item.object.id, "pictures": item.object.pictures, "page": item.page or ""}
    if item.level != "public":
        own["level"] = item.level
    return own | {f"{key} (catalogue)" if key in own else key: value for key, value in item.metadata.items()}


def groups_csv(groups: Sequence[Sequence[Item]], reviews: Mapping[int, str] | None = None) -> str:
    """`reviews` says by row what the staff have settled."""
    rows = [
        item_row(item, group=number, **({"review": reviews.get(item.row, "")} if reviews else {}))
        for number, group in enumerate(groups, 1)
        for item in group
    ]
    return to_csv(rows, ("group", "id", "path"))


def results_csv(items: Sequence[Item]) -> str:
    rows = [
        item_row(
            item,
            rank=rank,
            **({"distance": item.distance} if isinstance(item, Result) and item.distance is not None else {}),
        )
        for rank, item in enumerate(items, 1)
    ]
    return to_csv(rows, ("rank", "id", "path"))
