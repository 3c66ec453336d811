"""What the public catalogue says of some pictures, as terms that could name a region of the map."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from litfass.arrays import Rows
from litfass.search.holdings import Holdings
from litfass.store.card_index import CardIndex

Kind = Literal["facet", "folder", "title", "years", "subject"]

_LONGEST_TEXT = 40
_WORD = re.compile(r"[^\W\d_]{4,24}")
_FOLDER_WORD = re.compile(r"[^\W\d_]{3,}")
# Shorter words never count. The last line has words for the kind of item.
_STOP_WORDS = frozenset(
    re.split(
        r"\s+",
        """about after against before does from have into more only over that their them then there these they
        this under until upon were what when where which will with without your untitled unknown
        aber alle auch beim dass dein deine diese dieser durch eine einem einen einer eines euch eure gegen
        haben ihre kein keine mein meine nach nicht noch oder ohne sein seine sich sind titel über unbekannt
        unser unsere unter wenn werden wird zwischen avec cette chez dans elle leur nous pour sans sont sous
        tous tout votre vous alla degli della delle para voor
        affiche ansicht bild foto fotografie photo photograph picture plakat poster""",
    )
)
# A folder whose name has no other words says how the files are kept, and nothing of what they show.
_FILING_WORDS = frozenset(
    re.split(
        r"\s+",
        """access batch bilder box copy data daten dateien derivatives export files folder images img jpeg jpg
        karton kiste mappe master masters misc neu new old ordner original originale originals output pdf
        png raw scan scans temp tif tiff tmp upload uploads web""",
    )
)
_NO_VALUE = frozenset({"unknown", "unbekannt", "anonymous", "anonym", "none", "true", "false", "yes", "nein"})


class Term(NamedTuple):
    kind: Kind
    text: str


@dataclass(frozen=True)
class _FacetsByRow:
    names: list[str]  # `column=value`, by code.
    owners: Rows  # Sorted.
    codes: Rows

    @classmethod
    def of(cls, cards: CardIndex) -> "_FacetsByRow":
        order = np.argsort(cards.owners, kind="stable")
        return cls(
            list(cards.values), cards.owners[order].astype(np.intp), cards.codes[order].astype(np.intp)
        )


def catalogue_terms(holdings: Holdings, rows: Rows) -> list[set[Term]]:
    """Each picture's facet values, folders, title words and years. Raises if the audience may not see one."""
    items = holdings.items_at(rows)
    cards = holdings.snapshot.cards()
    facets = holdings.snapshot.memo.get(_FacetsByRow, lambda: _FacetsByRow.of(cards))
    starts = np.searchsorted(facets.owners, rows).tolist()
    stops = np.searchsorted(facets.owners, rows, side="right").tolist()
    years = cards.years[:, rows].T.tolist()
    found = []
    for item, start, stop, (first, last) in zip(items, starts, stops, years, strict=True):
        terms = {*_title_terms(item.metadata.get("title", "")), *_year_terms(first, last)}
        for code in facets.codes[start:stop].tolist():
            if term := _facet_term(facets.names[code]):
                terms.add(term)
        found.append(terms)
    return found


@lru_cache(maxsize=2**14)
def _facet_term(facet: str) -> Term | None:
    column, _, value = facet.partition("=")
    if column == "folder":
        name = re.sub(r"[\s_-]+", " ", value.rpartition("/")[2]).strip()
        if _FILING_WORDS.issuperset(_FOLDER_WORD.findall(name.lower())) or len(name) > _LONGEST_TEXT:
            return None
        return Term("folder", name[0].upper() + name[1:])
    if value.lower() in _NO_VALUE or not _FOLDER_WORD.search(value) or len(value) > _LONGEST_TEXT:
        return None
    return Term("facet", value)


def _title_terms(title: str) -> list[Term]:
    return [_word_term(word) for word in _WORD.findall(title.lower()) if word not in _STOP_WORDS]


@lru_cache(maxsize=2**14)
def _word_term(word: str) -> Term:
    return Term("title", word.capitalize())


@lru_cache(maxsize=2**12)
def _year_terms(first: int, last: int) -> tuple[Term, ...]:
    """The decade, if the dating lies within one, and the year, if it is that exact."""
    if first <= 0 or first // 10 != last // 10:
        return ()
    start = first // 10 * 10
    decade = Term("years", f"{start}–{start + 9}")
    return (decade, Term("years", str(first))) if first == last else (decade,)
