"""Combine a date's terms into ranges, and those into one span of years."""

import re
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from litfass.catalogue.dates import words
from litfass.catalogue.dates.serial import serial_day
from litfass.catalogue.dates.spelling import simplified
from litfass.catalogue.dates.terms import Kind, Term, find_terms

_LONGEST_TEXT = 500
_EARLIEST_YEAR = -9999
_LATEST_YEAR = 2099
_CIRCA_YEARS = 2
# An endless range would pass every filter on that side, and stand in each of the histogram's bars.
_OPEN_END_YEARS = 25
_TURN_YEARS = 10
_LONGEST_ROLLOVER = 20  # "1899/00" ends in 1900, but "1950-21" doesn't end in 2021.
_HIJRI_OFFSETS = range(575, 626)

# A lone number of four digits is more often a mistyped year. Only its column can tell: see `serial_day`.
_SERIAL = re.compile(r"\s*[1-9]\d{4}(?:[.,]\d+)?\s*")
# Brackets that don't date the thing itself: "Edo period (1603-1867), 1850", and "1980 (Nachtrag 1988)".
_REMARK = re.compile(
    rf"(?:{words.PERIOD}) ?\([^()]*\)"
    rf"|(?<=\d{{4}}) ?[(\[](?!(?:{words.CORRECTION}|{words.CONNECTOR}|{words.CIRCA}|{'|'.join(words.MONTHS)})\b)"
    r"[a-zäöü]{4}[^()\[\]]*\d{4}[^()\[\]]*[)\]]",
    re.IGNORECASE,
)
_REISSUE = re.compile(rf"(?<=\d)([?s\])]*)[,; ]+(?:{words.REISSUE})\b[^;]*", re.IGNORECASE)
# A number of three digits is a year only if nothing else is said, or it has an era, or it is part of a range.
_ONLY_A_NUMBER = re.compile(
    rf"[ ?~]*(?:(?:{words.CIRCA}|{words.BEFORE}|{words.AFTER}|{words.FILLER})[ .?-]*){{0,4}}0?\d{{3}}(?:s|er)?[ ?~.]*"
    rf"(?:{words.OR_EARLIER}|{words.OR_LATER})?"
)
_DANGLING_START = re.compile(r"^(?:\? ?| ?|\D* |\D*anfänge)-\d{4}|^\?? ?- \d{4}")
_DANGLING_END = re.compile(r"\d{4}\?? ?-[ ?.]*$")


class Span(NamedTuple):
    first: int
    last: int
    is_centuries: bool = False
    open_start: bool = False
    open_end: bool = False


class _NotUnderstoodError(Exception):
    pass


def read_years(text: str) -> tuple[int, int] | None:
    if len(text) > _LONGEST_TEXT:
        return None
    if _SERIAL.fullmatch(text):
        day = serial_day(text)
        return (day.year, day.year) if day else None
    main = _REMARK.sub(";", text) if "(" in text or "[" in text else text
    main = _REISSUE.sub(r"\1", main)
    try:
        return _years(main) or (_years(text) if main != text else None)
    except _NotUnderstoodError:
        return None


def _years(typed: str) -> tuple[int, int] | None:
    text = simplified(typed)
    ranges: list[list[Term]] = []
    for term in find_terms(text):
        if term.joined:
            ranges[-1].append(term)
        else:
            ranges.append([term])
    spans = [span for terms in ranges if (span := _span(terms, text))]
    if not spans:
        return None
    if len(spans) > 1:
        spans = _without_glosses(spans, typed)
    first, last = _envelope(spans)
    # "1969-" was begun in that year and "-1919" ended in it, which says more than "after" and "before" do.
    if _DANGLING_START.search(text):
        first -= _CIRCA_YEARS
    if _DANGLING_END.search(text):
        last = _extended(last, _CIRCA_YEARS)
    # So far 1 BCE was the year 0, so that sums work across the eras.
    first, last = (year if year > 0 else year - 1 for year in (first, last))
    return (first, last) if _EARLIEST_YEAR <= first <= last <= -_EARLIEST_YEAR else None


def _span(terms: list[Term], text: str) -> Span | None:
    """The years of one range, such as "c. 1914-18". None if it holds only numbers of another kind."""
    _share_eras(terms)
    _complete_short_ends(terms)
    if len(terms) > 1 and any(len(term.digits) == 5 and not term.era for term in terms):
        raise _NotUnderstoodError  # One end is mistyped.
    is_range = sum(len(term.digits) in (3, 4) for term in terms) > 1
    allows_three_digits = is_range or bool(_ONLY_A_NUMBER.fullmatch(text))
    terms = [term for term in terms if _is_date(term, allows_three_digits)]
    if not terms:
        return None
    start = terms[0]
    end = terms[-1]
    if start.turn:
        turn = _bounds(end)[0]
        return Span(turn - _TURN_YEARS, turn + _TURN_YEARS)
    bounds = [_bounds(term) for term in terms]
    first = min(first for first, _ in bounds)
    last = max(last for _, last in bounds)
    if start.circa and start.length < 100:
        first -= _CIRCA_YEARS
    if (start.circa or end.circa) and end.length < 100:
        last += _CIRCA_YEARS
    # "nach 1914/15" is open, but "nach 1900 bis 1910" is not.
    is_one_date = len(terms) == 1 or (last - first == 1 and not end.before)
    return Span(
        first,
        last,
        is_centuries=all(term.kind is Kind.CENTURY for term in terms),
        open_start=start.before or end.or_earlier,
        open_end=end.after or end.or_later or (start.after and is_one_date),
    )


def _share_eras(terms: list[Term]) -> None:
    """In "664-525 BCE" and "AD 50-80", one era is stated for both ends."""
    stated = [term.era for term in terms if term.era]
    for term in terms:
        if stated and not term.era:
            if stated[-1] < 0 and term is terms[-1]:
                raise _NotUnderstoodError  # "50 BC - 20" may end in either era.
            term.era = stated[0]


def _complete_short_ends(terms: list[Term]) -> None:
    """Give "1914-18", "1843-4" and "1920s-30s" their second end's leading digits."""
    for start, end in pairwise(terms):
        missing = len(start.digits) - len(end.digits)
        if missing <= 0 or not 3 <= len(start.digits) <= 4 or end.era < 0 or start.era < 0:
            continue
        if end.kind is Kind.CENTURY or end.loose:
            continue
        year = int(start.digits[:missing] + end.digits)
        if (
            year < int(start.digits)
            and len(end.digits) == 2
            and year + 100 - int(start.digits) <= _LONGEST_ROLLOVER
        ):
            year += 100
        # What can't be an end is a month or a season.
        end.digits = str(year) if year >= int(start.digits) else "0"


def _is_date(term: Term, allows_three_digits: bool) -> bool:
    number = int(term.digits)
    if number == 0:
        return False
    if term.era < 0:
        return True
    if term.kind is Kind.CENTURY:
        return (number - 1) * term.length <= _LATEST_YEAR
    if term.era or (len(term.digits) == 4 and number >= 1000):
        return number <= _LATEST_YEAR
    return allows_three_digits and 100 <= number < 1000


def _bounds(term: Term) -> tuple[int, int]:
    """A term's first and last year, with 1 BCE as 0."""
    lowest = (int(term.digits) - 1) * term.length if term.kind is Kind.CENTURY else int(term.digits)
    if term.era >= 0:
        return max(1, lowest + term.part[0]), min(max(1, lowest + term.part[1]), _LATEST_YEAR)
    # The 5th century BCE runs from 500 to 401.
    start = 1 - (lowest + term.length - (term.kind is not Kind.CENTURY))
    return start + term.part[0], start + term.part[1]


def _without_glosses(spans: list[Span], typed: str) -> list[Span]:
    """Drop what only repeats another date: its century, or its year in the Islamic calendar."""
    has_gloss = any(sign in typed for sign in "=([")

    def repeats(span: Span, other: Span) -> bool:
        if span.is_centuries:
            return not other.is_centuries and span.first <= other.last and other.first <= span.last
        return has_gloss and other.first - span.first in _HIJRI_OFFSETS

    return [span for span in spans if not any(repeats(span, other) for other in spans)] or spans


def _envelope(spans: list[Span]) -> tuple[int, int]:
    """From the earliest year to the latest. Open ends reach further, unless they close each other."""
    first = min(span.first for span in spans)
    last = max(span.last for span in spans)
    if any(span.open_start and span.first == first for span in spans):
        first -= _OPEN_END_YEARS
    if any(span.open_end and span.last == last for span in spans):
        last = _extended(last, _OPEN_END_YEARS)
    return first, last


def _extended(year: int, years: int) -> int:
    """So many years later, but not in the future."""
    return max(year, min(year + years, date.today().year))
