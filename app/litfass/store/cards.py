"""Write pictures' cards in the forms that searching needs: metadata, facets, words, objects and restrictions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import xxhash

from litfass.catalogue.access import cause_code
from litfass.catalogue.cards import Card, Claim, cards_of
from litfass.catalogue.dates import year_range
from litfass.catalogue.fields import LETTERING, SEPARATOR, Fields, comparable, displayed, values_of
from litfass.catalogue.levels import Level
from litfass.catalogue.names import Fit, position_of, printable
from litfass.catalogue.policy import Policy, Restriction
from litfass.catalogue.records import Kind, Origin
from litfass.machine import quick_thread_switches
from litfass.store.database import Database, insert_rows, listed
from litfass.store.linking import insert_links
from litfass.store.records import read_records
from litfass.store.words import tokens

# A restriction that no record backs any more, and that only the keeper's consent ends.
HELD = "its release awaits --allow-mass-release"

CHUNK = 5000  # Records or pictures that are in memory at once.
_RESTRICTION_COLUMNS = "picture, level, until, spreads, code, cause, record"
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
    pictures: list[int] = field(default_factory=list)
    cards: list[tuple[Any, ...]] = field(default_factory=list)
    words: list[tuple[Any, ...]] = field(default_factory=list)
    members: list[tuple[int, int, int]] = field(default_factory=list)
    restrictions: list[tuple[Any, ...]] = field(default_factory=list)
    links: list[tuple[int, int, Fit, bool]] = field(default_factory=list)


class _Chunk(NamedTuple):
    sheets: dict[str | int, list[int]]  # A sheet, or a lone picture's number -> its pictures.
    shown: dict[int, _Shown]
    claims: dict[int, list[Claim]]


def write_cards(
    db: Database, pictures: Sequence[int], origins: Mapping[int, Origin], policy: Policy, generation: int
) -> None:
    """Derive these pictures' cards, and those of their sheets' other pictures.

    A picture whose files are gone keeps only its restrictions, for its copies' sake.
    """
    all_read = not any(origin.unread for origin in origins.values())
    rows = _derive(_read(db, pictures[:CHUNK], origins), policy, all_read)
    # SQLite writes one chunk on a second core while Python derives the next.
    with ThreadPoolExecutor(1) as background, quick_thread_switches():
        for start in range(CHUNK, len(pictures), CHUNK):
            chunk = _read(db, pictures[start : start + CHUNK], origins)
            writing = background.submit(_write, db, rows, generation)
            rows = _derive(chunk, policy, all_read)
            writing.result()
    _write(db, rows, generation)


def _read(db: Database, pictures: Sequence[int], origins: Mapping[int, Origin]) -> _Chunk:
    shown = _shown_files(db, pictures)
    everyone = list(dict.fromkeys([*pictures, *shown]))
    sheets: dict[str | int, list[int]] = defaultdict(list)
    for picture in everyone:
        sheets[(picture in shown and shown[picture].sheet) or picture].append(picture)
    return _Chunk(sheets, shown, read_claims(db, everyone, origins))


def _derive(chunk: _Chunk, policy: Policy, all_tables_read: bool) -> _Rows:
    rows = _Rows()
    for key, pictures in chunk.sheets.items():
        claims = [chunk.claims.get(picture, ()) for picture in pictures]
        cards = cards_of(
            claims, key if isinstance(key, str) else None, policy, all_tables_read=all_tables_read
        )
        rows.pictures += pictures
        for picture, own, card in zip(pictures, claims, cards, strict=True):
            if card.restrictions:
                rows.restrictions += [_restriction_row(picture, one) for one in card.restrictions]
                # A verso stays restricted by its recto's row when the recto is deleted or renamed.
                borrowed = {one.record for one in card.restrictions} - {claim.record.number for claim in own}
                rows.links += [(record, picture, Fit.POSSIBLE, False) for record in borrowed if record]
            if picture in chunk.shown:
                is_harvested = Kind.HARVEST in [claim.record.origin.kind for claim in own]
                _add_card(rows, picture, card, chunk.shown[picture], is_harvested, policy)
    return rows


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
    name = searched_name(file.path, is_harvested=is_harvested)
    shelf_mark = comparable(public["identifier"]) if "identifier" in public else None
    facets = SEPARATOR.join(facets_of(public, name, policy))
    rows.cards.append((picture, *years_of(public), facets, shelf_mark, int(card.is_described), public))
    rows.words.append((picture, *words_of(public, name)))
    if card.object:
        label = xxhash.xxh3_64_intdigest(card.object.encode()) >> 1
        rows.members.append((picture, label, card.position or position_of(file.path, file.page)))


def searched_name(path: str, *, is_harvested: bool) -> str:
    """A canvas's path is an address, whose parts mean nothing to a visitor."""
    return "" if is_harvested else path.rpartition(".")[0]


def years_of(public: Fields) -> tuple[int, int]:
    return ("date" in public and year_range(displayed(public["date"]))) or _UNDATED


def facets_of(public: Fields, name: str, policy: Policy) -> Iterable[str]:
    facets = [f"{key}={value}" for key in policy.faceted if key in public for value in values_of(public[key])]
    return dict.fromkeys(facets + _folder_facets(name.rpartition("/")[0]))


@lru_cache(maxsize=2**12)
def _folder_facets(folder: str) -> list[str]:
    """An item is in its folder and in each one above it."""
    parts = folder.replace(SEPARATOR, " ").split("/") if folder else []
    return [f"folder={'/'.join(parts[:depth])}" for depth in range(1, len(parts) + 1)]


def words_of(public: Fields, file_name: str) -> tuple[str, str, str, str]:
    title, title_ends = tokens(public.get("title", ""))
    others = [value for key, value in public.items() if key not in _UNSEARCHED]
    record, record_ends = tokens(" ".join([*others, file_name]))
    lettering = " ".join(tokens(public[LETTERING])) if LETTERING in public else ""
    return title, record, f"{title_ends} {record_ends}", lettering


def _restriction_row(picture: int, one: Restriction) -> tuple[Any, ...]:
    return picture, int(one.level), one.until, int(one.spreads), cause_code(one.name), one.cause, one.record


def _write(db: Database, rows: _Rows, generation: int) -> None:
    among = "picture IN (SELECT value FROM json_each(?))"
    db.execute(f"DELETE FROM members WHERE {among}", listed(rows.pictures))
    db.execute(f"DELETE FROM restrictions WHERE {among} AND cause != ?", (*listed(rows.pictures), HELD))
    cards = [(*card, generation) for card in rows.cards]
    insert_rows(
        db,
        "cards",
        "picture, first_year, last_year, facets, shelf_mark, described, metadata, generation",
        cards,
    )
    insert_rows(db, "words", "rowid, title, record, ends, lettering", rows.words)
    insert_rows(db, "members", "picture, object, position", rows.members)
    insert_rows(db, "restrictions", _RESTRICTION_COLUMNS, rows.restrictions)
    insert_links(db, rows.links)


def put_holds(db: Database, levels: Mapping[int, Level]) -> None:
    """Keep these pictures at these levels, in place of those that were held so far."""
    db.execute("DELETE FROM restrictions WHERE cause = ?", (HELD,))
    rows = [
        _restriction_row(picture, Restriction(level, HELD, spreads=False))
        for picture, level in levels.items()
    ]
    insert_rows(db, "restrictions", _RESTRICTION_COLUMNS, rows)
