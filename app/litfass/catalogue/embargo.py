"""The end of an embargo. Unlike other dates it is read strictly, since a misreading publishes a picture."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta

from litfass.catalogue.dates.words import MONTHS

# Other "years" are numbers of another kind, such as a term or a spreadsheet's day count. 9999 means never.
_YEARS = frozenset([*range(1900, 2300), 2999, 9999])
# What databases and spreadsheets write for an empty date, also when a time zone has shifted it.
_PLACEHOLDERS = {date(1900, 1, 1), date(1904, 1, 1), date(1969, 12, 31), date(1970, 1, 1)}
_LONGEST_TEXT = 80

_PREFIX = (
    r"(?:(?:(?:gesperrt|closed|embargoed|restricted) )?(?:bis(?: zum| einschließlich| ende)?|until|till):? )?"
)
_YEAR = r"(?P<year>[0-9]{4})"
_MONTH = r"(?P<month>[0-9]{1,2})"
_MONTH_NAME = r"(?P<month>[a-zä]+)\.?"
_DAY = r"(?P<day>[0-9]{1,2})"
_TIME = r"(?:[t ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)? ?(?:z|[+-][0-9]{2}:?[0-9]{2})?)?"
_FORMS = (
    _YEAR,
    rf"{_YEAR}-(?P<month>[0-9]{{2}})",
    rf"{_MONTH}[./]{_YEAR}",
    rf"{_MONTH_NAME} {_YEAR}",
    rf"{_YEAR}[-/]{_MONTH}[-/]{_DAY}{_TIME}",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}{_TIME}",
    # With slashes or hyphens, either the day or the month may come first.
    rf"{_DAY}[-/]{_MONTH}[-/]{_YEAR}{_TIME}",
    rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}{_TIME}",
    rf"{_DAY}(?:\.|st|nd|rd|th)? ?{_MONTH_NAME} {_YEAR}",
    rf"{_MONTH_NAME} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
)


def first_free_day(text: str) -> date | None:
    """Return the day after an embargo's last day, or None unless the whole text is such a date.

    A year or a month lasts to its end, and of two readings the later counts. An embargo until
    9999-12-31 gives that day itself, since there is no later one.
    """
    text = " ".join(text.lower().split())
    if len(text) > _LONGEST_TEXT:
        return None
    readings = []
    for form in _FORMS:
        if found := re.fullmatch(_PREFIX + form, text):
            with suppress(ValueError, KeyError):  # No such day or month.
                readings.append(_last_day(**found.groupdict()))
    if not readings:
        return None
    last_day = max(readings)
    if last_day.year not in _YEARS or last_day in _PLACEHOLDERS:
        return None
    return last_day if last_day == date.max else last_day + timedelta(days=1)


def _last_day(year: str, month: str = "12", day: str | None = None) -> date:
    first = date(int(year), int(month) if month.isdecimal() else MONTHS[month], 1)
    return first.replace(day=int(day) if day else calendar.monthrange(first.year, first.month)[1])
