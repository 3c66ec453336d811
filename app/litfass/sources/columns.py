"""Recognise the usual English and German names of a catalogue's columns."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from litfass.catalogue.fields import LETTERING, is_embargo, is_withholding

# The two columns of a range. A bare "begin date" is none: in museums' exports it is the artist's birth.
START_NAMES = (
    "datestart", "datebegin", "datefrom", "dateearliest", "earliestdate", "yearstart", "yearfrom",
    "datierungvon", "datierunganfang", "datumvon", "jahrvon",
)  # fmt: skip
END_NAMES = (
    "dateend", "dateto", "datelatest", "latestdate", "yearend", "yearto",
    "datierungbis", "datierungende", "datumbis", "jahrbis",
)  # fmt: skip

# For each field, its names from the most to the least certain: the best one present wins.
# Fields are public, so a name that may head donors, lenders or notes ("contributor", "credit line") isn't one.
_NAMES = {
    "file": """file filename filepath path dateiname datei bilddatei dateipfad pfad imagefile image scan bild
        files filenames dateien dateinamen imagefilename bilddateiname originalfilename""",
    "title": "title titel haupttitel objekttitel bezeichnung objecttitle maintitle werktitel",
    "creator": """creator artist künstler künstlerin urheber urheberin designer gestalter grafiker author autor
        entwurf maker creators artists authors artistdisplayname artistname creatorname contributorauthor
        autorin verfasser gestalterin grafikerin künstlerhersteller photographer fotograf fotografin photograph""",
    "date": f"""datetext displaydate datedisplay datierungverbal date datierung datum objectdate dated datecreated
        creationdate productiondate dateissued entstehungsdatum entstehungszeit year jahr erscheinungsjahr
        entstehungsjahr {" ".join(START_NAMES)}""",
    "identifier": """identifier signatur shelfmark callnumber inventarnummer inventarnr invnr inventorynumber
        accessionnumber archivsignatur objectnumber objektnummer objektnr accessionno inventoryno referencecode
        identifiercallnumber identifiershelfmark identifieraccessionnumber identifierlocal identifierother
        bildnummer bildnr signature objectid""",
    "rights": "rights rechte rechtehinweis licence license lizenz copyright urheberrecht rightsstatement rightsuri",
    "attribution": "attribution bildnachweis fotonachweis imagecredit photocredit",
    "link": """link permalink url identifieruri recordurl urldatensatz objecturl weburl linkresource
        digitalcollectionsurl""",
    "withheld": "withheld withhold gesperrt sperre sperrvermerk restricted accessrestricted",
    "embargo": """embargo embargountil gesperrtbis sperrfrist schutzfrist embargoeduntil embargodate embargoend
        withhelduntil restricteduntil closeduntil""",
}
FIELDS = tuple(_NAMES)
# Fields that may go on in further columns, as "Creator 2" does.
REPEATABLE = ("creator", "file")
# Dublin Core's terms that are dates only with their namespace: a bare "created" is usually the record's.
_TERMS = {"created": "datecreated", "issued": "dateissued"}

NAMESPACE = re.compile(r"^(dc|dcterms|dct|dublin ?core|schema|mods) ?[:._] ?")
_LANGUAGE = re.compile(
    r"( ?(\[([a-z]{2,3}([-_]\w++)?|\*)?\]|@[a-z]{2,3}([-_]\w++)?|\^\^\w++|[ _.(](de|en|fr|it|es|nl)\)?))+$"
)
# Museum systems put a group before the name. Only the making of the object is ours, not its acquisition.
_PRODUCTION = re.compile(r"^(?:herstellung|production)_(?:.*_)??([^_]+)(?:_name)?$")
_NUMBER = re.compile(r"\d{1,2}$")

_ALSO_WITHHOLDING = re.compile(
    r"^(confidential|vertraulich|suppress(ed)?|donotpublish|notpublic|nicht(ver)?oe?ffentlich(en)?)$"
)
_END = re.compile(r"\b(bis|until|till|ende?|expiry|expires|ablauf)\b|until")
_START = re.compile(r"\b(ab|seit|von|since|from|begin|start)\b|beginn|startd|anfang")


class _Meaning(NamedTuple):
    rank: int
    field: str


def column_key(header: str) -> str:
    """The lower-case key under which a column is kept."""
    return " ".join(unicodedata.normalize("NFC", header).lower().split())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).replace("ü", "u").replace("ue", "u").replace("ö", "o")


_MEANINGS = {
    _letters(name): _Meaning(rank, field)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}


@lru_cache(maxsize=4096)
def bare_name(header: str) -> str:
    """A header without its namespace, language tag and punctuation: "dc.title[en]" is "title"."""
    name, has_namespace = NAMESPACE.subn("", _LANGUAGE.sub("", column_key(header[:200])))
    name = _letters(_PRODUCTION.sub(r"\1", name))
    return _TERMS.get(name, name) if has_namespace else name


def _unnumbered(header: str) -> str:
    return _NUMBER.sub("", bare_name(header))


def _meaning(header: str) -> _Meaning | None:
    numbered = _MEANINGS.get(_unnumbered(header))
    if numbered and numbered.field in REPEATABLE and bare_name(header) not in _MEANINGS:
        return numbered._replace(rank=numbered.rank + len(_MEANINGS))
    return _MEANINGS.get(bare_name(header))


def recognised_field(header: str) -> str | None:
    """The field that a header is a name of."""
    meaning = _meaning(header)
    return meaning.field if meaning else None


def field_of(name: str) -> str:
    """The key that a user means by a column's name: "Rechte" is kept as `rights`."""
    meaning = _MEANINGS.get(bare_name(name))
    return meaning.field if meaning else column_key(name)


def continues(header: str, first: str) -> bool:
    """Whether a column holds more of the field in the column `first`: another language, creator or file."""
    if recognised_field(first) in REPEATABLE:
        return _unnumbered(header) == _unnumbered(first)
    is_tagged = any(_LANGUAGE.search(column_key(one[:200])) for one in (header, first))
    return is_tagged and bare_name(header) == bare_name(first)


def _restriction(header: str) -> str | None:
    """`embargo` for a column of a restriction's ends, and `withheld` for any other that restricts."""
    key = column_key(header)
    letters = _letters(key)
    if not (is_withholding(key) or is_withholding(letters) or _ALSO_WITHHOLDING.match(letters)):
        return None
    words = key.replace("_", " ")
    if _END.search(words):
        return "embargo"
    return "embargo" if (is_embargo(key) or is_embargo(letters)) and not _START.search(words) else "withheld"


def _own_key(header: str) -> str:
    """The lower-case header, reworded only if it would not say truly how the column restricts."""
    key = column_key(header)
    restriction = _restriction(header)
    if restriction == "embargo" and not is_embargo(key):
        return f"{key} (embargo)"
    if restriction == "withheld" and is_embargo(key):
        return "withheld from"
    if restriction == "withheld" and not is_withholding(key):
        return f"{key} (withheld)"
    return key


def assign_keys(
    headers: Sequence[str],
    mapping: Mapping[str, str],
    known: Mapping[str, str] | None = None,
    reserved: Collection[str] = (),
    empty: Collection[str] = (),
) -> list[str]:
    """A distinct key for each column.

    Args:
        headers: The columns' headers, as typed.
        mapping: Field -> header. It overrides all else, and no other column gets one of its fields.
        known: Key -> header, from an earlier import. A header that is still there keeps its key.
        reserved: Further fields that no column is to get.
        empty: The headers of columns without a value, which get a field only if no other column does.
    """
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    positions: dict[str, list[int]] = {}
    for position, header in enumerate(headers):
        positions.setdefault(column_key(header), []).append(position)

    def offer(key: str, candidates: Sequence[int]) -> None:
        free = [position for position in candidates if position not in chosen]
        if free and key not in taken:
            chosen[free[0]] = key
            taken.add(key)

    for field, header in mapping.items():
        offer(field, positions.get(column_key(header), []))
    taken.update(mapping, reserved)
    for key, header in (known or {}).items():
        if is_withholding(key) or not _restriction(header):
            offer(key, positions.get(column_key(header), []))
    recognised = [
        (meaning, position) for position, header in enumerate(headers) if (meaning := _meaning(header))
    ]
    for meaning, position in sorted(recognised, key=lambda one: (headers[one[1]] in empty, one)):
        offer(meaning.field, [position])
    for position, header in enumerate(headers):
        if restriction := _restriction(header):
            offer(restriction, [position])
    taken.update(FIELDS, ["manifest", LETTERING])
    for position, header in enumerate(headers):
        key = _own_key(header)
        number = position + 1
        if key:
            offer(key, [position])
        while position not in chosen:
            offer(f"{key or 'column'} {number}", [position])
            number += 1
    return [chosen[position] for position in range(len(headers))]
