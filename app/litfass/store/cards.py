"""Write pictures' cards in the forms that searching needs: metadata, facets, words, objects and restrictions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
import xxhash

from litfass.catalogue.access import cause_code
from litfass.catalogue.cards import Card, Claim, cards_of
from litfass.catalogue.dates import year_range
from litfass.catalogue.fields import LETTERING, SEPARATOR, Fields, comparable, displayed, values_of
from litfass.catalogue.names import Fit, position_of, printable
from litfass.catalogue.policy import Policy, Restriction
from litfass.catalogue.records import Kind, Origin
from litfass.store.database import Database, listed
from litfass.store.records import read_records
from litfass.store.words import tokens

# A restriction that no record backs any more, and that only the keeper's consent ends.
HELD = "its release awaits --allow-mass-release"

_FITS = list(Fit)
_UNDATED = (0, 0)
_UNSEARCHED = ("title", "link", LETTERING)


class _Shown(NamedTuple):
    """The file that stands for a picture."""

    path: str
    page: int
    sheet: str | None


@dataclass
class _Rows:
    cards: list[tuple[Any, ...]] = field(default_factory=list)
    words: list[tuple[Any, ...]] = field(default_factory=list)
    members: list[tuple[int, int, int]] = field(default_factory=list)
    restrictions: list[tuple[int, Restriction]] = field(default_factory=list)


def write_cards(
    db: Database, pictures: Sequence[int], origins: Mapping[int, Origin], policy: Policy, generation: int
) -> set[int]:
    """Derive these pictures' cards, and those of their sheets' other pictures. Returns them all.

    A picture whose files are gone keeps only its restrictions, for its copies' sake.
    """
    shown = _shown_files(db, pictures)
    sheets: dict[str | int, list[int]] = defaultdict(list)
    for picture in dict.fromkeys([*pictures, *shown]):
        sheets[(picture in shown and shown[picture].sheet) or picture].append(picture)
    written = [picture for members in sheets.values() for picture in members]
    claims = read_claims(db, written, origins)
    all_read = not any(origin.unread for origin in origins.values())

    rows = _Rows()
    for key, members in sheets.items():
        sheet = key if isinstance(key, str) else None
        cards = cards_of(
            [claims.get(picture, ()) for picture in members], sheet, policy, all_tables_read=all_read
        )
        for picture, card in zip(members, cards, strict=True):
            rows.restrictions += [(picture, restriction) for restriction in card.restrictions]
            if picture in shown:
                is_harvested = any(
                    claim.record.origin.kind == Kind.HARVEST for claim in claims.get(picture, ())
                )
                _add_card(rows, picture, card, shown[picture], is_harvested, policy)
    _write(db, written, rows, generation)
    return set(written)


def _shown_files(db: Database, pictures: Sequence[int]) -> dict[int, _Shown]:
    select = "SELECT picture, items.path, page, sheet FROM json_each(?) JOIN items ON {} = value"
    leading = " WHERE NOT retired AND NOT derivative"
    found = db.execute(select.format("picture") + leading, listed(pictures)).fetchall()
    if sheets := {sheet for *_, sheet in found if sheet}:
        found += db.execute(select.format("sheet") + leading, listed(sheets))
    return {picture: _Shown(printable(path), page, sheet) for picture, path, page, sheet in sorted(found)}


def read_claims(
    db: Database, pictures: Iterable[int], origins: Mapping[int, Origin]
) -> dict[int, list[Claim]]:
    links = db.execute(
        "SELECT picture, record, fit, shared FROM json_each(?) JOIN links ON picture = value",
        listed(pictures),
    ).fetchall()
    records = read_records(db, {link[1]: None for link in links}, origins)
    claims = defaultdict(list)
    for picture, record, fit, shared in links:
        claims[picture].append(Claim(records[record], _FITS[fit], shared))
    return claims


def _add_card(
    rows: _Rows, picture: int, card: Card, file: _Shown, is_harvested: bool, policy: Policy
) -> None:
    public = card.public
    facets = [f"{key}={value}" for key in policy.faceted if key in public for value in values_of(public[key])]
    # A canvas's path is an address, whose parts mean nothing to a visitor.
    name = "" if is_harvested else file.path.rpartition(".")[0]
    facets += [f"folder={folder}" for folder in _folders(name)]
    years = year_range(displayed(public["date"])) if "date" in public else None
    shelf_mark = comparable(public["identifier"]) if "identifier" in public else None
    facet_text = SEPARATOR.join(dict.fromkeys(facets))
    rows.cards.append((picture, *(years or _UNDATED), facet_text, shelf_mark, orjson.dumps(public)))
    rows.words.append((picture, *_searchable(public, name)))
    if card.object:
        label = xxhash.xxh3_64_intdigest(card.object.encode()) >> 1
        rows.members.append((picture, label, card.position or position_of(file.path, file.page)))


def _folders(path: str) -> list[str]:
    """An item is in its folder and in each one above it."""
    parts = path.replace(SEPARATOR, " ").split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _searchable(public: Fields, file_name: str) -> tuple[str, str, str, str]:
    title, title_ends = tokens(public.get("title", ""))
    others = [value for key, value in public.items() if key not in _UNSEARCHED]
    record, record_ends = tokens(" ".join([*others, file_name]))
    lettering = " ".join(tokens(public[LETTERING])) if LETTERING in public else ""
    return title, record, f"{title_ends} {record_ends}", lettering


def _write(db: Database, pictures: list[int], rows: _Rows, generation: int) -> None:
    among = "picture IN (SELECT value FROM json_each(?))"
    db.execute(f"DELETE FROM members WHERE {among}", listed(pictures))
    db.execute(f"DELETE FROM restrictions WHERE {among} AND cause != ?", (*listed(pictures), HELD))
    db.executemany(
        "INSERT OR REPLACE INTO cards (picture, first_year, last_year, facets, shelf_mark, metadata, generation) "
        f"VALUES (?, ?, ?, ?, ?, ?, {generation:d})",
        rows.cards,
    )
    db.executemany(
        "INSERT OR REPLACE INTO words (rowid, title, record, ends, lettering) VALUES (?, ?, ?, ?, ?)",
        rows.words,
    )
    db.executemany("INSERT INTO members (picture, object, position) VALUES (?, ?, ?)", rows.members)
    insert_restrictions(db, rows.restrictions)


def insert_restrictions(db: Database, restrictions: Iterable[tuple[int, Restriction]]) -> None:
    db.executemany(
        "INSERT INTO restrictions (picture, level, until, spreads, code, cause, record) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (
                picture,
                int(one.level),
                one.until,
                int(one.spreads),
                cause_code(one.cause),
                one.cause,
                one.record,
            )
            for picture, one in restrictions
        ),
    )
