"""An item's card: what of its description is public, in the forms that searching needs.

Private columns never reach a card, so no page, answer, facet or word search can reveal them.
"""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from litfass.catalogue.dates import year_range
from litfass.store.catalogue import printable
from litfass.store.descriptions import merged
from litfass.store.words import tokens

LETTERING = "machine_read_text"
# The ambiguous rows that may mean an item. They are never shown, but if one withholds, it is withheld.
DOUBTS = "Doubts"
ALWAYS_PUBLIC = ("title", "creator", "date", "identifier", "rights", "attribution", "link", LETTERING)
# Anything else in a `withheld` column withholds: a doubtful value must not publish.
_NOT_WITHHELD = frozenset(["", "0", "-", "n", "no", "nein", "false", "falsch", "frei"])
_VALUE_SEPARATOR = re.compile(r"\s*[;|\x1e]\s*")
FACET_SEPARATOR = "\x1e"


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


@dataclass(frozen=True)
class Publication:
    """The operator's choices. A rule in `withhold` is a column (or `id`) and the value that withholds."""

    public: list[str] = field(default_factory=list)
    facets: list[str] = field(default_factory=list)
    withhold: list[list[str]] = field(default_factory=list)

    def withholds(self, item_id: str, fields: Mapping[str, str]) -> bool:
        if DOUBTS in fields and any(self.withholds(item_id, row) for row in json.loads(fields[DOUBTS])):
            return True
        return fields.get("withheld", "").casefold() not in _NOT_WITHHELD or any(
            comparable(item_id if column == "id" else fields.get(column, "")) == value
            for column, value in self.withhold
        )


def write_cards(
    db: sqlite3.Connection, state: Mapping[str, Any], rows: Iterable[int], generation: int
) -> None:
    """Derive these rows' cards from their descriptions. Call it inside the commit that changed them."""
    publication = Publication(**state.get("publication", {}))
    shown = list(dict.fromkeys([*ALWAYS_PUBLIC, *publication.public]))
    faceted = list(dict.fromkeys(["creator", *publication.facets]))
    found = db.execute(
        "SELECT row, items.id, items.path, harvested, own FROM json_each(?) JOIN items ON row = value "
        "LEFT JOIN descriptions ON descriptions.id = items.id ORDER BY row",
        (json.dumps(list(rows)),),
    )
    while batch := found.fetchmany(20_000):
        cards, texts = [], []
        for row, item_id, raw_path, *layers in batch:
            fields, path = merged(*layers), printable(raw_path)
            public = {key: fields[key] for key in shown if fields.get(key)}
            facets = [
                f"{key}={value}"
                for key in faceted
                if key in public
                for value in dict.fromkeys(_VALUE_SEPARATOR.split(public[key]))
                if value
            ]
            if "/" in path and "manifest" not in fields:
                facets += [f"folder={folder}" for folder in _folders(path)]
            years = year_range(public.get("date", "")) or (0, 0)
            withheld = publication.withholds(item_id, fields)
            cards.append(
                (row, *years, FACET_SEPARATOR.join(facets), withheld, generation, json.dumps(public))
            )
            name = "" if "manifest" in fields else path.rpartition(".")[0]
            texts.append((row, *_searchable(public, name)))
        db.executemany("INSERT OR REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?)", cards)
        db.executemany(
            "INSERT OR REPLACE INTO words (rowid, title, record, ends, lettering) VALUES (?, ?, ?, ?, ?)",
            texts,
        )


def _folders(path: str) -> list[str]:
    """An item is in its folder and in each one above it."""
    parts = path.replace(FACET_SEPARATOR, " ").split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _searchable(public: Mapping[str, str], file_name: str) -> tuple[str, str, str, str]:
    title, title_ends = tokens(public.get("title", ""))
    others = [value for key, value in public.items() if key not in ("title", "link", LETTERING)]
    record, record_ends = tokens(" ".join([*others, file_name]))
    lettering = " ".join(tokens(public[LETTERING])) if LETTERING in public else ""
    return title, record, f"{title_ends} {record_ends}", lettering
