"""The keeper's rules: which columns are public, and which values restrict."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from litfass.catalogue.embargo import first_free_day
from litfass.catalogue.fields import (
    ALWAYS_PUBLIC,
    Fields,
    comparable,
    is_embargo,
    is_withholding,
    values_of,
)
from litfass.catalogue.levels import Level
from litfass.catalogue.records import Statement

# Anything else in a withholding column withholds: a doubtful value must not publish.
_NOT_WITHHELD = frozenset(["", "0", "-", "n", "no", "nein", "false", "falsch", "frei"])
_UNTIL = ("bis ", "until ", "gesperrt bis ")
DOUBT = " in a row that may mean it"


class Rule(NamedTuple):
    column: str
    value: str  # In comparable form.
    level: Level = Level.PUBLIC

    def __str__(self) -> str:
        return f"{self.column}={self.value}"


class Restriction(NamedTuple):
    level: Level
    cause: str  # For the keeper to read.
    until: int = 0  # The ordinal of the first day on which it no longer holds. 0: it doesn't end.
    spreads: bool = True  # To copies. The mere lack of a record says nothing about a copy.
    record: int | None = None
    origin: str = ""  # The record's table or source.

    @property
    def name(self) -> str:
        """What a decision lifts it by. It is the same in a rebuilt store, but not for another table."""
        return self.cause.removesuffix(DOUBT) + (self.origin and f" in {self.origin}")


@lru_cache(maxsize=2**14)
def spellings(cell: str) -> frozenset[str]:
    """The values that a rule finds in a cell: the whole of it, and each entry of a list."""
    entries = values_of(cell)
    pieces = [piece for entry in entries for piece in entry.replace("\n", ",").split(",") if piece.strip()]
    return frozenset(map(comparable, [cell, *entries, *pieces]))


@dataclass(frozen=True)
class Policy:
    public: tuple[str, ...] = ()
    facets: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()  # --withhold and --access.
    clearances: tuple[Rule, ...] = ()  # --publish-only.
    group: str = ""

    @cached_property
    def shown(self) -> list[str]:
        return list(dict.fromkeys([*ALWAYS_PUBLIC, *self.public]))

    @cached_property
    def faceted(self) -> list[str]:
        return list(dict.fromkeys(["creator", *self.facets]))

    @cached_property
    def _levels(self) -> dict[str, dict[str, Level]]:
        """Column -> value -> level."""
        levels: dict[str, dict[str, Level]] = {}
        for rule in (*self.clearances, *self.rules):
            levels.setdefault(rule.column, {})[rule.value] = rule.level
        return levels

    @cached_property
    def _clearing_columns(self) -> set[str]:
        return {rule.column for rule in self.clearances}

    @cached_property
    def _deciding_columns(self) -> dict[tuple[str, ...], list[str]]:
        """A table's keys -> those that decide access. All its rows share the answer."""
        return {}

    def decides_access(self, key: str) -> bool:
        return key in self._levels or is_withholding(key)

    def restrictions(self, statement: Statement, answered: Collection[str] = ()) -> list[Restriction]:
        """What a record restricts, leaving out the columns that a later record has `answered`."""
        keys = tuple(statement.fields)
        if keys not in self._deciding_columns:
            self._deciding_columns[keys] = list(filter(self.decides_access, keys))
        found: list[Restriction] = []
        for key in self._deciding_columns[keys]:
            if statement.fields[key] and key not in answered:
                found += self.restrictions_of_cell(key, statement.fields[key])
        for key in statement.unknown:
            if self.decides_access(key) and key not in answered:
                found.append(Restriction(Level.STAFF, f"its row's {key} can't be read"))
        return found

    def restrictions_of_cell(self, key: str, cell: str) -> Iterator[Restriction]:
        levels = self._levels.get(key, {})
        for value in sorted(spellings(cell) & levels.keys()):
            if levels[value]:
                yield Restriction(levels[value], f"{key}={value}")
        text = comparable(cell)
        if text in levels or {comparable(value) for value in values_of(cell)} <= levels.keys():
            return
        if key in self._clearing_columns:
            yield Restriction(Level.STAFF, f"{key}={text}")
        elif is_withholding(key) and text not in _NOT_WITHHELD:
            end = first_free_day(cell) if is_embargo(key) or text.startswith(_UNTIL) else None
            yield Restriction(Level.STAFF, f"{key}={text}", end.toordinal() if end else 0)

    @cached_property
    def required(self) -> dict[str, Level]:
        """The columns that must have a value, each with the level of a picture that lacks it."""
        required = {rule.column: rule.level for rule in self.rules if rule.level and not rule.value}
        return required | {rule.column: Level.STAFF for rule in self.clearances}

    def lacking(self, fields: Fields) -> list[Restriction]:
        """What follows if no record gives a required column."""
        return [
            Restriction(level, f"no record gives its {column}", spreads=False)
            for column, level in self.required.items()
            if not fields.get(column)
        ]
