"""Columns and keys such as "public", which say the opposite of "withheld"."""

import re
from collections import Counter
from collections.abc import Sequence

from litfass.sources.columns import bare_name, column_key
from litfass.sources.table.model import Cells, Line

# As `bare_name` gives them. The first are surely flags, while a "public" may also be an audience.
_SURE_NAMES = ("oispublic", "ispublic", "istoffentlich")
FLAG_NAMES = (*_SURE_NAMES, "public", "offentlich", "oeffentlich", "visibility", "sichtbarkeit")

_YES = ("1", "1.0", "true", "yes", "y", "public", "wahr", "ja", "j", "x", "oui", "öffentlich")
_NO = re.compile(r"(0|0\.0|n|f|non)$|(false|falsch|no|nein|not|nicht|private?|intern|internal)\b")


def says_yes(cell: str) -> bool:
    return cell.lower() in _YES


def says_no(cell: str) -> bool:
    return bool(_NO.match(cell.lower()))


def find_flags(header: Cells, lines: Sequence[Line], known: str, is_repository: bool) -> dict[int, bool]:
    """The columns that say whether a row is public: position -> whether it takes a yes, or only the lack of a no.

    Args:
        known: The header of such a column in an earlier import, or "".
        is_repository: Whether the headers have namespaces, as those of Omeka's exports do.
    """
    flags = {}
    for position, name in enumerate(map(bare_name, header)):
        if name not in FLAG_NAMES:
            continue
        filled = Counter(cells[position] for _, cells in lines if any(cells[position : position + 1]))
        answers = sum(count for cell, count in filled.items() if says_yes(cell) or says_no(cell))
        is_known = column_key(header[position]) == column_key(known)
        holds_answers = 2 * answers >= filled.total() if filled else is_known or is_repository
        if holds_answers or name in _SURE_NAMES or (is_repository and name == "visibility"):
            flags[position] = True
        elif is_known or any(map(says_no, filled)):
            flags[position] = False
    return flags
