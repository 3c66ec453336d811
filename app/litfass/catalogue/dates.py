"""A date as a cataloguer typed it -> the years that it covers."""

import re
from functools import lru_cache

_MONTH_NAMES = (
    "januar jänner january jan",
    "februar february feb febr",
    "märz maerz march mär mrz mar",
    "april apr",
    "mai may",
    "juni june jun",
    "juli july jul",
    "august aug",
    "september sep sept",
    "oktober october okt oct",
    "november nov",
    "dezember december dez dec",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_CIRCA_YEARS = 2
_YEAR = r"(?<!\d)(1\d{3}|20\d\d)(?!\d)"
_CIRCA = re.compile(r"\b(um|ca|circa|c|etwa|about|around|approx|vers)\b|~")
_CENTURY = re.compile(r"(?<!\d)(1\d|2[01])(?:\.|th|st)?\s*(?:jh|jahrh|cent)")
_UNKNOWN_DIGITS = re.compile(r"(?<![\d./-])(1\d\d|20\d)[-?xu_](?![\w-])|(?<![\d./-])(1\d|20)[-?xu_]{2}")
_DECADE = re.compile(r"(?<!\d)(1\d\d0|20\d0)\W?(?:er|s)")
_COMPACT_DAY = re.compile(r"(?<!\d)(\d{4})(?:0[1-9]|1[0-2])[0-3]\d(?!\d)")
_SHORT_RANGE = re.compile(_YEAR + r"\s*([-–/]|bis|to)\s*(\d\d)(?![\d./-])")


@lru_cache(maxsize=2**16)
def year_range(date: str) -> tuple[int, int] | None:
    """None for "o. J." and the like, and for two-digit years, whose century would be a guess."""
    text = _COMPACT_DAY.sub(r"\1", date.lower())
    years = [int(year) for year in re.findall(_YEAR, text)]
    years += [int(decade) + 9 for decade in _DECADE.findall(text)]
    for start, separator, digits in _SHORT_RANGE.findall(text):
        end = int(start[:2] + digits)
        if separator == "-" and 1 <= int(digits) <= 12:
            continue  # 1905-06 is June, as in ISO 8601.
        if end > int(start):
            years.append(end)
        elif end + 100 - int(start) <= 20:
            years.append(end + 100)
    if years:
        margin = _CIRCA_YEARS if _CIRCA.search(text) else 0
        return min(years) - margin, max(years) + margin
    if found := _UNKNOWN_DIGITS.search(text):
        known = found[1] or found[2]
        return int(known.ljust(4, "0")), int(known.ljust(4, "9"))
    if found := _CENTURY.search(text):
        return (int(found[1]) - 1) * 100, int(found[1]) * 100 - 1
    return None
