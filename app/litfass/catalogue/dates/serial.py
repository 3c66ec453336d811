"""A spreadsheet's dates, which are counts of days once they have lost their format."""

import re
from collections.abc import Collection
from datetime import date, timedelta

_NUMBER = re.compile(r"\s*([1-9]\d{3,4})(?:[.,]\d+)?\s*")
_EPOCH = date(1899, 12, 30)
_LATEST_YEAR = 2099
_HEBREW_YEARS = range(5400, 5800)
_FEWEST_SERIALS = 3


def serial_day(text: str) -> date | None:
    """The day that a number counts to, unless it is in the future or could be a year or a placeholder."""
    found = _NUMBER.fullmatch(text)
    days = int(found[1]) if found else 0
    if days <= _LATEST_YEAR or days == 9999 or days in _HEBREW_YEARS:
        return None
    day = _EPOCH + timedelta(days=days)
    return day if day <= date.today() else None


def are_serials(cells: Collection[str]) -> bool:
    """Whether so many of a column's different cells are counts of days that they can't be slips."""
    count = sum(serial_day(cell) is not None for cell in cells)
    return count >= _FEWEST_SERIALS and 4 * count >= len(cells)
