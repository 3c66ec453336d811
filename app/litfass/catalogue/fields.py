"""A record's fields: their keys, and cells that hold several values."""

import re
import unicodedata
from typing import TypeAlias

# A column's key -> its cell. A cell's values are joined by SEPARATOR, and an empty cell is "".
Fields: TypeAlias = dict[str, str]

SEPARATOR = "\x1e"
LETTERING = "machine_read_text"
ALWAYS_PUBLIC = ("title", "creator", "date", "identifier", "rights", "attribution", "link", LETTERING)

_TYPED_SEPARATOR = re.compile(r"\s*[;|\x1e]\s*")
_WITHHOLDING = re.compile(
    r"(?<!un)(?<!ent)(?<!not )(?<!nicht )(withh[eo]ld|gesperrt|(?<!ge)sperr(?!holz)|restricted|embargo|schutzfrist|closed ?until)"
)
_ENDING = re.compile(r"embargo|frist|(bis|until|till|ende?)\b")


def values_of(cell: str) -> list[str]:
    """Split a cell into its values, also where a cataloguer typed `;` or `|` between them."""
    return [value for value in _TYPED_SEPARATOR.split(cell) if value]


def displayed(cell: str) -> str:
    return cell.replace(SEPARATOR, "; ")


def comparable(text: str) -> str:
    """The form in which values are compared: case, spacing and Unicode form don't count."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def is_withholding(key: str) -> bool:
    """Whether a column restricts by its name alone, as "gesperrt" and "embargo" do."""
    return bool(_WITHHOLDING.search(key))


def is_embargo(key: str) -> bool:
    """Whether a date in this column is the restriction's end. In "gesperrt" it might be its start."""
    return is_withholding(key) and bool(_ENDING.search(key))
