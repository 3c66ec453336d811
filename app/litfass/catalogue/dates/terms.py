"""Find the years, decades and centuries in a simplified date, each with the words that qualify it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from litfass.catalogue.dates import words


class Kind(Enum):
    YEAR = auto()
    DECADE = auto()  # Also a year whose last digits are unknown.
    CENTURY = auto()  # Also a millennium.


@dataclass(slots=True)
class Term:
    """One year, decade or century as it is written, before its era and its neighbours are considered."""

    kind: Kind
    digits: str  # The first year's, or the ordinal's.
    length: int  # In years.
    part: tuple[int, int]  # The first and last year meant, counted from its start.
    era: int  # 1 for CE, -1 for BCE, 0 if not stated.
    circa: bool
    before: bool  # "before 1900"
    after: bool
    or_earlier: bool  # "1900 or earlier", which qualifies a whole range.
    or_later: bool
    turn: bool  # "turn of the 20th century"
    joined: bool  # Whether it continues the previous term's range.
    loose: bool  # Whether it may be a count, as in "1912 - 5 sheets".


_END = r"(?![^\W\d])"  # No letter follows.
_FRACTION = "|".join(words.FRACTIONS)
_SHARE = rf"(?:(\d)(?:{words.ORDINAL_ENDING})?|{words.LAST})[ .-]*({_FRACTION})(?!\. ?(?:chr|u\.)){_END}"
_PART = rf"(?:{_SHARE}|(?:{'|'.join(words.PARTS)}){_END})"
_LINK = rf"(?:[-/]|\.\.+|(?:{words.CONNECTOR}){_END})"
_UNIT = rf"(?:{words.CENTURY}|{words.MILLENNIUM}){_END}"
_ORDINAL_ENDING = rf"(?:{words.ORDINAL_ENDING})?"
_QUALIFIER = rf"(?:{words.CIRCA}|{words.BEFORE}|{words.AFTER}|{words.TURN}|{words.FILLER}|a\.? ?d){_END}"

# Atomic, since a long row of qualifiers could be split in very many ways.
_LEAD = rf"(?>(?<!\w)(?:{_PART}(?:[ .-]{{0,3}}{_LINK}(?= ?{_PART}))?|{_QUALIFIER}|~)[ .?-]*){{0,8}}"
# In "18th to early 19th century", the first ordinal's unit comes later.
_LATER_UNIT = rf"[ -]*{_LINK} *(?:(?:{_PART}|{_QUALIFIER})[ .-]*){{0,4}}\d\d?{_ORDINAL_ENDING}[ -]?(?P<later_unit>{_UNIT})"
_OWN_UNIT = rf"[ -]?(?P<unit>{_UNIT})\.?(?:[ ,]*(?P<trailing_part>{_PART})\.?(?= *(?:$|[-/;])))?"
_CORES = (
    rf"(?P<ordinal>\d\d?){_ORDINAL_ENDING}(?:{_OWN_UNIT}|(?={_LATER_UNIT}))",
    r"(?P<decade>\d{1,3}0)(?:['-]?(?:s|ies|er|iger)| er)(?:[ -]?jahren?)?(?!\w)",
    # "192-" and "19??", but not the start of "150-200".
    r"(?<!\d\.)(?P<known>(?:1\d\d|20\d)(?=[?xu_*]|-(?! ?\d))|(?:1\d|20)[-?xu_.*](?=[-?xu_.*])).(?!\w)",
    r"(?P<year>\d+)",
)
_TERM = re.compile(
    rf"(?P<lead>{_LEAD})(?<!\d)(?:{'|'.join(_CORES)})(?P<marks>[ ?~%]*)"
    rf"(?:(?:(?P<bce>{words.BCE})|(?P<ce>{words.CE})|(?P<other_era>{words.OTHER_ERA}|x ?\d+)){_END}\.?)?"
    rf"(?:[ ,]*(?:(?P<or_earlier>{words.OR_EARLIER})|(?P<or_later>{words.OR_LATER})){_END}(?![ .]*(?:than|\d)))?"
)
_JOIN = re.compile(rf"[ .?-]*{_LINK}[ ?]*")
_JOINING_LEAD = re.compile(rf"(?:{words.CONNECTOR}){_END}")
_LEAD_WORD = re.compile(
    rf"(?<!\w)(?:(?P<part>{_PART})|(?P<circa>{words.CIRCA}|~)|(?P<before>{words.BEFORE})"
    rf"|(?P<after>{words.AFTER})|(?P<turn>{words.TURN})|(?P<ce>a\.? ?d)){_END}"
)


def find_terms(text: str) -> list[Term]:
    terms = []
    previous_end = None
    for found in _TERM.finditer(text):
        if found["other_era"]:
            previous_end = None
            continue
        lead = found["lead"]
        joined = False
        if previous_end is not None:
            gap = text[previous_end : found.start()]
            # "bis" alone opens a range's start, but after another term it only joins the two.
            if not gap.strip(" ,.") and (connector := _JOINING_LEAD.match(lead)):
                gap = connector[0]
                lead = lead[connector.end() :]
            joined = bool(_JOIN.fullmatch(gap))
        terms.append(_term(found, lead, joined))
        previous_end = found.end()
    return terms


def _term(found: re.Match[str], lead: str, joined: bool) -> Term:
    qualifiers = list(_LEAD_WORD.finditer(f"{lead} {found['trailing_part'] or ''}"))
    said = {qualifier.lastgroup for qualifier in qualifiers}
    kind, digits, length = _core(found)
    parts = [_part(qualifier["part"], length) for qualifier in qualifiers if qualifier["part"]]
    parts = parts or [(0, length - 1)]
    if re.search(words.OUTSIDE, lead):
        edge = min(parts)[0] if "before" in said else max(parts)[1]
        parts = [(edge, edge)]
    is_spaced = found.string[: found.start()].endswith(" ") or bool(found["lead"])
    return Term(
        kind=kind,
        digits=digits,
        length=length,
        part=(min(first for first, _ in parts), max(last for _, last in parts)),
        era=-1 if found["bce"] else int(bool(found["ce"]) or "ce" in said),
        circa="circa" in said or "~" in found["marks"] or "%" in found["marks"],
        before="before" in said,
        after="after" in said,
        or_earlier=bool(found["or_earlier"]),
        or_later=bool(found["or_later"]),
        turn="turn" in said and kind is Kind.CENTURY,
        joined=joined,
        loose=is_spaced and found.string[found.end() :].lstrip(".")[:2].strip().isalpha(),
    )


def _core(found: re.Match[str]) -> tuple[Kind, str, int]:
    """A term's kind, digits and length."""
    if found["ordinal"]:
        is_century = re.fullmatch(words.CENTURY, found["unit"] or found["later_unit"])
        return Kind.CENTURY, found["ordinal"], 100 if is_century else 1000
    if found["decade"]:
        # "The 1800s" are as often the century as its first decade.
        return Kind.DECADE, found["decade"], 100 if re.search(r"1[0-8]00'?s", found[0]) else 10
    if found["known"]:
        known = found["known"].rstrip("-?xu_.*")
        return Kind.DECADE, known.ljust(4, "0"), 10 ** (4 - len(known))
    return Kind.YEAR, found["year"], 1


def _part(phrase: str, length: int) -> tuple[int, int]:
    """The years that "late" or "2. Hälfte" means in a span of this length. Of a year, that is the year."""
    if share := re.fullmatch(_SHARE, phrase):
        count = next(count for names, count in words.FRACTIONS.items() if re.fullmatch(names, share[2]))
        index = min(max(int(share[1] or count), 1), count)
        first = (index - 1) * length // count
        return first, max(first, index * length // count - 1)
    of_century, of_decade = next(years for names, years in words.PARTS.items() if re.fullmatch(names, phrase))
    if length == 10:
        return of_decade
    return of_century[0] * length // 100, max(0, (of_century[1] + 1) * length // 100 - 1)
