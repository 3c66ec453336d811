"""Reduce a date's many spellings to a few: years and ordinals in digits, with no days, months or brackets."""

import datetime
import re
import unicodedata
from collections.abc import Callable

import roman

from litfass.catalogue.dates import words

_YEAR = r"(?:1\d{3}|20\d\d)(?!\d)"
_START = r"(?<!\d)"
_DAY = r"[0-3]?\d(?!\d)(?:\.|st|nd|rd|th)?"
_MONTH_NAME = "|".join(words.MONTHS)
_ORDINAL_NAME = "|".join(words.ORDINALS)
_FRACTION = "|".join(words.FRACTIONS)
_UNIT = f"{words.CENTURY}|{words.MILLENNIUM}"
_DASHES = str.maketrans(dict.fromkeys("‐‑‒—―−", "–") | {"’": "'", "´": "'"})  # noqa: RUF001
# Printers wrote four of a letter where the modern form subtracts.
_ADDITIVE = {"DCCCC": "CM", "CCCC": "CD", "LXXXX": "XC", "XXXX": "XL", "VIIII": "IX", "IIII": "IV"}
_FIRST_ROMAN_YEAR = 1400  # Smaller numerals are more often words, such as "mix".


def _roman_value(numeral: str) -> int:
    """0 if it isn't one."""
    numeral = re.sub(r"[. ]", "", numeral).upper()
    numeral = re.sub("J$", "I", numeral)
    for additive, subtractive in _ADDITIVE.items():
        numeral = numeral.replace(additive, subtractive)
    try:
        return roman.fromRoman(numeral)
    except roman.InvalidRomanNumeralError:
        return 0


def _roman_year(found: re.Match[str]) -> str:
    value = _roman_value(found[0])
    return str(value) if value >= _FIRST_ROMAN_YEAR and len(found[0]) > 2 else found[0]


def _signed_year(found: re.Match[str]) -> str:
    """ISO 8601 and EDTF count a year 0, which is 1 BCE. A cataloguer's -500 is 500 BCE."""
    return f"{int(found[1]) + (len(found[1]) > 3)} bce"


def _ordinal(found: re.Match[str]) -> str:
    return f"{words.ORDINALS[found[1]]}."


# A hint, a pattern and its replacement, applied in this order. The hint is only there for speed:
# the pattern is skipped unless the text contains one of the hint's characters.
_RULES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    # "1496 [i.e. 1796]" is a correction, and "[19]04" a completion.
    ("[(", rf"{_START}\d{{3,4}}\W*[\[(] ?(?:{words.CORRECTION})\b\W*(?=\d{{4}})", ""),
    ("[", rf"\[(\d{{1,3}})\](?=\d)|{_START}(\d{{1,3}})\[(?=\d{{1,3}}\??\])", r"\1\2"),
    # A qualifier after its year, so that the column sorts: "1895 (vor)".
    ("vb", r"[(\[] ?(?:vor|before) ?[)\]]|\b(?:vor|before)$", " or earlier"),
    ("nf", r"[(\[] ?(?:nach|after) ?[)\]]|\b(?:nach|after)$", " or later"),
    ("uc", r"[(\[] ?(?:um|ca|circa)\.? ?[)\]]|\b(?:um|ca|circa)\.?$", "~"),
    ("[](){}<>", r"[\[\](){}<>]", " "),
    (" ", r"^ +| +$| (?= )", ""),
    ("nsbvp", rf"\b(?:{words.NUMBERING})\b\.? ?\d+(?![\d.]?\d)(?:[-–/]\d+)*", ";"),
    ("c", rf"\b(?:{words.SERIES})\.? c\b", ";"),
    # Roman numerals and ordinal words.
    ("m", r"\bm(?:\.? ?[mdclxvij]+\b|[mdclxvij]+)(?:\.? ?[dclxvij]+\b)*\b", _roman_year),
    ("ivx", r"\b(?:saec|sec|s)\.? ?([ivx]+)\b", r"\1. jh"),
    (
        "ivx",
        rf"\b([ivx]+)(?:{words.ORDINAL_ENDING})?(?=(?: ?[-–/] ?[ivx]+\S{{0,3}})? ?(?:{_UNIT})\b)",
        lambda found: f"{_roman_value(found[1])}.",
    ),
    ("td", rf"\b(?!third (?:of|\d))({_ORDINAL_NAME})(?:e[nrsm]?)?\b", _ordinal),
    ("c", r"(?<=\d)(st|nd|rd|th) ?c\b(?!\.? ?e\b)|^(\d\d) ?c\b\.?$|^c(1\d|2[01])(?:th)?$", r"\2\3\1 century"),
    # "1./2. Hälfte", and "20er Jahre des 20. Jh."
    ("-–/", rf"{_START}([1-3])(?:\.|st|nd|rd)?( ?[-–/] ?[2-4]\S{{1,2}} ?)({_FRACTION})\b", r"\1. \3\2\3"),
    (
        "j",
        rf"{_START}(\d0)er(?:[ -]jahre)? (?:des )?(1\d|2[01])\. ?(?:{words.CENTURY})",
        lambda found: f"{int(found[2]) - 1}{found[1]}er",
    ),
    # Days and months, in numbers and in words. The second end of "1905-06-21/25" is a day too.
    (":", r"[t ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?(?:\d\d)?(?!\d))?", ""),
    (
        "-./",
        rf"{_START}(\d{{4}}[?~%]?)([-./]) ?[?~%]?(?:0?\d|1[0-2]|xx)[?~%]?\2 ?[?~%]?(?:[0-3]?\d|xx)(?!\d|\.\d)"
        r"(?: ?[-–/] ?\d\d(?:-\d\d)?(?!\d))?",
        r"\1",
    ),
    # No one is unsure of a month: "c. 1909-10" is two years.
    ("-", rf"(\b(?:{words.CIRCA})\.? ?\d{{4}})-(?=\d\d(?!\d))", r"\1–"),
    ("01", rf"{_START}(1\d{{3}}|20\d\d)(?:0\d|1[0-2])[0-3]\d(?!\d)", r"\1"),
    ("-", rf"{_START}(\d{{4}}[?~%]?)-(?:0[1-9]|1[0-2]|xx)(?![\ds]|er|\.\d)(?:/(?:0\d|1[0-2])(?!\d))?", r"\1"),
    (
        "aeiour",
        rf"(?:{_START}{_DAY}(?: ?[-–/] ?{_DAY})?(?: of)? ?)?\b(?:{_MONTH_NAME}|{words.SEASON})\b\.?"
        rf"(?: ?{_DAY}(?: ?[-–/] ?{_DAY})?(?=,| \d))?,? ?(?:(?:[-–/]|(?:{words.CONNECTOR})\b) ?)?",
        "",
    ),
    (
        "./",
        rf"{_START}(?:(?:\d\d?|\bxx|\b[ivx]+(?=\.))[./] ?){{1,2}}(?={_YEAR})|^\d\d?\.\d\d?\. ?(?=\d{{3}}$)",
        "",
    ),
    # A minus is a sign where it can't be an open range's dash.
    (
        "-",
        r"(?:^y?|(?<=/)|(?<=\.\.))-(0\d{3}|\d{1,3}|(?<=y-)\d+|\d{4}(?=/-)|(?<=/-)\d{4})(?![\d.?x-])",
        _signed_year,
    ),
    (",.", rf"{_START}(\d\d?)[,.](?=\d00 ?(?:{words.BCE})\b)", r"\1"),
    ("t", rf"([-–]|bis|to) ?(?:{words.PRESENT})\b", lambda _: f"-{datetime.date.today().year}"),
    # Two decades: "188-189-".
    ("-", rf"{_START}(1\d\d|20\d)-(?=\d{{3}}-(?!\d))", r"\1?-"),
    # EDTF's open ends.
    ("./", r"^(?:\.\./?|/)(?=\d)", "before "),
    ("./", r"(?:(?<=\d{4})|(?<=\d{4}[?~%]))(?:/?\.\.|/)$", " or later"),
]
_COMPILED = [(frozenset(hint), re.compile(pattern), replacement) for hint, pattern, replacement in _RULES]


def simplified(date: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", date).lower().translate(_DASHES).split())
    characters = set(text)
    for hint, pattern, replacement in _COMPILED:
        if not hint.isdisjoint(characters):
            text, changes = pattern.subn(replacement, text)
            if changes:
                characters = set(text)
    # Only now, since a hyphen before 01 to 12 marks a month, and a dash a year.
    return text.replace("–", "-").strip()
