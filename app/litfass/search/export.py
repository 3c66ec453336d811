"""Lists of items as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from litfass.store import Item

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
    return own | {f"{key} (catalogue)" if key in own else key: value for key, value in item.metadata.items()}


def groups_csv(groups: Sequence[Sequence[Item]]) -> str:
    rows = [item_row(item, group=number) for number, group in enumerate(groups, 1) for item in group]
    return to_csv(rows, ("group", "id", "path"))
