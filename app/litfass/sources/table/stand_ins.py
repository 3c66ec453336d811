"""Further columns of a public field, which count in the rows that leave its own column empty.

Such a column's key names its field, as "jahr (date)" does. So a later import can tell it from a column
that the keeper has seen as private, which stays private.
"""

from collections.abc import Collection, Mapping, Sequence

from litfass.sources.columns import END_NAMES, bare_name, column_key, recognised_field
from litfass.sources.table.model import Cells

DATE_END = "end of date"

_FIELDS = ("title", "creator", "date", "rights", "attribution")
# Beside a better column, these are often about the record or the reproduction.
_DOUBTFUL_NAMES = ("datum", "photographer", "photograph", "fotograf", "fotografin")


def stand_in_key(header: str, field: str) -> str:
    return f"{column_key(header)} ({field})"


def date_range(start: str, end: str) -> str:
    """Two cells as one date. Without its start, it begins with the dash."""
    return start if end in ("", start) else f"{start}–{end}"


def find_stand_ins(
    header: Cells,
    keys: Sequence[str],
    taken: Collection[int | None],
    mapping: Mapping[str, str],
    known: Mapping[str, str],
) -> dict[str, list[int]]:
    """Field or `DATE_END` -> positions. Columns in `taken` have another use, and a mapped field has no others."""
    names = list(map(column_key, header))
    seen = set(map(column_key, known.values()))
    stand_ins: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        is_end = bare_name(name) in END_NAMES
        field = "date" if is_end else recognised_field(name)
        if field is None or field not in _FIELDS or field not in keys or field in mapping:
            continue
        if position in taken or names.index(name) != position or bare_name(name) in _DOUBTFUL_NAMES:
            continue
        role = DATE_END if is_end else field
        is_new = name not in seen and keys[position] == name != field
        if is_new or keys[position] == stand_in_key(name, role):
            stand_ins.setdefault(role, []).append(position)
    return stand_ins
