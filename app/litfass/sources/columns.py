"""Recognise the usual English and German names of a catalogue's columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

# For each field, its names from the most to the least certain: the best one present wins.
_NAMES = {
    "file": "file filename filepath path dateiname datei bilddatei dateipfad pfad imagefile image scan bild",
    "title": "title titel haupttitel objekttitel bezeichnung",
    "creator": "creator artist künstler künstlerin urheber urheberin designer gestalter grafiker author autor entwurf maker",
    "date": "date datierung datum year jahr erscheinungsjahr entstehungsjahr entstehungszeit dated",
    "identifier": "identifier signatur shelfmark callnumber inventarnummer inventarnr invnr inventorynumber accessionnumber signature",
    "rights": "rights rechte rechtehinweis licence license lizenz copyright urheberrecht",
    "link": "link permalink url",
    "withheld": "withheld withhold gesperrt sperre sperrvermerk restricted embargo",
}
FIELDS = tuple(_NAMES)


def column_key(header: str) -> str:
    """The lower-case key under which a column is kept."""
    return " ".join(unicodedata.normalize("NFC", header).lower().split())


def _bare(header: str) -> str:
    name = re.sub(r"^dc(terms)?[:.]", "", column_key(header))
    return re.sub(r"[\W_]", "", name).replace("ü", "u").replace("ue", "u")


_RANKS = {
    _bare(name): (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())
}


def field_of(name: str) -> str:
    """The key that a user means by a column's name: "Rechte" is kept as `rights`."""
    return _RANKS[_bare(name)][0] if _bare(name) in _RANKS else column_key(name)


def assign_keys(headers: Sequence[str], mapping: Mapping[str, str]) -> list[str]:
    """A distinct key for each column. `mapping` (field -> header) overrides what is recognised."""
    keys = [column_key(header) for header in headers]
    chosen = {
        keys.index(column_key(header)): field
        for field, header in mapping.items()
        if column_key(header) in keys
    }
    recognised = sorted(
        (_RANKS[_bare(key)][::-1], position) for position, key in enumerate(keys) if _bare(key) in _RANKS
    )
    for (_, field), position in recognised:
        if position not in chosen and field not in chosen.values() and field not in mapping:
            chosen[position] = field
    taken = {*FIELDS, *chosen.values(), "manifest", "machine_read_text"}
    for position, key in enumerate(keys):
        if position not in chosen:
            chosen[position] = key if key and key not in taken else f"{key or 'column'} {position + 1}"
            taken.add(chosen[position])
    return [chosen[position] for position in range(len(keys))]
