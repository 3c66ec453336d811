"""Records as the staff see them: with their private columns, and with their corrections."""

import re
from collections.abc import Sequence

from litfass.catalogue.edits import corrections_in_force
from litfass.catalogue.fields import LETTERING, Fields, comparable, displayed
from litfass.search.export import to_csv
from litfass.store import Snapshot, queries

CORRECTABLE = ("title", "date", "creator", LETTERING)

_SUBJECT_COLUMN = re.compile(
    r"subject|keyword|topic|\btags?\b|theme|genre|schlagw[oö]rt|stichw[oö]rt|them(a|en)|sachbegriff|sachgruppe"
)


def subject_columns(snapshot: Snapshot) -> list[str]:
    """The columns whose headers say that they hold subject terms."""

    def find() -> list[str]:
        keys = {key: None for origin in queries.origins(snapshot) for key in origin.headers}
        return [key for key in keys if _SUBJECT_COLUMN.search(key)]

    return snapshot.memo.get("subject columns", find)


def correctable_columns(snapshot: Snapshot) -> list[str]:
    return [*CORRECTABLE, *subject_columns(snapshot)]


def fields_of(snapshot: Snapshot, pictures: Sequence[int]) -> dict[int, Fields]:
    """All that is known of each picture. Empty cells are left out."""
    stated = queries.stated_fields(snapshot, pictures)
    rows = snapshot.layout.row_of_picture[list(pictures)].tolist()
    found = {}
    for picture, item in zip(pictures, snapshot.items(rows), strict=True):
        fields = stated[picture] | item.public | snapshot.edited.fields.get(picture, {})
        found[picture] = {key: cell for key, cell in fields.items() if cell}
    return found


def corrections_csv(snapshot: Snapshot) -> str:
    """A row for each correction, join and split in force, with what the catalogue says today."""
    layout = snapshot.layout
    in_force = corrections_in_force(layout.members, snapshot.edited.resolved)
    listed = []
    for edit, pictures, _ in snapshot.edited.resolved:
        current = [picture for picture in pictures if layout.row_of_picture[picture] >= 0]
        if edit.column:
            current = [picture for picture in current if in_force[picture][edit.column] is edit]
        if current and edit.action not in ("review", "crop"):
            listed.append((edit, current))
    everyone = list({picture for _, pictures in listed for picture in pictures})
    stated = queries.stated_fields(snapshot, everyone)
    names = queries.names(snapshot, everyone)
    rows = []
    for edit, (first, *others) in listed:
        catalogued = displayed(stated[first].get(edit.column, ""))
        is_taken_over = bool(edit.column) and comparable(catalogued) == comparable(displayed(edit.value))
        rows.append(
            {
                "shelf_mark": stated[first].get("identifier", ""),
                "id": names[first][0],
                "path": names[first][1],
                "change": edit.action,
                "field": edit.column,
                "catalogue": catalogued,
                "corrected": displayed(edit.value)
                if edit.column
                else "; ".join(names[one][1] for one in others),
                "in_catalogue": "yes" if is_taken_over else "no",
                "who": edit.who,
                "when": edit.when[:19] + "Z",
                "reason": edit.reason,
            }
        )
    columns = "shelf_mark id path change field catalogue corrected in_catalogue who when reason"
    return to_csv(rows, columns.split())
