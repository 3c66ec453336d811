"""The cards that edits have changed, in the forms that searching needs. They take the stored ones' place."""

import threading
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import orjson

from litfass.arrays import Rows
from litfass.catalogue.access import Levels
from litfass.catalogue.fields import LETTERING, SEPARATOR, Fields
from litfass.catalogue.names import printable
from litfass.catalogue.policy import Policy
from litfass.store.card_index import CardIndex
from litfass.store.cards import facets_of, searched_name, words_of, years_of
from litfass.store.database import Database, in_memory, insert_rows, listed, number_columns
from litfass.store.edits import Edited
from litfass.store.schema import WORDS_TABLE
from litfass.store.subjects import IS_CANVAS


class CorrectedCard(NamedTuple):
    public: Fields
    name: str  # As `searched_name` gives it.


def public_changes(db: Database, edited: Edited, levels: Levels, policy: Policy) -> dict[int, Fields]:
    """What to lay over each picture's stored public fields."""
    changes = _borrowed(db, edited, levels)
    shown = set(policy.shown)
    for picture, fields in edited.fields.items():
        changes[picture] = changes.get(picture, {}) | {key: fields[key] for key in shown & fields.keys()}
    return changes


def _borrowed(db: Database, edited: Edited, levels: Levels) -> dict[int, Fields]:
    """A joined picture without a record shows its object's, unless that is on a more restricted picture."""
    objects = edited.grouping.joined
    if not objects:
        return {}
    found = db.execute(
        "SELECT picture, described, metadata FROM json_each(?) JOIN cards ON picture = value",
        listed(chain(*objects)),
    )
    records = {picture: orjson.loads(metadata) for picture, described, metadata in found if described}
    borrowed = {}
    for pictures in objects:
        lenders = [picture for picture in pictures if picture in records]
        for picture in set(pictures) - records.keys():
            for lender in [one for one in lenders if levels[one] <= levels[picture]][:1]:
                borrowed[picture] = {key: cell for key, cell in records[lender].items() if key != LETTERING}
    return borrowed


def overlaid(stored: Fields, changes: Fields | None, policy: Policy) -> Fields:
    if not changes:
        return stored
    fields = stored | changes
    return {key: fields[key] for key in policy.shown if fields.get(key)}


def read_corrected(db: Database, changes: dict[int, Fields], policy: Policy) -> dict[int, CorrectedCard]:
    found = db.execute(
        f"SELECT cards.picture, metadata, items.path, {IS_CANVAS} FROM json_each(?) "
        "JOIN cards ON cards.picture = value JOIN items ON items.picture = value WHERE NOT (retired OR derivative)",
        listed(changes),
    )
    return {
        picture: CorrectedCard(
            overlaid(orjson.loads(metadata), changes[picture], policy),
            searched_name(printable(path), is_harvested=is_canvas),
        )
        for picture, metadata, path, is_canvas in found
    }


class CorrectedCards:
    def __init__(self, cards: dict[int, CorrectedCard], policy: Policy) -> None:
        self.pictures = np.array(list(cards), np.intp)
        self._cards = cards
        self._policy = policy
        self._lock = threading.Lock()

    @cached_property
    def _index_rows(self) -> list[tuple[int, int, int, str]]:
        return [
            (picture, *years_of(public), SEPARATOR.join(facets_of(public, name, self._policy)))
            for picture, (public, name) in self._cards.items()
        ]

    def over(self, index: CardIndex) -> CardIndex:
        return index.replaced([self._index_rows], index.generation, index.years.shape[1])

    @cached_property
    def _words(self) -> Database:
        db = in_memory()
        db.execute(WORDS_TABLE)
        rows = [(picture, *words_of(*card)) for picture, card in self._cards.items()]
        insert_rows(db, "words", "rowid, title, record, ends, lettering", rows)
        return db

    def with_words(self, expression: str) -> Rows:
        with self._lock:
            return number_columns(self._words, ["rowid"], "words WHERE words MATCH ?", (expression,)).ravel()
