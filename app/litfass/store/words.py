"""Text -> the tokens of the full-text index, and a visitor's words -> a query over them."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_MARKS = re.compile("[\u0300-\u036f\u00ad]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})
_SPELLED_UMLAUT = re.compile("(?<=[aou])e")
# Chinese and Japanese have no spaces between words. Each character is a token, and a word is sought as a phrase.
_UNSPACED = re.compile(
    "[\u3005-\u3007\u3041-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]+"
)
_RARE = re.compile(f"[{''.join(map(chr, _UNDECOMPOSED))}\u3005-\U000323af]")
# A compound's later part starts after at least three letters, and has at least four.
_HEAD, _PART, _LONGEST_WORD = 3, 4, 48


def words_of(text: str) -> list[str]:
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
        if not text.isascii() and _RARE.search(text):
            text = _UNSPACED.sub(_set_apart, text.translate(_UNDECOMPOSED))
    return _WORD.findall(text.lower())


def _set_apart(run: re.Match[str]) -> str:
    """A kana gets its voicing mark back: unlike an accent, it makes another syllable."""
    return f" {unicodedata.normalize('NFC', run[0])} "


def _spellings(word: str) -> list[str]:
    """Accents are gone by now, so "doebling" only needs to be known as "dobling" too."""
    return list(dict.fromkeys([word, _SPELLED_UMLAUT.sub("", word)]))


@lru_cache(maxsize=2**18)
def _tokens(word: str) -> tuple[str, str]:
    if _UNSPACED.match(word):
        return " ".join(word), ""
    spellings = _spellings(word[:_LONGEST_WORD])
    ends = [one[start:] for one in spellings for start in range(_HEAD, len(one) - _PART + 1)]
    return " ".join(spellings), " ".join(dict.fromkeys(ends))


def tokens(text: str) -> tuple[str, str]:
    """The whole words, and their ends. A prefix search over the ends finds any part of a compound."""
    # Numbers have no ends, and are too many for the cache.
    both = [(word[:_LONGEST_WORD], "") if word.isdigit() else _tokens(word) for word in words_of(text)]
    if not both:
        return "", ""
    wholes, ends = zip(*both, strict=True)
    return " ".join(wholes), " ".join(filter(None, ends))


def match_expression(text: str, *, partial: bool) -> str:
    """Every word must occur. Only letters and digits get through, so no input is FTS5 syntax."""
    terms = []
    for word in dict.fromkeys(words_of(text)):
        if _UNSPACED.match(word):
            terms.append(f'("{" ".join(word[:_LONGEST_WORD])}")')
            continue
        star = "*" if partial and len(word) >= _PART and not word.isdigit() else ""
        terms.append("(" + " OR ".join(f'"{one}"{star}' for one in _spellings(word[:_LONGEST_WORD])) + ")")
    return " AND ".join(terms)
