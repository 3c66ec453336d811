"""A date as a cataloguer typed it -> the years that it covers."""

import re
from functools import lru_cache

# Most cells are a year, two years or a day in numbers, which need none of the grammar.
_YEAR = r"(1\d{3}|20\d\d)"
_PLAIN = rf"(?:\d\d?[./]\d\d?[./])?{_YEAR}(?:-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d:\d\dZ?)?|[-–/]{_YEAR})?"


@lru_cache(maxsize=2**16)
def year_range(date: str) -> tuple[int, int] | None:
    """Return the first and the last year that a German, English or EDTF date covers.

    Years BCE are negative, there is no year 0, and all lie within ±9999. An open end such as
    "vor 1918" reaches 25 years. A text that isn't understood gives None, and so does a two-digit
    year, whose century would be a guess.
    """
    if not date:
        return None
    if found := re.fullmatch(_PLAIN, date):
        years = int(found[1]), int(found[2] or found[1])
        return min(years), max(years)
    # Compiling the grammar takes longer than some commands do.
    from litfass.catalogue.dates.reading import read_years

    return read_years(date)
